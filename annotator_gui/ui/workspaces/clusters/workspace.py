"""The Clusters workspace: what the dataset is made of, by looks and then by tags."""

from PySide6.QtCore import QRectF
from PySide6.QtWidgets import QFrame, QScrollArea, QStackedLayout

from annotator_gui.dataset.formats.wording import counted
from annotator_gui.taggers.two_level.explanation import Overview
from annotator_gui.ui.state.app_state import AppState
from annotator_gui.ui.why.clusters.figure import features_title
from annotator_gui.ui.widgets.basics import ElidedLabel, EmptyState, across, button, down, framed
from annotator_gui.ui.widgets.page import Page
from annotator_gui.ui.workspaces.clusters.board import ClusterBoard


class ClustersWorkspace(Page):
    def __init__(self, state: AppState) -> None:
        super().__init__(state)
        self.setProperty("role", "panel")
        self.board, self.message = ClusterBoard(state), EmptyState()
        self.title, self.basis = ElidedLabel(role="heading"), ElidedLabel(role="muted")
        self.route = ElidedLabel(role="muted")
        self.again = button(
            "Cluster again",
            state.clustering.cluster_again,
            tip="Labels have changed since these clusters were made. Their numbers may change.",
        )
        self._scroller = QScrollArea(widgetResizable=True)
        self._scroller.setFrameShape(QFrame.Shape.NoFrame)
        self._scroller.setWidget(self.board)
        self._scroller.setFocusProxy(self.board)
        self.board.setAutoFillBackground(False)
        self._scroller.viewport().setAutoFillBackground(False)
        heading = across(
            down(self.title, self.basis, spacing=1), self.again, margins=(14, 8, 14, 8)
        )
        heading.setStretch(0, 1)
        footing = across(self.route, margins=(14, 6, 14, 6))
        self._stack = QStackedLayout(self)
        self._stack.addWidget(self.message)
        self._stack.addWidget(
            framed(down(framed(heading, "bar"), self._scroller, footing, spacing=0))
        )
        self.setFocusProxy(self.board)
        self._row: int | None = None
        self.board.revealed.connect(self._scroll_to)
        self.follow(state.clustering.changed, state.view.current_changed)
        state.jobs.activity.connect(self._show_progress)

    def refresh(self) -> None:
        clustering = self.state.clustering
        overview = clustering.overview()
        self._stack.setCurrentIndex(overview is not None)
        if overview is None:
            self.board.show_overview(None)
            if failure := clustering.failure:
                self.message.say("No clusters", failure.message, ("Try again", clustering.reset))
            self._show_progress()
            return
        if self.board.overview is not overview:
            self._row = None
            self.board.show_overview(overview)
            self._describe(overview)
        self.again.setVisible(clustering.stale)
        self._show_route(overview, self.state.view.current)

    def _describe(self, overview: Overview) -> None:
        visual, leaves = len(overview.hierarchy.visual), len(overview.hierarchy.leaves)
        title = f"{counted(visual, 'cluster')} by looks"
        self.title.setText(title + f", split into {leaves} by tags" * (leaves > visual))
        basis = features_title(overview.features)
        if self.state.clustering.in_use:
            basis += f" ({overview.descriptor}), as the model in use has them"
        self.basis.setText(f"Computed on: {basis}. Click a cluster to show its images.")

    def _show_route(self, overview: Overview, row: int | None) -> None:
        self.board.update()
        if row is None or overview.leaves[row] < 0:
            self.route.setText("Select an image in Browse to see its route through the clusters.")
            return
        hierarchy, leaf = overview.hierarchy, overview.routes[row]
        reached, home = hierarchy.leaves[leaf].name, hierarchy.leaves[overview.leaves[row]].name
        visual = hierarchy.parents[leaf] + 1
        text = f"The selected image's looks lead to cluster {visual}, then {reached}."
        self.route.setText(
            text + f" As a training image, it was put in {home}." * (home != reached)
        )
        if row != self._row:
            self._row = row
            self._scroll_to(self.board.cards[leaf])

    def _scroll_to(self, area: QRectF) -> None:
        centre = area.center().toPoint()
        self._scroller.ensureVisible(centre.x(), centre.y(), 0, round(area.height() / 2) + 16)

    def _show_progress(self) -> None:
        if (clustering := self.state.clustering).pending:
            self.message.say("Finding the clusters…", str(clustering.progress or ""))
