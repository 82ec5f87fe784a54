"""One form for each bulk action. A form turns its fields and some rows into a `Plan`."""

from collections.abc import Callable
from concurrent.futures import Executor
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QCheckBox, QSlider, QSpinBox, QWidget

from annotator_gui.analysis.acceptance import DOUBTFUL_FROM, LOWEST_CONFIDENCE, Acceptance, doubtful
from annotator_gui.dataset import bulk
from annotator_gui.dataset.labels import Origin, Split
from annotator_gui.dataset.stratify import stratified_split
from annotator_gui.errors import UserError
from annotator_gui.jobs.lanes import Lane
from annotator_gui.jobs.tasks import editing
from annotator_gui.ui.inspector.provenance import origin_for
from annotator_gui.ui.plugins.editing.tag_field import TagListField
from annotator_gui.ui.state.app_state import AppState
from annotator_gui.ui.state.remote import RemoteValue
from annotator_gui.ui.widgets.background import BackgroundRunner
from annotator_gui.ui.widgets.basics import STRETCH, Item, Switch, across, down, framed, label


class BulkForm(QWidget):
    changed = Signal()
    title = ""
    advice = ""
    to_overrule = "tick “I have looked”"

    def __init__(self, state: AppState, thread: Executor) -> None:
        super().__init__()
        self.state, self.document = state, state.document
        self._background = BackgroundRunner(self, thread, self._worked_out)
        self._asked: tuple[object, ...] = ()
        self._answer: Any = None
        self.outcome = label(wrap=True)  # what else the plan will do, if the form has more to say
        self.outcome.hide()
        advice = label(self.advice, "muted", wrap=True)
        self.setLayout(down(advice, *self.fields(), self.outcome, STRETCH, spacing=12))

    def fields(self) -> list[Item]:
        return []

    def plan(self, rows: np.ndarray) -> bulk.Plan:
        """Raises `UserError` to say what is still needed."""
        raise NotImplementedError

    def off_thread(self, work: Callable[[], Any], *inputs: object) -> Any:
        """The result of a pass over the whole dataset. Until it is in, raises `UserError`."""
        if (asked := (self.document.dataset.journal.revision, *inputs)) != self._asked:
            self._asked, self._answer = asked, UserError("Working it out…")
            self._background.forget()
            self._background.run(work, self._worked_out)
        if isinstance(self._answer, UserError):
            raise self._answer
        return self._answer

    def _worked_out(self, answer: object) -> None:
        self._answer = answer
        self.changed.emit()

    def tell(self, outcome: str) -> None:
        self.outcome.setText(outcome)
        self.outcome.setVisible(bool(outcome))


class TagForm(BulkForm):
    names: tuple[str, ...] = ("Tag",)

    def fields(self) -> list[Item]:
        self.tags = [TagListField(name, self.document.labels.vocabulary) for name in self.names]
        for field in self.tags:
            field.textChanged.connect(self.changed)
        self.setFocusProxy(self.tags[0])
        self.seen = QCheckBox("I have looked at these images")
        self.seen.toggled.connect(self.changed)
        warning = "A model chose these images. Unless you have looked, the change is unconfirmed."
        self._caution = framed(down(label(warning, "warning", wrap=True), self.seen))
        self._caution.hide()
        return [*self.tags, self._caution]

    def origin(self, rows: np.ndarray) -> Origin:
        origin = origin_for(self.state.view, rows)
        self._caution.setVisible(origin == Origin.BULK)
        return Origin.TYPED if self.seen.isChecked() else origin

    def typed(self) -> list[list[str]]:
        """The tags in each field."""
        if not all(tags := [field.listed for field in self.tags]):
            raise UserError("Type a tag." if len(tags) == 1 else "Type both tags.")
        return tags


