"""The suspected label errors: found when first wanted, and again once the model has learnt."""

from PySide6.QtCore import QObject, Signal

from annotator_gui.analysis.suspects import Suspects
from annotator_gui.errors import UserError
from annotator_gui.jobs.lanes import Lane
from annotator_gui.jobs.messages import Failure
from annotator_gui.jobs.tasks import review
from annotator_gui.ui.state.document import Document
from annotator_gui.ui.state.jobs import Jobs
from annotator_gui.ui.state.modelling import Modelling

SLOT = "suspects"


class Suspicion(QObject):
    changed = Signal()

    def __init__(
        self, parent: QObject, document: Document, modelling: Modelling, jobs: Jobs
    ) -> None:
        super().__init__(parent)
        self._document, self._modelling, self._jobs = document, modelling, jobs
        self._found: Suspects | None = None
        self.refusal = ""  # why the last search gave nothing
        self._behind, self._wanted = True, False
        document.opened.connect(self.start_afresh)
        modelling.replaced.connect(self.start_afresh)
        document.predictions_changed.connect(self._fall_behind)
        document.labels_changed.connect(self._fall_behind)

    @property
    def current(self) -> Suspects | None:
        """The latest list, without the pairs that have been dealt with since."""
        return None if self._found is None else self._found.still_open(self._document.dataset)

    @property
    def settled(self) -> bool:
        """Whether the list, or the refusal, is the one for the labels and model as they are."""
        return bool(self.refusal) or not (self._behind or self._jobs.pending(SLOT))

    def want(self) -> None:
        """Bring the list up to date, if it is not. `changed` follows."""
        predictions, active = self._document.predictions, self._modelling.active
        self._wanted = self._behind and not self.refusal
        finished = predictions and (active or not predictions.held_out)
        if self._wanted and finished and not self._jobs.pending(SLOT):
            self._behind = self._wanted = False
            self._jobs.submit(
                Lane.ANALYSIS,
                review.suspects,
                *(predictions, active and active.features),
                on_result=self._arrive,
                on_failure=self._refuse,
                on_cancel=lambda: self._refuse(Failure("The search for errors was cancelled.")),
                slot=SLOT,
            )

    def required(self) -> Suspects:
        """For the `is:suspect` filter, which is applied again when the list arrives."""
        self.want()
        if (current := self.current) is None:
            raise UserError(self.refusal or "Looking for label errors…")
        return current

    def start_afresh(self) -> None:
        self._jobs.drop(SLOT)
        self._found, self.refusal = None, ""
        self._fall_behind()
        self.changed.emit()

    def _fall_behind(self) -> None:
        self._behind, self.refusal = True, ""
        if self._found is not None and not self._found.fits(self._document.labels):
            self._found = None
        if self._wanted:
            self.want()

    def _arrive(self, found: Suspects) -> None:
        self._found = found if found.fits(self._document.labels) else None
        if self._wanted or self._found is None:
            self.want()
        self.changed.emit()

    def _refuse(self, failure: Failure) -> None:
        if failure.details:
            self._jobs.report(failure)
        self.refusal = failure.message
        self.changed.emit()
