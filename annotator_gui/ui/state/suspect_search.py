"""The suspected label errors: found when first wanted, and again once the model has learnt."""

from PySide6.QtCore import QObject

from annotator_gui.analysis.suspects import Suspects
from annotator_gui.errors import UserError
from annotator_gui.jobs.lanes import Lane
from annotator_gui.jobs.tasks import review
from annotator_gui.ui.state.document import Document
from annotator_gui.ui.state.jobs import Jobs
from annotator_gui.ui.state.qt_modelling import QtModelling
from annotator_gui.ui.state.remote import RemoteStatus, RemoteValue


class SuspectSearch(RemoteValue[Suspects]):
    """The list of suspects. A search starts only once a model has finished predicting."""

    def __init__(
        self, parent: QObject, document: Document, modelling: QtModelling, jobs: Jobs
    ) -> None:
        super().__init__(
            parent,
            jobs,
            Lane.ANALYSIS,
            depends_on=[document.predictions_changed, document.labels_changed],
            if_cancelled="The search for errors was cancelled.",
        )
        self._document, self._modelling = document, modelling
        self._wanted = False  # a search is due, as soon as one can start
        modelling.replaced.connect(self.reset)
        for signal in (self.changed, document.predictions_changed):
            signal.connect(self._search_if_wanted)

    @property
    def current(self) -> Suspects | None:
        """The latest list, without the pairs that have been dealt with since."""
        if self.value is None or not self.value.fits(self._document.labels):
            return None
        return self.value.still_open(self._document.dataset)

    def want(self) -> None:
        """Bring the list up to date, if it is not. `changed` follows."""
        self._wanted = self.stale or self.status is RemoteStatus.IDLE
        self._search_if_wanted()

    def required(self) -> Suspects:
        """For the `is:suspect` filter, which is applied again when the list arrives."""
        self.want()
        if (current := self.current) is None:
            raise UserError(self.failure.message if self.failure else "Looking for label errors…")
        return current

    def _search_if_wanted(self) -> None:
        predictions, modelling = self._document.predictions, self._modelling
        finished = predictions and (modelling.active or not predictions.held_out)
        if self._wanted and finished and not (self.pending or self.settled):
            self._wanted = False
            features = modelling.alike if modelling.active else None
            self.request(review.suspects, predictions, features, then=self._check_vocabulary)

    def _check_vocabulary(self, found: Suspects) -> None:
        self._wanted |= not found.fits(self._document.labels)
