"""What the lesson's figures have in common."""

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QImage, QPainter

from annotator_gui.jobs.tasks.two_level import Walkthrough
from annotator_gui.taggers.two_level.explanation import ClusterSearch
from annotator_gui.ui.state.app_state import AppState
from annotator_gui.ui.theme import colours
from annotator_gui.ui.why.clusters.figure import ClusterFigure
from annotator_gui.ui.widgets.canvas import CENTRE, write


class StepFigure(ClusterFigure):
    PART = ""  # the slow part of a `Walkthrough` that it draws, if any

    def __init__(self, state: AppState, name: str) -> None:
        super().__init__(state, name)
        self.shown: Walkthrough | None = None
        state.document.opened.connect(self.show_result)

    def show_result(self, shown: Walkthrough | None = None) -> None:
        self.shown = shown
        self.update()

    def draw(self, painter: QPainter, area: QRectF) -> None:
        if self.shown and self.PART and getattr(self.shown, self.PART) is None:
            write(painter, area, "Measuring…", 16, colours().muted, CENTRE)
        elif self.shown:
            self.draw_step(painter, area.adjusted(4, 4, -4, -4), self.shown)

    def draw_step(self, painter: QPainter, area: QRectF, shown: Walkthrough) -> None:
        raise NotImplementedError


def search_of(shown: Walkthrough) -> ClusterSearch:
    return shown.explained.explanation.searches[shown.search]


def image_of(pixels: np.ndarray) -> QImage:
    """From RGB bytes (height, width, 3)."""
    height, width = pixels.shape[:2]
    return QImage(pixels.tobytes(), width, height, 3 * width, QImage.Format.Format_RGB888).copy()
