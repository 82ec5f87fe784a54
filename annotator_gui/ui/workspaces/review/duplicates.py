"""The queue of duplicates: one group at a time, its copies side by side."""

from contextlib import suppress

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent

from annotator_gui.analysis.duplicates import Copies, merging
from annotator_gui.analysis.verdicts import verdicts
from annotator_gui.dataset.formats.wording import counted, some_of
from annotator_gui.dataset.journal_state import DISMISSED
from annotator_gui.dataset.labels import IS_YES, Split
from annotator_gui.dataset.project import Edit, Exclude, Mark
from annotator_gui.jobs.tasks import review
from annotator_gui.ui.state.app_state import AppState
from annotator_gui.ui.widgets.basics import STRETCH, ElidedLabel, across, down
from annotator_gui.ui.widgets.cards import Card
from annotator_gui.ui.workspaces.review.cursor_grid import CursorGrid
from annotator_gui.ui.workspaces.review.queue import ITEMS_AHEAD, ReviewQueue

Group = tuple[int, ...]
SIDE_BY_SIDE = 3
HINT = "Left and Right choose a copy; Up and Down, a group"


class DuplicateQueue(ReviewQueue):
    def __init__(self, state: AppState) -> None:
        super().__init__(state)
        self._group: Group = ()
        self.cards = CursorGrid(state, "Groups of copies", self._group_card, columns=7)
        self.cards.setFixedHeight(116)
        self.members = CursorGrid(state, "The copies", self._member_card, columns=2, chip_lines=2)
        self.cards.setFocusProxy(self.members)
        self.members.moved.connect(self._show_member)
        self.title, self.detail = ElidedLabel(role="title"), ElidedLabel(role="muted")
        self._keep = self.key_button(
            "review-keep-one", "Keep this one", self._keep_one, self, "primary"
        )
        self._merge = self.key_button("review-merge", "Merge tags", self._merge_tags, self)
        self._dismiss = self.key_button("review-dismiss", "Keep all", self._keep_all, self)
        heading = down(self.title, self.detail, spacing=2, margins=(6, 0, 4, 0))
        bar = across(
            ElidedLabel(HINT, "muted"),
            STRETCH,
            self._dismiss,
            self._merge,
            self._keep,
            margins=(6, 0, 4, 4),
        )
        whole = down(heading, self.members, bar, self.cards)
        whole.setStretch(1, 1)
        self.set_content(whole)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down) and self.item:
            self.cards.step(1 if event.key() == Qt.Key.Key_Down else -1)
        else:
            super().keyPressEvent(event)

    def update_items(self) -> None:
        copies: Copies | None = self.source.need(review.copies)
        if copies is None:
            self.counted.emit(None)
            self.say("Looking for copies…")
            return
        shown = self.within_filter(np.arange(len(self.document.dataset)))
        rows, spans = copies.waiting(self.document.dataset, shown)
        self.counted.emit(len(spans))
        self.offer(tuple(rows[a:b].tolist()) for a, b in spans[: self.cards.seen + ITEMS_AHEAD])
        self.say("No duplicates are left", "Resized, recompressed and trimmed copies count too.")
        if self.item:
            self._describe()

    def is_open(self, item: Group) -> bool:
        return not self._outcome(item)

    def show_item(self) -> None:
        """The copy offered for keeping is the one in the test split, or else the best tagged."""
        labels, self._group = self.document.labels, self.item
        rows = list(self._group)
        merits = (
            labels.count_per_image(IS_YES, np.array(rows)),
            labels.splits[rows],
            ~labels.excluded[rows],
        )
        self.members.columns = min(len(rows), SIDE_BY_SIDE)
        self.members.show_cards(len(rows), int(np.lexsort((-np.array(rows), *merits))[-1]))
        self._show_member()
        self._describe()

    def _show_member(self) -> None:
        self.state.view.select(self._group[self.members.position])

    def _describe(self) -> None:
        if (copies := self.source.value) is None:
            return
        group = copies.describe(np.array(self._group), self.document.dataset)
        outcome = self._outcome(self._group)
        self.title.setText(f"{len(self._group):,} {'exact' if group.exact else 'near'} copies")
        faults = [
            "They cross splits, so a model is tested on a picture it has seen."
            * group.crosses_splits,
            f"Their tags disagree on: {some_of(group.disputed, 6)}" * bool(group.disputed),
        ]
        detail = " ".join(filter(None, faults)) or "Their tags do not disagree."
        self.detail.setText(f"Done: {outcome}." if outcome else detail)
        for each in (self._keep, self._merge, self._dismiss):
            each.setEnabled(not outcome)

    def _outcome(self, group: Group) -> str:
        dataset = self.document.dataset
        if np.count_nonzero(~dataset.labels.excluded[list(group)]) < 2:
            return "one kept"
        return "all kept" * ((DISMISSED, frozenset(group), "") in dataset.journal.marks)

    def _keep_one(self) -> None:
        kept = self._group[self.members.position]
        rest = [row for row in self._group if row != kept]
        name = f"Keep {self.document.dataset.names[kept]}, exclude {counted(len(rest), 'other')}"
        self._settle([Exclude(rest, True), Exclude([kept], False)], name)

    def _keep_all(self) -> None:
        self._settle([Mark(list(self._group), DISMISSED)], f"Keep all {len(self._group):,} copies")

    def _settle(self, edits: list[Edit], name: str) -> None:
        if self.is_open(self._group) and self.document.edit(edits, name, announce=True):
            self.advance()

    def _merge_tags(self) -> None:
        """They are still copies afterwards, so the group stays for one to be kept."""
        if not (edits := merging(self.document.labels, np.array(self._group))):
            self.state.notices.say("They have the same tags already.")
        elif self.is_open(self._group):
            name = f"Merge the tags of {len(self._group):,} copies"
            self.document.edit(edits, name, announce=True)

    def _group_card(self, index: int) -> Card:
        group = self.items[index]
        outcome = self._outcome(group)
        return Card(group[0], outcome or f"{len(group):,} copies", faded=bool(outcome))

    def _member_card(self, index: int) -> Card:
        row, dataset = self._group[index], self.document.dataset
        notes = [Split(dataset.labels.splits[row]).word]
        with suppress(OSError):
            notes.append(f"{dataset.path(row).stat().st_size / 1000:,.0f} kB")
        note, chips = " · ".join(filter(None, notes)), verdicts(dataset.labels, None, row, None)
        return Card(row, dataset.names[row], note, chips, faded=dataset.labels.excluded[row])
