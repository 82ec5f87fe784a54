"""What the tagging keys do to the current image."""

import time
from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QObject, Signal

from annotator_gui.analysis.checklist import Checklist
from annotator_gui.dataset import bulk
from annotator_gui.dataset.labels import UNKNOWN, YES
from annotator_gui.dataset.project import Change, Edit
from annotator_gui.errors import UserError
from annotator_gui.ui.inspector.digits import DigitPress
from annotator_gui.ui.inspector.provenance import origin_for
from annotator_gui.ui.state.app_state import AppState

SPARED = "spared answers"  # the topic of a banner about the latest edit


class Tagging(QObject):
    """Carries out the tagging keys.

    Holds the current image's `Checklist` still while the model learns from the edits.
    """

    changed = Signal()

    def __init__(self, parent: QObject, state: AppState) -> None:
        super().__init__(parent)
        self._state, self._document, self._view = state, state.document, state.view
        self.checklist: Checklist | None = None
        self._pointed_at = ""  # the tag that Delete removes
        self.digit_presses: list[DigitPress] = []  # since any other edit or move
        self._editing = False
        self._started = False  # the user has edited this image since arriving at it
        self._outdated = False  # so the next predictions are to be shown
        self._asked_if_empty = False
        state.view.current_changed.connect(self._arrive)
        state.document.labels_changed.connect(self._labels_changed)
        state.document.predictions_changed.connect(self._predictions_changed)
        state.modelling.replaced.connect(self._model_replaced)
        state.modelling.recipe_changed.connect(self._let_go)
        for name, handler in {
            "confirm": self.confirm,
            "remove-tag": self.remove,
            "tag-above": lambda: self.point(-1),
            "tag-below": lambda: self.point(1),
            "next-unlabelled": self.next_unlabelled,
        }.items():
            state.actions.bind(name, handler)
        # A key that is held down must not accept suggestions that nobody has seen.
        state.actions["confirm"].setAutoRepeat(False)
        state.actions["remove-tag"].setAutoRepeat(False)

    @property
    def pointed_at(self) -> int | None:
        """The column of the tag that Delete removes: the last, until another is added or chosen."""
        if self.checklist is None or not (ticked := self.checklist.ticked()):
            return None
        tags = self._document.labels.tags
        return next((column for column in ticked if tags[column] == self._pointed_at), ticked[-1])

    @property
    def targets(self) -> np.ndarray:
        """The images that a typed or pasted tag goes to: the selection, or the current one."""
        selected = np.flatnonzero(self._view.selected)
        if len(selected) > 1 or self.checklist is None:
            return selected
        return np.array([self.checklist.row])

    def point(self, offset: int) -> None:
        if self.checklist and (column := self.pointed_at) is not None:
            ticked = self.checklist.ticked()
            self._pointed_at = self._document.labels.tags[
                ticked[(ticked.index(column) + offset) % len(ticked)]
            ]
            self._state.heatmaps.pin(self.checklist.row, self._pointed_at)
            self.changed.emit()

    def toggle_number(self, number: int) -> None:
        journal, presses = self._document.dataset.journal, self.digit_presses
        before, step = journal.steps[-1:], None
        if self.checklist and number <= len(numbered := self.checklist.numbered()):
            self.toggle(numbered[number - 1])
            step = journal.steps[-1] if journal.steps[-1:] != before else None
        self.digit_presses = [*presses, DigitPress(str(number), step, time.monotonic())]

    def take_back(self, presses: Sequence[DigitPress]) -> None:
        """Withdraw what those number keys did, unless another step has come after them."""
        steps = [press.step for press in presses if press.step is not None]
        if steps and self._document.dataset.journal.steps[-len(steps) :] == steps:
            self._editing = True
            try:
                self._document.change(lambda editor: editor.withdraw(len(steps)))
            finally:
                self._editing = False
            self._state.notices.say("Those digits begin a tag, so they ticked nothing.")

    def toggle(self, column: int) -> None:
        if self.checklist:
            answer = self.checklist.toggle(column)
            verb = "Add {} to" if answer.state == YES else "Remove {} from"
            self._pointed_at = answer.tag
            self._edit([answer], f"{verb.format(bulk.quoted([answer.tag]))} {self._name}")

    def remove(self) -> None:
        if (column := self.pointed_at) is not None:
            self._state.heatmaps.unpin()
            self.toggle(column)

    def add(self, tags: list[str], rows: np.ndarray) -> None:
        try:
            plan = bulk.retag(self._document.labels, rows, tags, [], origin_for(self._view, rows))
        except UserError as error:
            self._state.notices.say(str(error))
            return
        self._pointed_at = tags[-1]
        if len(plan.rows):
            alone = rows.tolist() == [self._view.current]
            self._edit(plan.edits, f"{plan.action} {self._name}" if alone else plan.name)
        elif not plan.spared:
            self._state.notices.say(f"Already tagged {bulk.quoted(tags)}.")
        if plan.spared:
            remarks = plan.remarks("tick “I have looked” in Edit many")
            self._state.notices.post(
                " ".join(["A model chose these images.", *remarks]), topic=SPARED
            )

    def confirm(self) -> None:
        if (checklist := self.checklist) is None:
            return
        untouched = (self._document.labels.row(checklist.row) == UNKNOWN).all()
        edits = checklist.confirm()
        if edits and untouched and not checklist.ticked() and not self._asked_if_empty:
            self._asked_if_empty = True
            self._state.notices.say("Press Enter again if this image has no tags at all.")
        elif not edits or self._edit(edits, f"Confirm the tags of {self._name}"):
            if self._view.position_of(checklist.row) == len(self._view.rows) - 1:
                self._state.notices.say("That was the last image on show.")
            self._view.step(1)

    def next_unlabelled(self) -> None:
        labels, position = self._document.labels, self._view.position_of(self._view.current)
        ahead = np.roll(self._view.rows, 0 if position is None else -position - 1)
        waiting = ahead[~labels.complete[ahead] & ~labels.excluded[ahead]]
        self._state.notices.say(f"{bulk.images(len(waiting))} on show still to label.")
        if len(waiting):
            self._view.select(waiting[0])

    @property
    def _name(self) -> str:
        return self._document.dataset.names[self.checklist.row] if self.checklist else ""

    def _edit(self, edits: Sequence[Edit], name: str) -> bool:
        self._editing = self._started = True
        try:
            return self._document.edit(edits, name, announce=True)
        finally:
            self._editing = False

    def _arrive(self) -> None:
        self._pointed_at, self._started, self._asked_if_empty = "", False, False
        self.digit_presses = []
        self._take_scores()

    def _take_scores(self) -> None:
        document, row = self._document, self._view.current
        self._outdated = False
        self.checklist = None
        if row is not None:
            bare = document.tally.bare_branches()
            self.checklist = Checklist(document.labels, document.predictions, row, bare)
        self.changed.emit()

    def _labels_changed(self, change: Change) -> None:
        self._state.notices.withdraw(SPARED)
        self.digit_presses = []
        self._outdated = not self._editing and (change.vocabulary or not self._started)
        self.changed.emit()

    def _predictions_changed(self) -> None:
        if self.checklist and (self._outdated or self.checklist.scores is None):
            self._take_scores()

    def _model_replaced(self) -> None:
        if not self._started:
            self._take_scores()

    def _let_go(self) -> None:
        self._started = False
