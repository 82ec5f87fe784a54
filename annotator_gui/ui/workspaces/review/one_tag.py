"""One tag at a time: a page of its likeliest candidates, confirmed together."""

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox

from annotator_gui.analysis.candidates import candidates
from annotator_gui.dataset.formats.wording import counted
from annotator_gui.dataset.journal_state import KEPT
from annotator_gui.dataset.labels import NO, YES, Origin
from annotator_gui.dataset.project import Answer, Edit, Mark
from annotator_gui.ui.state.app_state import AppState
from annotator_gui.ui.widgets.basics import STRETCH, ElidedLabel, across, down
from annotator_gui.ui.widgets.cards import Card
from annotator_gui.ui.workspaces.review.cursor_grid import CursorGrid
from annotator_gui.ui.workspaces.review.queue import ReviewQueue

CLOSE_UPS = "close-ups"  # the preference
PAIRS_GLANCED_AT = 2_000_000  # to choose a first tag: the one that most images seem to lack


class OneTagQueue(ReviewQueue):
    """Its items are one page of rows, which stays as it is until it is confirmed."""

    def __init__(self, state: AppState) -> None:
        super().__init__(state)
        self.cards = CursorGrid(state, "Candidates for the tag", self._card, columns=4, lines=3)
        self.cards.clicked.connect(self._toggle)
        self.tag = ""
        self.ticked: list[bool] = []
        self._touched = False  # the user has changed a tick on this page
        self._page: list[int] = []  # as last shown
        self._scores: list[str] = []
        self._vocabulary: list[str] = []
        self._before: tuple[str, list[int], list[bool]] | None = None  # the last page
        self.chooser = QComboBox(maxVisibleItems=20, minimumContentsLength=14)  # in the top bar
        self.chooser.setSizeAdjustPolicy(
            QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        )
        self.chooser.setAccessibleName("The tag to review")
        self.chooser.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.chooser.textActivated.connect(self.choose)
        self.summary = ElidedLabel(role="muted")
        bar = across(
            self.summary,
            STRETCH,
            self.key_button("review-close-ups", "Close-ups", self._toggle_close_ups, self.cards),
            self.key_button("review-tick", "Tick", self._toggle, self.cards),
            self.key_button("review-all", "All or none", self._toggle_all, self.cards),
            self.key_button("review-page", "Confirm", self._confirm, self.cards, "primary"),
            margins=(6, 0, 4, 0),
        )
        whole = down(self.cards, bar)
        whole.setStretch(0, 1)
        self.set_content(whole)
        state.actions.attach(self, "review-tag")
        state.actions.bind("review-tag", self.chooser.showPopup)
        self.document.opened.connect(self._carry_over)
        state.modelling.replaced.connect(self._follow_model)

    def choose(self, tag: str) -> None:
        self.tag = tag
        self.chooser.setCurrentText(tag)
        self.restart()
        self.update_items()
        self.setFocus()

    def update_items(self) -> None:
        dataset, predictions = self.document.dataset, self.document.predictions
        if dataset.labels.tags != self._vocabulary:
            self._list_tags()
        if not dataset.labels.tags:
            self.say("No tags yet", "Select an image and type one.")
        elif predictions is None or not predictions.ready.any():
            self.say("Waiting for predictions…", predictions.advice if predictions else "")
        else:
            if not self.tag:
                some = slice(None, None, np.prod(dataset.labels.shape) // PAIRS_GLANCED_AT + 1)
                lacking = predictions.chosen(None, some) & (dataset.labels.block(some) != YES)
                self.tag = dataset.labels.tags[lacking.sum(axis=0).argmax()]
            self.chooser.setCurrentText(self.tag)
            self.say(f"No candidates are left for “{self.tag}”", "Press T to choose another tag.")
            self._fill_page(candidates(dataset, predictions, self.tag, self.state.view.rows))

    def show_item(self) -> None:
        self._page = self.items
        self.state.view.select(self.item)
        self.state.heatmaps.pin(self.item, self.tag)
        self.cards.columns, self.cards.lines = (3, 4) if self._close_ups else (4, 3)
        self.cards.show_cards(len(self.items))
        yes = sum(self.ticked)
        self.summary.setText(f"Adds “{self.tag}” to {yes}, and rejects {len(self.items) - yes}")

    def _fill_page(self, rows: np.ndarray) -> None:
        predictions, column = self.document.predictions, self.document.labels.tags.index(self.tag)
        if self._before and self._before[0] == self.tag and np.isin(self._before[1], rows).all():
            self.restart()  # the last page has been undone, so it comes back as it was
            (_, page, self.ticked), self._before = self._before, None
            self._touched, self._scores = True, self._scores_of(page)
            self.offer(page)
        elif predictions and not self.items:
            rows = rows[: self.cards.capacity]
            scores = predictions.scores.column(column, rows)
            taken = self.document.labels.at(rows, column) == YES  # in bulk, unseen
            self.ticked = (taken | (scores >= predictions.thresholds[column])).tolist()
            self._touched, self._scores = False, self._scores_of(rows.tolist())
            self.offer(rows.tolist())

    def _scores_of(self, rows: list[int]) -> list[str]:
        """Each image's score for the tag, as it is shown. Empty where there is none yet."""
        predictions = self.document.predictions
        if predictions is None or self.tag not in predictions.tags:
            return [""] * len(rows)
        if predictions.at_chance[column := predictions.tags.index(self.tag)]:
            return ["a guess"] * len(rows)
        scores = predictions.scores.at(np.array(rows, int), column)
        return [
            f"{score:.2f}" if ready else ""
            for score, ready in zip(scores, predictions.ready[rows], strict=True)
        ]

    def _follow_model(self) -> None:
        """The page is the new model's to fill, unless that would lose the user's ticks."""
        if self._touched:
            self._scores = self._scores_of(self.items)
            self.cards.show_cards(len(self.items))
        else:
            self.restart()

    @property
    def _close_ups(self) -> bool:
        wanted = self.state.preferences.value(CLOSE_UPS, False, bool)
        return bool(wanted) and not self.state.heatmaps.why_none

    def _toggle_close_ups(self) -> None:
        if why_none := self.state.heatmaps.why_none:
            self.state.notices.say(why_none)
        else:
            self.state.preferences.setValue(CLOSE_UPS, not self._close_ups)
            self.show_item()

    def _toggle(self) -> None:
        self.ticked[self.cards.position] ^= True
        self._touched = True
        self.show_item()

    def _toggle_all(self) -> None:
        self.ticked = [not all(self.ticked)] * len(self.items)
        self._touched = True
        self.show_item()

    def _confirm(self) -> None:
        rows, ticked = np.array(self.items), np.array(self.ticked)
        edits: list[Edit] = [
            Answer(rows[ticked], self.tag, YES, Origin.ACCEPTED),
            Answer(rows[~ticked], self.tag, NO, Origin.TYPED),
            *(Mark([row], KEPT, self.tag) for row in self.items),
        ]
        name = f"Add “{self.tag}” to {counted(ticked.sum(), 'image')}, reject {(~ticked).sum()}"
        if self.document.edit(edits, name, announce=True):
            self._before, self._touched = (self.tag, self.items, self.ticked), False
            self.choose(self.tag)

    def _card(self, index: int) -> Card:
        row, ticked = self.items[index], self.ticked[index]
        tags = ", ".join(self.document.labels.tags_of(row)) or "no tags yet"
        return Card(
            row, tags, self._scores[index], ticked=ticked, about=self.tag, close_up=self._close_ups
        )

    def _list_tags(self) -> None:
        self._vocabulary = list(self.document.labels.tags)
        self.chooser.clear()
        self.chooser.addItems(sorted(self._vocabulary, key=str.casefold))
        if self.tag not in self._vocabulary:
            self._forget()
            self.restart()

    def _carry_over(self) -> None:
        """If the same folder has been read again, the user's ticks come back."""
        self._before = None
        if (moved := self.document.moved) is None:
            self._forget()
        elif self._touched:
            rows = moved[self._page]
            ticked = np.array(self.ticked)[rows >= 0].tolist()
            self._page, self.ticked = rows[rows >= 0].tolist(), ticked
            self._before = (self.tag, self._page, ticked) if ticked else None

    def _forget(self) -> None:
        self.tag, self._before, self._touched = "", None, False
