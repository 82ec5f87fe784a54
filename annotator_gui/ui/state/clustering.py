"""The dataset's clusters, computed when first wanted. Edits leave their numbers as they are."""

import numpy as np
from PySide6.QtCore import QObject

from annotator_gui.errors import UserError
from annotator_gui.jobs.lanes import Lane
from annotator_gui.jobs.tasks import two_level
from annotator_gui.taggers.settings import Recipe
from annotator_gui.taggers.two_level.explanation import Overview
from annotator_gui.ui.state.document import Document
from annotator_gui.ui.state.jobs import Jobs
from annotator_gui.ui.state.qt_modelling import QtModelling
from annotator_gui.ui.state.remote import RemoteStatus, RemoteValue
from annotator_gui.ui.state.view import View


class Clustering(RemoteValue[Overview]):
    """The clusters. They are `stale` once labels change, but only `cluster_again` renews them."""

    def __init__(
        self, parent: QObject, document: Document, view: View, modelling: QtModelling, jobs: Jobs
    ) -> None:
        super().__init__(
            parent,
            jobs,
            Lane.CLUSTERS,
            depends_on=[document.labels_changed],
            if_cancelled="Clustering was cancelled.",
        )
        self._document, self._view, self._modelling = document, view, modelling
        self._asked: Recipe | None = None
        modelling.replaced.connect(self._follow_model)
        modelling.alike_changed.connect(self._follow_model)

    @property
    def recipe(self) -> Recipe:
        """The two-level model if that is in use, and else one on the features that mean alike."""
        active = self._modelling.active
        in_use = active and active.method == two_level.METHOD
        return active if active and in_use else Recipe(two_level.METHOD, self._modelling.alike)

    @property
    def in_use(self) -> bool:
        """Whether these are the clusters that make the predictions. A teacher's are never shown."""
        return self.recipe == self._modelling.active and self._document.dataset.teacher is None

    def overview(self, refit: bool = False) -> Overview | None:
        """The clusters or, while they are being computed, None. The first call asks for them."""
        if self.status is RemoteStatus.IDLE:
            self._asked = self.recipe
            self.request(two_level.overview, self._asked, refit, then=lambda _: self._refilter())
        return self.value

    def cluster_again(self) -> None:
        self.reset()
        self.overview(refit=True)

    def numbers(self) -> np.ndarray:
        """For the `cluster:` filter, which is applied again when the clusters arrive."""
        if overview := self.overview():
            return overview.numbers
        raise UserError(
            self.failure.message if self.failure else "The clusters are being computed."
        )

    def _refilter(self) -> None:
        if "cluster:" in self._view.place.query.lower():
            self._view.refresh()

    def _follow_model(self) -> None:
        if self.status is not RemoteStatus.IDLE and self._asked != self.recipe:
            self.reset()
            self._refilter()
