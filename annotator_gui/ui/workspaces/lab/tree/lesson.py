"""The tree, step by step: which figure and which caption go with each step."""

from dataclasses import replace
from typing import Any

import numpy as np
from PySide6.QtCore import QObject

from annotator_gui.jobs.tasks import tree
from annotator_gui.jobs.tasks.lab import Explained, Question
from annotator_gui.taggers.hyperplane_tree.settings import TREE_SETTINGS
from annotator_gui.ui.state.app_state import AppState
from annotator_gui.ui.why.tree.top_tags import TopTags
from annotator_gui.ui.why.tree.view import TreeView
from annotator_gui.ui.widgets.basics import across, button, framed, label
from annotator_gui.ui.workspaces.lab.lesson import Caption, Lesson, LessonStep
from annotator_gui.ui.workspaces.lab.tree import captions
from annotator_gui.ui.workspaces.lab.tree.dendrogram import DendrogramFigure
from annotator_gui.ui.workspaces.lab.tree.hyperplane import HyperplaneFigure
from annotator_gui.ui.workspaces.lab.tree.meaning import MeaningFigure
from annotator_gui.ui.workspaces.lab.tree.neighbourhood import NeighbourhoodFigure
from annotator_gui.ui.workspaces.lab.tree.outcome import OutcomeFigure
from annotator_gui.ui.workspaces.lab.tree.regions import RegionsFigure

SHAPING = ("neighbours", "rank", "linkage")  # settings that change which nodes there are
SLIDERS = (*SHAPING, "entropy", "C", "descent")
MOST_NEIGHBOURS = 100  # that the figures have room for
CHIP_SCALE = 1.2


class TreeLesson(Lesson):
    title = "The tree, step by step"
    method = tree.METHOD
    sliders = tuple(
        replace(setting, high=MOST_NEIGHBOURS) if setting.name == "neighbours" else setting
        for setting in TREE_SETTINGS
        if setting.name in SLIDERS
    )
    task = staticmethod(tree.grow)
    gain = staticmethod(tree.gain)

    def __init__(self, state: AppState, parent: QObject) -> None:
        super().__init__(state, parent)
        self.explained: Explained
        self.forced: dict[int, int] = {}
        self._forced_in: object = None  # what shaped the tree that `forced` speaks of
        self.regions = RegionsFigure(state, "The image's regions")
        self.neighbourhood = NeighbourhoodFigure(state, "The neighbourhood")
        self.meaning = MeaningFigure(state, "The tag matrix and its SVD")
        self.dendrogram = DendrogramFigure(state, "The dendrogram")
        self.hyperplane = HyperplaneFigure(state, "A node's hyperplane")
        self.descent = TreeView(state, self.force)
        self.outcome = OutcomeFigure(state, "The top 5 before and after")
        self.top_tags = (TopTags(CHIP_SCALE), TopTags(CHIP_SCALE))
        self.up = button("↑ Up", self.hyperplane.go_up, tip="The node above")
        self.down = button("↓ Down", self._go_down, tip="The next node on the image's path")
        self.other_branch = button("Force the other branch", self._force_other)
        self.release = button("Let the SVMs decide", self._release)
        at_node = across(
            label("Top 5", "muted"), self.top_tags[0], self.up, self.down, self.other_branch
        )
        open_all, fit = button("Open all", self.descent.open_all), button("Fit", self.descent.fit)
        in_tree = across(label("Top 5", "muted"), self.top_tags[1], open_all, fit, self.release)
        self.steps = [
            LessonStep("Regions", self.regions),
            LessonStep("Neighbours", self.neighbourhood),
            LessonStep("Meaning", self.meaning),
            LessonStep("Hierarchy", self.dendrogram, seconds=6),
            LessonStep("Hyperplanes", self.hyperplane, controls=framed(at_node)),
            LessonStep("Descent", self.descent, controls=framed(in_tree)),
            LessonStep("Tags", self.outcome),
        ]
        self.regions.chosen.connect(self.changed)
        self.hyperplane.chosen.connect(self._at_node)
        state.document.opened.connect(self.descent.clear)
        state.document.opened.connect(self._release)
        state.document.labels_changed.connect(self._release)

    def arguments(self, question: Question) -> tuple[Any, ...]:
        shape = (question.recipe, question.image, *map(question.settings.get, SHAPING))
        if shape != self._forced_in:
            self.forced, self._forced_in = {}, shape
        return (dict(self.forced),)

    def show(self, result: Explained) -> None:
        self.explained = result
        self.descent.show_tree(result.explanation, result.tags, result.image)
        for figure in (
            self.regions,
            self.neighbourhood,
            self.meaning,
            self.dendrogram,
            self.hyperplane,
            self.outcome,
        ):
            figure.show_tree(result)
        for chips in self.top_tags:
            chips.show_tags(result)
        self.release.setEnabled(bool(self.forced))
        self._at_node()

    def caption(self, step: int) -> Caption:
        shown, plane = self.explained, self.hyperplane
        return (
            lambda: captions.regions(shown, self.regions.region),
            lambda: captions.neighbourhood(shown),
            lambda: captions.meaning(shown),
            lambda: captions.hierarchy(shown, self.dendrogram.latest),
            lambda: captions.hyperplane(shown, plane.node, len(plane.trail) - 1),
            lambda: captions.descent(shown),
            lambda: captions.outcome(shown),
        )[step]()

    def set_type_scale(self, scale: float) -> None:
        for chips in self.top_tags:
            chips.set_scale(CHIP_SCALE * scale)

    def force(self, node: int, side: int) -> None:
        """Send the image down a branch or, if it is already forced to, let it go."""
        if self.forced.pop(node, None) != side:
            self.forced[node] = side
        self.asked.emit()

    def _force_other(self) -> None:
        index = self.hyperplane.trail[-1]
        self.force(index, self.forced.get(index, int(np.argmin(self.hyperplane.node.branches))))

    def _release(self) -> None:
        self.forced = {}
        self.asked.emit()

    def _go_down(self) -> None:
        self.hyperplane.go_down(self.hyperplane.next_child())

    def _at_node(self) -> None:
        node = self.hyperplane.node
        self.up.setEnabled(len(self.hyperplane.trail) > 1)
        self.down.setEnabled(self.hyperplane.next_child() is not None)
        self.other_branch.setEnabled(node.hyperplane is not None)
        self.other_branch.setText("Let the SVM decide" if node.forced else "Force the other branch")
        self.changed.emit()
