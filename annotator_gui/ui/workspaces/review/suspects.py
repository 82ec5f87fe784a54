"""The queue of suspected errors: one pair at a time, with its evidence."""

from dataclasses import dataclass, field

from annotator_gui.analysis.suspects import Suspects
from annotator_gui.dataset.journal_state import KEPT
from annotator_gui.dataset.labels import IS_KNOWN, NO, YES, Origin
from annotator_gui.dataset.project import Answer, Change, Edit, Mark
from annotator_gui.dataset.query import quote
from annotator_gui.ui.state.app_state import AppState
from annotator_gui.ui.widgets.basics import STRETCH, across, button, down, framed, label
from annotator_gui.ui.widgets.cards import Card, CardGrid
from annotator_gui.ui.workspaces.review.cursor_grid import CursorGrid
from annotator_gui.ui.workspaces.review.queue import ITEMS_AHEAD, ReviewQueue

LONGEST_NAME = 40  # of a tag in the question


@dataclass(frozen=True)
class SuspectPair:
    row: int
    tag: str
    wrong: bool
    found: Suspects = field(compare=False)  # this pair alone


class SuspectQueue(ReviewQueue):
    def __init__(self, state: AppState) -> None:
        super().__init__(state, state.suspects)
        self.cards = CursorGrid(state, "Suspected errors", self._card, columns=7)
        self.cards.setFixedHeight(116)
        self.picture = CursorGrid(
            state,
            "The image in question",
            lambda _: Card(self._shown.row, about=self._shown.tag),
            1,
        )
        self.picture.setFocusProxy(self.cards)
        self.picture.clicked.connect(self.show_item)
        self._similar_cards: list[Card] = []
        self.similar = CardGrid(
            state, "Most similar images", lambda index: self._similar_cards[index], least_width=112
        )
        self.similar.setFixedHeight(104)
        self.similar.if_empty = "Too few images are fully labelled to compare this one with."
        self.question, self.chance = label(role="title", wrap=True), label(role="muted", wrap=True)
        self.reasons = label(wrap=True)
        self._shown: SuspectPair
        self._fix = self.key_button(
            "review-fix", "Fix", lambda: self._decide(True), self, "primary"
        )
        self._keep = self.key_button(
            "review-keep", "Keep as it is", lambda: self._decide(False), self
        )
        examples = button("Images with this tag", self._show_examples, "quiet")
        verdict = down(
            self.question,
            self.chance,
            8,
            self.reasons,
            STRETCH,
            across(self._fix, self._keep),
            margins=(8, 6, 4, 5),
        )
        top = across(self.picture, framed(verdict))
        top.setStretch(0, 3)
        top.setStretch(1, 2)
        similar = across(label("Most similar images", "caption"), STRETCH, examples)
        coming = label("Up next", "caption")
        coming.setContentsMargins(0, 6, 0, 0)
        whole = down(
            top,
            down(similar, self.similar, coming, spacing=2, margins=(4, 0, 4, 0)),
            self.cards,
            spacing=2,
        )
        whole.setStretch(0, 1)
        self.set_content(whole)
        self.document.labels_changed.connect(self._follow_vocabulary)
        state.modelling.replaced.connect(self._follow_model)

    def update_items(self) -> None:
        suspects = self.state.suspects.current
        if suspects is None:
            self.state.suspects.want()
            self.counted.emit(None)
        else:
            suspects = suspects.take(self.within_filter(suspects.rows))
            self.counted.emit(len(suspects.likely()))
            wanted = range(min(len(suspects), self.cards.seen + ITEMS_AHEAD))
            self.offer(self._pair(suspects, index) for index in wanted)
        predictions = self.document.predictions
        if not suspects and not self.document.labels.has_any(IS_KNOWN).any():
            self.say("No labels to check", "Tag some images first. Label next says which.")
        elif suspects is None:
            self.say("Looking for label errors…", predictions.advice if predictions else "")
        elif suspects.caution:
            self.say("No errors are suspected", suspects.caution)
        else:
            self.say("No suspected errors are left", "One tag at a time finds more missing tags.")
        if self.item:
            self._describe()

    def reconsider(self) -> None:
        self.state.suspects.want()

    def is_open(self, item: SuspectPair) -> bool:
        return not self._outcome(item)

    def show_item(self) -> None:
        self.state.view.select(self.item.row)
        self.state.heatmaps.pin(self.item.row, self.item.tag)
        self._describe()

    def _describe(self) -> None:
        pair = self._shown = self.item
        labels, found, outcome = self.document.labels, pair.found, self._outcome(pair)
        tag = pair.tag if len(pair.tag) <= LONGEST_NAME else pair.tag[:LONGEST_NAME] + "…"
        self.picture.show_cards(1)
        self.question.setText(f"Is “{tag}” {'wrong' if pair.wrong else 'missing'} here?")
        long_shot = "" if len(found.likely()) else ": a long shot"
        chance = f"Suspicion {found.score[0]:.2f} out of 1{long_shot}"
        self._fix.setText(f"Fix: {'remove' if pair.wrong else 'add'} it  (F)")
        self.chance.setText(f"Done: {outcome}." if outcome else chance)
        self.reasons.setText("\n\n".join(found.reasons(0, labels)))
        for each in (self._fix, self._keep):
            each.setEnabled(not outcome)
        rows = found.similar[0][found.similar[0] >= 0]
        has = labels.at(rows, found.columns[0]) == YES
        self._similar_cards = [
            Card(row, "✓ has it" if yes else "lacks it", tip=", ".join(labels.tags_of(row)))
            for row, yes in zip(rows.tolist(), has, strict=True)
        ]
        self.similar.show_cards(len(rows))

    def _outcome(self, pair: SuspectPair) -> str:
        dataset = self.document.dataset
        if (dataset.labels.at(pair.row, pair.found.columns[0]) == YES) != pair.wrong:
            return "fixed"
        if (KEPT, frozenset([pair.row]), pair.tag) in dataset.journal.marks:
            return "kept"
        return "excluded" * bool(dataset.labels.excluded[pair.row])

    def _decide(self, fix: bool) -> None:
        if not self.is_open(pair := self.item):
            return
        # A fixed pair is marked too, or the model might ask for it to be changed back.
        edits: list[Edit] = [Mark([pair.row], KEPT, pair.tag)]
        name = "Keep “{}” on {}" if pair.wrong else "Keep “{}” off {}"
        if fix:
            edits.append(Answer([pair.row], pair.tag, NO if pair.wrong else YES, Origin.ACCEPTED))
            name = "Remove “{}” from {}" if pair.wrong else "Add “{}” to {}"
        image = self.document.dataset.names[pair.row]
        if self.document.edit(edits, name.format(pair.tag, image), announce=True):
            self.advance()

    def _card(self, index: int) -> Card:
        pair = self.items[index]
        outcome, title = self._outcome(pair), f"{'−' if pair.wrong else '+'} {pair.tag}"
        return Card(pair.row, title, outcome, faded=bool(outcome))

    def _show_examples(self) -> None:
        self.state.view.show_query(f"tag:{quote(self.item.tag)}")

    def _follow_vocabulary(self, change: Change) -> None:
        if change.vocabulary and not all(p.found.fits(self.document.labels) for p in self.items):
            self.restart()

    def _follow_model(self) -> None:
        """Even the pairs in sight go, since they hold the last model's scores and reasons."""
        self.restart()
        self.counted.emit(None)

    @staticmethod
    def _pair(suspects: Suspects, index: int) -> SuspectPair:
        row, tag = int(suspects.rows[index]), suspects.tags[suspects.columns[index]]
        return SuspectPair(
            row, tag, bool(suspects.wrong[index]), suspects.take(slice(index, index + 1))
        )
