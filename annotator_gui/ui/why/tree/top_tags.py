"""A method's own top 5, as a line of chips."""

import numpy as np
from PySide6.QtCore import QRectF, QSize
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from annotator_gui.analysis.verdicts import Verdict
from annotator_gui.dataset.labels import NO, YES
from annotator_gui.jobs.tasks.lab import Explained
from annotator_gui.ui.widgets.painting import chip_height, draw_chips


def marked(explained: Explained, columns: np.ndarray) -> list[tuple[str, Verdict]]:
    verdicts = {YES: Verdict.CORRECT, NO: Verdict.WRONG}
    return [
        (explained.tags[column], verdicts.get(explained.answers[column], Verdict.SUGGESTED))
        for column in columns
    ]


class TopTags(QWidget):
    def __init__(self, scale: float = 1.0) -> None:
        super().__init__()
        self.chips: list[tuple[str, Verdict]] = []
        self.setAccessibleName("The tree's top 5")
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.set_scale(scale)

    def set_scale(self, scale: float) -> None:
        self._scale = scale
        self.updateGeometry()

    def show_tags(self, explained: Explained | None) -> None:
        self.chips = marked(explained, explained.explanation.after.top()) if explained else []
        self.setAccessibleDescription(", ".join(tag for tag, _ in self.chips))
        self.update()

    def sizeHint(self) -> QSize:
        return QSize(320, round(chip_height() * self._scale) + 1)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.scale(self._scale, self._scale)
            draw_chips(painter, QRectF(0, 0, self.width() / self._scale, chip_height()), self.chips)