class AddForm(TagForm):
    title = "Add a tag"
    advice = "An unlabelled image gains this one tag. Its other tags stay unknown."

    def plan(self, rows: np.ndarray) -> bulk.Plan:
        (tags,), labels = self.typed(), self.document.labels
        new = [tag for tag in tags if tag not in labels.tags]
        kind = "a new tag" if len(new) == 1 else "new tags"
        self.tell(f"{bulk.quoted(new)} will be {kind}." * bool(new))
        return bulk.retag(labels, rows, tags, [], self.origin(rows))


class RemoveForm(TagForm):
    title = "Remove a tag"
    advice = "The images that have this tag are marked as not having it."

    def plan(self, rows: np.ndarray) -> bulk.Plan:
        return bulk.retag(self.document.labels, rows, [], self.typed()[0], self.origin(rows))


class ReplaceForm(TagForm):
    title = "Replace a tag"
    advice = "The images that have the first tag get the second in its place."
    names = ("Tag to replace", "Tag to give in its place")
    to_overrule = "confirm the tag to replace, or where a model chose, tick “I have looked”"

    def plan(self, rows: np.ndarray) -> bulk.Plan:
        (old, *others), (new, *more) = self.typed()
        if others or more:
            raise UserError("Type one tag in each field. A comma separates two.")
        return bulk.replace_tag(self.document.labels, rows, old, new, self.origin(rows))


class AcceptForm(BulkForm):
    title = "Accept suggestions"
    advice = (
        "Adds the suggestions that nobody has answered. They are marked unconfirmed, and are "
        "neither trained on nor scored until someone confirms them."
    )

    def fields(self) -> list[Item]:
        least = round(LOWEST_CONFIDENCE * 100)
        self.confidence = QSlider(Qt.Orientation.Horizontal)
        self.confidence.setRange(least, 99)
        self.confidence.setValue(80)
        self.confidence.setAccessibleName("Least confidence, in percent")
        self.confidence.valueChanged.connect(self.changed)
        self.setFocusProxy(self.confidence)
        self._reading = label("80%")
        self.confidence.valueChanged.connect(lambda value: self._reading.setText(f"{value}%"))
        return [across(label("Confidence from"), self.confidence, self._reading)]

    def plan(self, rows: np.ndarray) -> bulk.Plan:
        if (predictions := self.document.predictions) is None or not predictions.ready.any():
            raise UserError("There are no predictions yet.")
        work = partial(Acceptance, self.document.labels, predictions, rows)
        acceptance, confidence = self.off_thread(work, id(rows)), self.confidence.value() / 100
        self.tell(str(acceptance.forecast(confidence)))
        return acceptance.plan(confidence)


class ConfirmForm(BulkForm):
    title = "Confirm bulk tags"
    advice = (
        "Says that you have checked the tags marked ~ on these images. From then on they are "
        "trained on and scored like any other."
    )

    def plan(self, rows: np.ndarray) -> bulk.Plan:
        return self.off_thread(partial(bulk.confirm, self.document.labels, rows), id(rows))


class FinishForm(BulkForm):
    title = "Finish labelling"
    advice = (
        "Says that these images have the tags they show, those marked ~ included, and no others. "
        "Images with no answer at all stay unlabelled."
    )

    def fields(self) -> list[Item]:
        self.careful = QCheckBox(f"Leave those with a suggestion of {DOUBTFUL_FROM:.0%} or more")
        self.careful.setChecked(True)
        self.careful.toggled.connect(self.changed)
        return [self.careful]

    def plan(self, rows: np.ndarray) -> bulk.Plan:
        labels = self.document.labels
        predictions = self.document.predictions if self.careful.isChecked() else None

        def work() -> tuple[bulk.Plan, int]:
            sure = rows[~doubtful(labels, predictions, rows)] if predictions else rows
            return bulk.finish(labels, sure), len(rows) - len(sure)

        plan, left = self.off_thread(work, id(rows), predictions is None)
        self.tell(f"That leaves {bulk.images(left)} to look at." * bool(left))
        return plan


