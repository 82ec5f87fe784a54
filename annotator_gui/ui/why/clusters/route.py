"""The Why panel's page on the two-level tagger: the selected image's route, left to right."""

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QComboBox

from annotator_gui.jobs.lanes import Lane
from annotator_gui.jobs.tasks import two_level
from annotator_gui.jobs.tasks.lab import Explained, Question
from annotator_gui.taggers.catalog import features_for
from annotator_gui.taggers.two_level.explanation import ClusterSearch
from annotator_gui.ui.state.app_state import AppState
from annotator_gui.ui.theme import colours
from annotator_gui.ui.why.clusters.figure import (
    ClusterFigure,
    bar,
    cells,
    features_title,
    hue,
    marked,
)
from annotator_gui.ui.widgets.answer_view import AnswerView
from annotator_gui.ui.widgets.basics import ElidedLabel, across, down, framed
from annotator_gui.ui.widgets.canvas import CENTRE, RIGHT, write
from annotator_gui.ui.widgets.page import Page
from annotator_gui.ui.widgets.teacher_note import TeacherNote

SHARES = (0.2, 0.2, 0.4, 0.2)  # of the width: visual, semantic, neighbours, tags
ARROW = 22
TALLEST = 640


class RouteFigure(ClusterFigure):
    LEAST_SIZE = (900, 180)
    COUNTED = "training image"

    def __init__(self, state: AppState) -> None:
        super().__init__(state, "The image's route through the clusters")
        self.explained: Explained | None = None
        self.search = 0

    def draw(self, painter: QPainter, area: QRectF) -> None:
        if (explained := self.explained) is None:
            return
        search: ClusterSearch = explained.explanation.searches[self.search]
        hierarchy, others = search.hierarchy, len(search.searched) - 1
        titles = (
            f"Nearest of {len(hierarchy.visual)} by looks",
            "Nearest part" + f", and {others} more" * (others > 0),
            f"{len(search.neighbours)} neighbours, of {search.candidates:,} images searched",
            "This method's top 5",
        )
        left, room = area.x() + 12, area.width() - 24 - 3 * ARROW
        zones: list[QRectF] = []
        for share, title in zip(SHARES, titles, strict=True):
            zone = QRectF(left, 22, share * room, min(area.height(), TALLEST) - 30)
            write(painter, QRectF(left, 0, zone.width() + ARROW, 20), title, 12, colours().muted)
            if zones:
                between = QRectF(left - ARROW, zone.y(), ARROW, zone.height())
                write(painter, between, "›", 22, colours().muted, CENTRE)
            zones.append(zone)
            left = zone.right() + ARROW
        rows = round(zones[0].height() / 70)
        reached = hierarchy.visual[search.visual], hierarchy.leaves[search.leaf]
        for zone, cluster in zip(zones, reached, strict=False):
            action = self.show_members(cluster)
            self.card(painter, zone, cluster, explained.tags, hue(search.visual), action, (2, rows))
        places = cells(zones[2], 5, rows + 1, 5)
        for place, cell in enumerate(places[: len(search.neighbours)]):
            self.neighbour(painter, cell, search, place)
        self._draw_top(painter, zones[3], explained)

    def _draw_top(self, painter: QPainter, area: QRectF, explained: Explained) -> None:
        route = explained.explanation
        area.setHeight(min(area.height(), 190))
        for line, tag in zip(cells(area, 1, 5, 4), route.top, strict=False):
            text, colour = marked(explained, tag)
            words = line.adjusted(0, 0, 0, -7)
            write(painter, words.adjusted(0, 0, -36, 0), text, 13, colour)
            write(painter, words, f"{route.scores[tag]:.0%}", 12, colours().muted, RIGHT)
            bar(painter, line.adjusted(0, line.height() - 6, 0, -2), route.scores[tag], colour)
            self.tag_spot(line, explained, tag)


class RoutePage(Page):
    def __init__(self, state: AppState) -> None:
        super().__init__(state)
        self.figure, self.basis = RouteFigure(state), ElidedLabel(role="caption")
        self.descriptor = QComboBox()
        self.descriptor.setAccessibleName("The descriptor whose route is shown")
        self.descriptor.activated.connect(self._choose)
        heading = across(self.basis, self.descriptor, margins=(12, 4, 12, 0))
        heading.setStretch(0, 1)
        content = framed(down(heading, self.figure, spacing=2))
        self.answer_view = AnswerView(state, content, self.invalidate)
        self.setLayout(down(TeacherNote(self, state.document), self.answer_view, spacing=0))
        self.follow(state.view.current_changed, state.modelling.replaced)
        self.follow(state.document.labels_changed)

    def refresh(self) -> None:
        if (row := self.state.view.current) is not None:
            question = Question(self.state.clustering.recipe, row)
            self.answer_view.ask(
                two_level.route, question, on_result=self._show, lane=Lane.CLUSTERS
            )

    def _show(self, explained: Explained) -> None:
        route, recipe = explained.explanation, self.state.clustering.recipe
        parts = [f"Two-level clustering on: {features_title(features_for(recipe))}"]
        parts.append(f"{route.training_images:,} training images")
        if route.held_out:
            parts.append("this image's own tags are held out")
        if not self.state.clustering.in_use:
            parts.append("not the model in use")
        if self._renumbered(explained):
            parts.append("clustered again since your edits, so its numbers differ from Clusters")
        self.basis.setText(" · ".join(parts))
        chosen = min(self.figure.search, len(route.searches) - 1)
        self.descriptor.clear()
        self.descriptor.addItems([search.descriptor for search in route.searches])
        self.descriptor.setCurrentIndex(chosen)
        self.descriptor.setVisible(len(route.searches) > 1)
        self.figure.explained = explained
        self._choose(chosen)

    def _renumbered(self, explained: Explained) -> bool:
        overview, searches = self.state.clustering.value, explained.explanation.searches
        if not (overview and self.state.clustering.stale and isinstance(explained.image, int)):
            return False
        there = overview.hierarchy.leaves[overview.routes[explained.image]].name
        return all(search.hierarchy.leaves[search.leaf].name != there for search in searches)

    def _choose(self, search: int) -> None:
        self.figure.search = search
        self.figure.update()
