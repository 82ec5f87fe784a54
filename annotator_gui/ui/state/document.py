"""The open dataset, its predictions, and `edit`, the only way that its labels change."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np
from PySide6.QtCore import QObject, Signal

from annotator_gui.dataset.dataset import Dataset, Imported
from annotator_gui.dataset.labels import Labels
from annotator_gui.dataset.project import Change, Conflict, Edit, Editor, conflicts, unsaved
from annotator_gui.dataset.project.differences import unheld
from annotator_gui.dataset.tally import Tally
from annotator_gui.errors import Problem, UserError
from annotator_gui.predictions import Predictions
from annotator_gui.ui.state.jobs import Jobs
from annotator_gui.ui.state.notices import Notices

SAVING = "saving"
# An edit after a few undos drops them, as in any editor. More than this is someone's work.
DROPPED_UNASKED = 10
# Seconds for which an edit holds the window up, if another program has locked the project file.
LOCK_WAIT = 0.5


class Document(QObject):
    opened = Signal()  # rows and columns of any earlier dataset mean nothing now
    ready = Signal()  # follows `opened`, once every view has let go of them
    leaving = Signal()  # the window is about to close, or to read a folder
    labels_changed = Signal(object)  # Change
    predictions_changed = Signal()
    unsaved_changed = Signal()
    rule_changed = Signal()
    problems_changed = Signal()
    would_drop = Signal(int, object)  # an edit waits: so many undone steps, and what makes it

    dataset: Dataset
    editor: Editor
    tally: Tally
    unsaved: np.ndarray  # (images,) bool: Save would change it
    unheld: np.ndarray  # (images,) bool: it has a split or an exclusion that Save cannot write

    def __init__(self, parent: QObject, jobs: Jobs, notices: Notices) -> None:
        super().__init__(parent)
        self._jobs, self._notices = jobs, notices
        self.is_open = False
        # If the same folder was open before: the row that each image of that time has now, or -1.
        self.moved: np.ndarray | None = None
        # Its columns are always those of the labels, even just after a change of vocabulary.
        self.predictions: Predictions | None = None
        self.top: int | None = None  # what counts as predicted: the top k, or the suggested set
        self.conflicts: dict[int, Conflict] = {}  # by row: those that are still to be settled
        self._found: dict[str, Problem] = {}
        self._settled: set[Problem] = set()

    @property
    def labels(self) -> Labels:
        return self.dataset.labels

    @property
    def problems(self) -> list[Problem]:
        disputes = (conflict.problem(self.dataset) for conflict in self.conflicts.values())
        known = dict.fromkeys([*self.dataset.problems, *disputes, *self._found.values()])
        return [problem for problem in known if problem not in self._settled]

    def open(self, dataset: Dataset, same_model: bool = False) -> None:
        """With `same_model`, the predictions for an earlier reading of the folder stay on show."""
        again = self.is_open and dataset.root == self.dataset.root
        self.moved = self.dataset.rows_in(dataset) if again else None
        carried = self._carried_to(dataset) if again and same_model else None
        # Nothing may stir the views between the swap and `opened`: their rows are the old ones.
        self._jobs.use(dataset)
        self.dataset, self.editor = dataset, Editor(dataset, LOCK_WAIT, hurried=True)
        self.tally, self._settled = Tally.of(dataset.labels), set()
        self._vocabulary = dataset.labels.vocabulary  # as the views were last told
        self.conflicts = {conflict.row: conflict for conflict in conflicts(dataset)}
        self.unsaved, self.unheld = unsaved(dataset), np.logical_or(*unheld(dataset))
        self._names = self._naming()
        self.is_open, self.predictions, self._found = True, None, {}
        self.opened.emit()
        if carried:
            self.set_predictions(carried)
        self.ready.emit()
        self.change(Editor.refresh)  # an edit may have been made while the folder was being read

    def _carried_to(self, dataset: Dataset) -> Predictions | None:
        if dataset.group != self.dataset.group or not (
            self.predictions and self.predictions.ready.any()
        ):
            return None
        rows = dataset.rows_in(self.dataset)
        unchanged = (dataset.journal.stamps == self.dataset.journal.stamps[rows]).all(axis=1)
        return self.predictions.for_images(np.where(unchanged, rows, -1))

    def edit(self, edits: Edit | Sequence[Edit], name: str, announce: bool = False) -> bool:
        """Make one undoable step. If it cannot be kept, says why and changes nothing."""

        def make() -> bool:
            saved = self.change(lambda editor: editor.apply(edits, name)) is not None
            if saved and announce:
                self._notices.say(f"Done: {name}")
            return saved

        try:
            undone = self.editor.redoable()
        except UserError as error:
            self._notices.post(str(error), topic=SAVING)
            return False
        if undone <= DROPPED_UNASKED:
            return make()
        self.would_drop.emit(undone, make)
        return False

    def change(self, action: Callable[[Editor], Change]) -> Change | None:
        """Let the editor act, and tell every view and worker what came of it."""
        try:
            change = action(self.editor)
        except UserError as error:
            self._notices.post(str(error), topic=SAVING)
            self._publish(self.editor.report())  # it may have taken in others' steps first
            return None
        if change.name and any(notice.topic == SAVING for notice in self._notices.standing):
            self._notices.withdraw(SAVING)
        self._publish(change)
        return change

    def take_in(self, imported: Imported, read_after: int) -> Change | None:
        """Merge a newer reading of the label files."""
        dataset, outdated = self.dataset, set(self.dataset.imported.problems)
        change = self.change(lambda editor: editor.take_in(imported, read_after))
        if change is not None:
            kept = [problem for problem in dataset.problems if problem not in outdated]
            dataset.problems = [*kept, *imported.problems]
            self.problems_changed.emit()
        return change

    def _publish(self, change: Change) -> None:
        if change:
            self._follow_files(change)
        if change.has_edits:
            self._jobs.relabel(None if change.vocabulary else change.rows)
            before, self._vocabulary = self._vocabulary, self.labels.vocabulary
            if (
                change.vocabulary and self.predictions
            ):  # by id, so that a renamed tag keeps its scores
                columns = before.columns_of(self._vocabulary)
                self.predictions = self.predictions.for_tags(self.labels.tags, columns)
            self.tally = (
                Tally.of(self.labels)
                if change.vocabulary
                else self.tally.after(self.labels, change.rows)
            )
            self.labels_changed.emit(change)

    def _naming(self) -> tuple[object, ...]:
        return self.dataset.journal.renames, self.labels.vocabulary.relations

    def _follow_files(self, change: Change) -> None:
        """Bring up to date how the labels stand to the label files."""
        before, self._names = self._names, self._naming()
        rows = None if change.files or before != self._names else change.rows
        some = slice(None) if rows is None else rows
        self.unsaved[some] = unsaved(self.dataset, rows)
        self.unheld[some] = np.logical_or(*unheld(self.dataset, rows))
        asked = self.conflicts.keys() if rows is None else self.conflicts.keys() & rows.tolist()
        ended = {self.conflicts.pop(row).problem(self.dataset) for row in list(asked)}
        found = conflicts(self.dataset, rows)
        self.conflicts |= {conflict.row: conflict for conflict in found}
        self._settled = (self._settled | ended) - {each.problem(self.dataset) for each in found}
        if ended or found:
            self.problems_changed.emit()
        self.unsaved_changed.emit()

    def set_predictions(self, predictions: Predictions | None) -> None:
        self.predictions = predictions and predictions.for_tags(self.labels.tags)
        self.predictions_changed.emit()

    def set_top(self, top: int | None) -> None:
        self.top = top
        self.rule_changed.emit()

    def settle(self, problems: Iterable[Problem]) -> None:
        """Stop listing those that the user has dealt with."""
        self._settled.update(problems)
        self.problems_changed.emit()

    def add_problems(self, problems: Iterable[Problem]) -> None:
        """Those found after opening, such as a picture that will not decode."""
        if new := {each.where: each for each in problems if each.where not in self._found}:
            self._found |= new
            self.problems_changed.emit()
