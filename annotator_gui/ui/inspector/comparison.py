"""An image's true tags beside its predicted top 5."""

from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from annotator_gui.analysis.verdicts import Verdict, verdict_on
from annotator_gui.dataset.labels import YES
from annotator_gui.taggers.predictions import TOP
from annotator_gui.ui.state.document import Document
from annotator_gui.ui.theme import colours, font, tint
from annotator_gui.ui.widgets.painting import SYMBOLS, verdict_colour

LINE = 26


@dataclass(frozen=True)
class Line:
    tag: str
    verdict: Verdict
    remark: str = ""
    bar: float = 0.0


def compare(document: Document, row: int) -> tuple[list[Line], list[Line]]:
    """The true tags, a missed one with the rank that it got, and the top 5 with their scores."""
    labels, predictions = document.labels, document.predictions
    true = np.flatnonzero(labels.states[row] == YES)
    if predictions is None or not predictions.ready[row]:
        return [Line(labels.tags[c], verdict_on(labels, row, c, None)) for c in true], []
    order = np.argsort(-predictions.ranking[row], kind="stable")
    ranks = np.argsort(order) + 1
    truth = [
        Line(
            labels.tags[column],
            verdict_on(labels, row, column, ranks[column] <= TOP),
            f"#{ranks[column]}" * bool(ranks[column] > TOP),
        )
        for column in true[np.argsort(ranks[true])]
    ]
    scores = predictions.probability[row]
    top = [
        Line(labels.tags[c], verdict_on(labels, row, c, True), f"{scores[c]:.2f}", float(scores[c]))
        for c in order[:TOP]
    ]
    return truth, top


class TagColumn(QWidget):
    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.lines: list[Line] = []

    def show_lines(self, lines: list[Line]) -> None:
        self.lines = lines
        self.updateGeometry()
        self.update()

    def minimumSizeHint(self) -> QSize:
        return QSize(100, LINE * max(TOP, len(self.lines)))

    def paintEvent(self, event: QPaintEvent) -> None:
        middle = Qt.AlignmentFlag.AlignVCenter
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setFont(font())
            for index, line in enumerate(self.lines):
                area = QRectF(0, index * LINE, self.width(), LINE - 3)
                colour = verdict_colour(line.verdict)
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(tint(colour, 0.16))
                painter.drawRoundedRect(area.adjusted(0, 0, area.width() * (line.bar - 1), 0), 4, 4)
                painter.setPen(QColor(colour))
                painter.drawText(area.adjusted(5, 0, 0, 0), middle, SYMBOLS[line.verdict])
                painter.setPen(QColor(colours().text))
                tag = painter.fontMetrics().elidedText(
                    line.tag, Qt.TextElideMode.ElideRight, self.width() - 62
                )
                painter.drawText(area.adjusted(22, 0, 0, 0), middle, tag)
                painter.setPen(QColor(colours().muted))
                right = middle | Qt.AlignmentFlag.AlignRight
                painter.drawText(area.adjusted(0, 0, -5, 0), right, line.remark)