class AssignSplitForm(BulkForm):
    title = "Assign a split"
    advice = "Validation and test images never train a model."
    splits = (Split.TRAIN, Split.VALIDATION, Split.TEST, Split.NONE)

    def fields(self) -> list[Item]:
        self.split = Switch("Split", [split.name.title() for split in self.splits])
        self.split.chosen.connect(self.changed)
        return [self.split]

    def plan(self, rows: np.ndarray) -> bulk.Plan:
        return bulk.assign_splits(self.document.labels, rows, self.splits[self.split.index()])


class StratifyForm(BulkForm):
    title = "Draw a split"
    advice = "Gives each tag its share of every split. The rest is for training."

    def fields(self) -> list[Item]:
        self.validation, self.test = self._spin("Validation", 10, 49), self._spin("Test", 20, 50)
        self.seed = self._spin("Seed", 0, 9999, "")
        self._copies = RemoteValue[np.ndarray](self, self.state.jobs, Lane.ANALYSIS, interrupt=True)
        self._copies.changed.connect(self.changed)
        self._copies.request(editing.duplicate_groups)
        spins = (self.validation, self.test, self.seed)
        together = (
            f"Images with the same {group} stay together, as do exact and near copies."
            if (group := self.document.dataset.group)
            else "Exact and near copies stay together. To keep a patient's or a video's images "
            "together too, choose that field in Model ▸ Hold out together."
        )
        self.together = label(together, wrap=True)
        shares = (down(label(s.accessibleName(), "caption"), s, spacing=4) for s in spins)
        return [self.together, across(*shares)]

    def plan(self, rows: np.ndarray) -> bulk.Plan:
        groups, failure = self._copies.value, self._copies.failure
        if groups is None:
            raise UserError(failure.message if failure else "Looking for duplicates…")
        shares = {Split.VALIDATION: self.validation.value(), Split.TEST: self.test.value()}
        shares[Split.TRAIN] = 100 - sum(shares.values())
        labels, seed = self.document.labels, self.seed.value()
        work = partial(stratified_split, labels, rows, groups, shares, seed)
        splits = self.off_thread(work, id(rows), shares, seed)
        sizes = np.bincount(splits, minlength=len(Split))
        replaced = int(((labels.splits[rows] != splits) & (labels.splits[rows] > 0)).sum())
        self.tell(
            " · ".join(f"{sizes[split]:,} {split.word}" for split in sorted(shares))
            + f"\n{bulk.images(replaced)} will leave the split given before." * bool(replaced)
        )
        return bulk.assign_splits(labels, rows, splits)

    def _spin(self, name: str, value: int, most: int, suffix: str = "%") -> QSpinBox:
        spin = QSpinBox(maximum=most, value=value, suffix=suffix)
        spin.setAccessibleName(name)
        spin.valueChanged.connect(self.changed)
        return spin


class ExcludeForm(BulkForm):
    title = "Exclude"
    advice = (
        "Leaves the images out of training, scoring and exports. Their files stay where they "
        "are, and the filter is:excluded shows them."
    )

    def plan(self, rows: np.ndarray) -> bulk.Plan:
        return bulk.exclude(self.document.labels, rows)


class BringBackForm(BulkForm):
    title = "Bring back"
    advice = "Returns excluded images to the dataset. The filter is:excluded shows them."

    def plan(self, rows: np.ndarray) -> bulk.Plan:
        return bulk.exclude(self.document.labels, rows, False)


class RevertForm(BulkForm):
    title = "Revert"
    advice = "Drops your edits to these images, and goes back to what the label file says."

    def plan(self, rows: np.ndarray) -> bulk.Plan:
        return self.off_thread(partial(bulk.revert, self.document.dataset, rows), id(rows))


FORMS = (
    AddForm,
    RemoveForm,
    ReplaceForm,
    AcceptForm,
    ConfirmForm,
    FinishForm,
    AssignSplitForm,
    StratifyForm,
    ExcludeForm,
    BringBackForm,
    RevertForm,
)
