"""Two levels, step by step: which figure and which caption go with each step."""

from dataclasses import replace
from typing import Any

from PySide6.QtCore import QEvent, QObject
from PySide6.QtWidgets import QComboBox

from annotator_gui.jobs.lanes import Lane
from annotator_gui.jobs.tasks import two_level
from annotator_gui.jobs.tasks.lab import Question
from annotator_gui.taggers.two_level.settings import SETTINGS
from annotator_gui.ui.state.app_state import AppState
from annotator_gui.ui.widgets.basics import STRETCH, across, framed, label
from annotator_gui.ui.workspaces.lab.lesson import Caption, Lesson, LessonStep
from annotator_gui.ui.workspaces.lab.two_level import captions
from annotator_gui.ui.workspaces.lab.two_level.clustering import (
    DescriptorsFigure,
    KMeansFigure,
    SplitFigure,
)
from annotator_gui.ui.workspaces.lab.two_level.figure import StepFigure
from annotator_gui.ui.workspaces.lab.two_level.measures import CurvesFigure, ScoresFigure
from annotator_gui.ui.workspaces.lab.two_level.tagging import (
    FusionFigure,
    RouteStepFigure,
    WeightsFigure,
)

# Each slider's upper end: as many as a figure has room for.
SLIDERS = {"visual_clusters": 12, "semantic_clusters": 6, "k": 100, "search_share": 1, "cutoff": 1}


class TwoLevelLesson(Lesson):
    title = "Two levels, step by step"
    method = two_level.METHOD
    sliders = tuple(
        replace(s, choices=(), high=SLIDERS[s.name]) for s in SETTINGS if s.name in SLIDERS
    )
    lane = Lane.CLUSTERS
    task = staticmethod(two_level.walk_through)
    gain = staticmethod(two_level.gain)

    def __init__(self, state: AppState, parent: QObject) -> None:
        super().__init__(state, parent)
        self.shown: two_level.Walkthrough
        self._wanted = ""
        self.descriptor = QComboBox()
        self.descriptor.setAccessibleName("The descriptor that is followed")
        self.descriptor.activated.connect(self.asked)
        self._choice = framed(across(label("Following", "muted"), self.descriptor, STRETCH))
        following = framed(across(self._choice))
        self.kmeans = KMeansFigure(state, "k-means converging")
        self.steps = [
            LessonStep("Look", DescriptorsFigure(state, "What each descriptor sees")),
            LessonStep("Group", self.kmeans, 6, following),
            LessonStep("Split", SplitFigure(state, "A cluster splitting by meaning"), 4, following),
            LessonStep("Route", RouteStepFigure(state, "The image's route"), controls=following),
            LessonStep(
                "Weigh", WeightsFigure(state, "The neighbours' weights"), controls=following
            ),
            LessonStep("Fuse", FusionFigure(state, "The fused votes")),
            LessonStep("Counts", CurvesFigure(state, "Error and F1 by count"), controls=following),
            LessonStep("Cost", ScoresFigure(state, "F1 before and after clustering")),
        ]
        for step in self.steps:
            step.figure.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """A step's slow part is measured only while that step is on show."""
        if event.type() == QEvent.Type.Show and isinstance(watched, StepFigure):
            self._wanted = watched.PART
            if watched.PART:
                self.asked.emit()
        return False

    def arguments(self, question: Question) -> tuple[Any, ...]:
        several = self.descriptor.count() > 1
        return self.descriptor.currentIndex() if several else None, self._wanted

    def show(self, result: two_level.Walkthrough) -> None:
        self.shown = result
        names = [search.descriptor for search in result.explained.explanation.searches]
        if names != [self.descriptor.itemText(index) for index in range(self.descriptor.count())]:
            self.descriptor.clear()
            self.descriptor.addItems(names)
            self.descriptor.setCurrentIndex(result.search)
            self._choice.setVisible(len(names) > 1)
        for step in self.steps:
            assert isinstance(step.figure, StepFigure)
            step.figure.show_result(result)

    def caption(self, step: int) -> Caption:
        run = self.shown.convergence
        return (
            captions.descriptors,
            lambda shown: captions.kmeans(shown, self.kmeans.round_of(run) if run else 0),
            captions.split,
            captions.route,
            captions.weights,
            captions.fusion,
            captions.counts,
            captions.scores,
        )[step](self.shown)
