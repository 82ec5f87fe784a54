"""The dataset's clusters, computed when first wanted. Edits leave their numbers as they are."""

import numpy as np
from PySide6.QtCore import QObject, Signal

from annotator_gui.errors import UserError
from annotator_gui.features.catalog import is_vector_file
from annotator_gui.jobs.lanes import Lane
from annotator_gui.jobs.messages import Failure
from annotator_gui.jobs.tasks import two_level
from annotator_gui.taggers.settings import Recipe
from annotator_gui.taggers.two_level.explanation import Overview
from annotator_gui.ui.state.document import Document
from annotator_gui.ui.state.jobs import Jobs
from annotator_gui.ui.state.modelling import QUICK_FEATURES, Modelling
from annotator_gui.ui.state.view import View

SLOT = "clusters"


class Clustering(QObject):
    changed = Signal()

    def __init__(
        self, parent: QObject, document: Document, view: View, modelling: Modelling, jobs: Jobs
    ) -> None:
        super().__init__(parent)
        self._document = document
        self._view, self._modelling, self._jobs = view, modelling, jobs
        self.overview: Overview | None = None
        self.refusal = ""  # why there is none, if one was asked for
        self.behind = False  # labels have changed since
        self._asked: Recipe | None = None
        self.features = QUICK_FEATURES  # the best that need not be waited for
        document.opened.connect(self._start)
        document.labels_changed.connect(self._fall_behind)
        modelling.replaced.connect(self._follow_model)

    @property
    def recipe(self) -> Recipe:
        """The two-level model if that is in use, and else one on the ridge's features."""
        active = self._modelling.active
        in_use = active and active.method == two_level.METHOD
        return active if active and in_use else Recipe(two_level.METHOD, self.features)

    @property
    def in_use(self) -> bool:
        """Whether these are the clusters that make the predictions. A teacher's are never shown."""
        return self.recipe == self._modelling.active and self._document.dataset.teacher is None

    @property
    def _filtering(self) -> bool:
        return "cluster:" in self._view.place.query.lower()

    def require(self) -> None:
        if self._asked is None:
            self.compute()

    def compute(self, refit: bool = False) -> None:
        self._asked, self.overview, self.refusal, self.behind = self.recipe, None, "", False
        self._jobs.submit(
            Lane.CLUSTERS,
            two_level.overview,
            *(self._asked, refit),
            on_result=self._arrive,
            on_failure=self._refuse,
            on_cancel=lambda: self._refuse(Failure("Clustering was cancelled.")),
            slot=SLOT,
        )
        self.changed.emit()

    def numbers(self) -> np.ndarray:
        """For the `cluster:` filter, which is applied again when the clusters arrive."""
        self.require()
        if self.overview is None:
            raise UserError(self.refusal or "The clusters are being computed.")
        return self.overview.numbers

    def forget(self) -> None:
        self._jobs.drop(SLOT)
        self._asked, self.overview, self.refusal, self.behind = None, None, "", False
        self.changed.emit()

    def _start(self) -> None:
        chosen = self._modelling.recipe.features or ""
        self.features = chosen if is_vector_file(chosen) else QUICK_FEATURES
        self.forget()

    def _arrive(self, overview: Overview) -> None:
        self.overview = overview
        self.changed.emit()
        if self._filtering:
            self._view.refresh()

    def _refuse(self, failure: Failure) -> None:
        if failure.details:
            self._jobs.report(failure)
        self.refusal = failure.message
        self.changed.emit()

    def _fall_behind(self) -> None:
        self.behind = True
        self.changed.emit()

    def _follow_model(self) -> None:
        if active := self._modelling.active:
            if active.method == "ridge" and active.features:
                self.features = active.features
            if self._asked not in (None, self.recipe):
                self.forget()
                if self._filtering:
                    self._view.refresh()
