"""The map of all images, and the ways to colour it."""

from collections.abc import Iterable, Sequence
from itertools import chain

import numpy as np
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QWidget

from annotator_gui.analysis.evaluation import GRADES, Evaluation
from annotator_gui.dataset.labels import IS_YES, Split
from annotator_gui.ui.theme import colours, theme
from annotator_gui.ui.widgets.basics import STRETCH, Switch, across, button, down
from annotator_gui.ui.workspaces.errors.analysis import ErrorAnalysis
from annotator_gui.ui.workspaces.errors.gallery import browse
from annotator_gui.ui.workspaces.errors.map_view import MapGroup, MapView
from annotator_gui.ui.workspaces.errors.page import AnalysisPage
from annotator_gui.ui.workspaces.errors.scope_bar import choice

COLOURINGS = ("By error", "By cluster", "By tag", "By split")
ERROR, CLUSTER, TAG, SPLIT = range(4)
TOOLS = {
    "Move": "Drag to move the map, and scroll to zoom in on the pictures",
    "Lasso": "Draw round images to select them. Shift and drag does this too.",
}


class MapPage(AnalysisPage):
    def __init__(self, analysis: ErrorAnalysis) -> None:
        super().__init__(analysis)
        state = self.state
        self._places = np.zeros((0, 2))
        self._tags: list[str] = []
        self.view = MapView(state)
        self.colouring = choice("How the map is coloured", COLOURINGS)
        self.tag = choice("The tag to show", ())
        self.tag.setFixedWidth(130)
        self.tag.setMaxVisibleItems(20)
        self.tool = Switch("What dragging does", list(TOOLS), list(TOOLS.values()))
        self.selected = button("", self._browse_selected, "quiet")
        zooms = [
            button("−", lambda: self.view.zoom(1 / 1.8), "quiet", "Zoom out"),
            button("+", lambda: self.view.zoom(1.8), "quiet", "Zoom in"),
            button("Fit", self.view.fit, "quiet", "Show the whole map"),
        ]
        for zoom, name in zip(zooms, ("Zoom out", "Zoom in", "Fit"), strict=True):
            zoom.setAccessibleName(name)
        bar = across(self.colouring, self.tag, STRETCH, self.selected, *zooms, self.tool, spacing=4)
        self.set_content(down(bar, self.view, spacing=4))
        self.tool.chosen.connect(self._use_tool)
        state.view.selection_changed.connect(self._count_selected)
        self.follow(self.colouring.activated, self.tag.activated, analysis.places.changed)
        self.follow(state.clustering.changed, state.view.rows_changed, theme().changed)

    def refresh(self) -> None:
        self.background.forget()
        if (places := self.analysis.ask_for_places()) is None:
            self.say_waiting("Drawing the map…", self.analysis.places)
            return
        if not np.isfinite(places).any():
            self.say("No map", "None of the images can be read.")
            return
        self._places, colouring = places, self.colouring.currentIndex()
        self.tag.setVisible(colouring == TAG)
        predictions = self.state.document.predictions
        whole = predictions and predictions.ready.any() and self.state.modelling.covers_all
        if colouring == ERROR and whole:
            super().refresh()
            return
        self.analysis.evaluated.emit(None)
        by = {CLUSTER: self._by_cluster, TAG: self._by_tag, SPLIT: self._by_split}.get(colouring)
        self._colour(*by() if by else ("not scored", []))

    def present(self, evaluation: Evaluation, result: None) -> None:
        palette, grades = colours(), evaluation.grades
        shades = (palette.wrong, palette.series[1], palette.series[0])
        groups = [MapGroup(GRADES[n], shades[n], evaluation.rows[grades == n]) for n in (2, 1, 0)]
        self._colour("not scored", groups)

    def refuse(self, error: Exception) -> None:
        """With nothing to score there is still a map."""
        self.analysis.evaluated.emit(None)
        self._colour("not scored", [])

    def table(self) -> Iterable[Sequence[object]]:
        names, places = self.state.document.dataset.names, self._places.round(3)
        groups = self.view.groups
        lines = ([names[row], *places[row].tolist(), g.name] for g in groups for row in g.rows)
        return chain([["Image", "x", "y", "Group"]], lines)

    def figure(self) -> QWidget:
        return self.view

    def _colour(self, rest: str, groups: list[MapGroup]) -> None:
        """Only what the filter shows, or the lasso could select images that are hidden."""
        shown = np.bincount(self.state.view.rows, minlength=len(self._places)) > 0
        groups = [MapGroup(g.name, g.colour, g.rows[shown[g.rows]]) for g in groups]
        for group in groups:
            shown[group.rows] = False
        left = np.flatnonzero(shown)
        self.view.show_groups(self._places, [MapGroup(rest, colours().line, left), *groups])
        self._count_selected()
        self.show_content()

    def _by_cluster(self) -> tuple[str, list[MapGroup]]:
        clustering = self.state.clustering
        series = [
            QColor(shade).darker(by).name() for by in (100, 170) for shade in colours().series
        ]
        if (overview := clustering.overview()) is None:
            return "no clusters" if clustering.failure else "clustering…", []
        visual = overview.numbers[:, 0]
        return "in none", [
            MapGroup(f"cluster {n + 1}", series[n % len(series)], np.flatnonzero(visual == n))
            for n in reversed(range(visual.max() + 1))
        ]

    def _by_tag(self) -> tuple[str, list[MapGroup]]:
        labels, tag = self.state.document.labels, self.tag.currentText()
        if not labels.tags:
            return "no tags yet", []
        if self._tags != labels.tags:
            self._tags = list(labels.tags)
            self.tag.clear()
            self.tag.addItems(sorted(labels.tags, key=str.casefold))
            tag = tag if tag in labels.tags else labels.tags[labels.counts().argmax()]
            self.tag.setCurrentText(tag)
        rows = np.flatnonzero(labels.column(labels.vocabulary.column(tag), IS_YES))
        return "the rest", [MapGroup(tag, colours().accent, rows)]

    def _by_split(self) -> tuple[str, list[MapGroup]]:
        splits, series = self.state.document.labels.splits, colours().series
        shades = {Split.TRAIN: series[4], Split.VALIDATION: series[2], Split.TEST: series[5]}
        groups = [
            MapGroup(s.word, shade, np.flatnonzero(splits == s)) for s, shade in shades.items()
        ]
        return "in no split", groups

    def _use_tool(self, tool: int) -> None:
        self.view.lassoing = bool(tool)

    def _count_selected(self) -> None:
        count = np.count_nonzero(self.state.view.selected)
        self.selected.setText(f"Show the {count:,} selected →")
        self.selected.setVisible(bool(count > 1))

    def _browse_selected(self) -> None:
        rows = np.flatnonzero(self.state.view.selected)
        browse(self.state, rows, "Selected on the map")
        self.state.view.select(rows[0], rows)
