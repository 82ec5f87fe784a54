"""The steps that judge the method: how many clusters, and what clustering costs."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from annotator_gui.jobs.tasks.two_level import Walkthrough
from annotator_gui.ui.theme import colours
from annotator_gui.ui.why.clusters.figure import cells, hue
from annotator_gui.ui.widgets.canvas import RIGHT, box, pen, write
from annotator_gui.ui.workspaces.lab.layout import columns, headed
from annotator_gui.ui.workspaces.lab.two_level.chart import LineChart
from annotator_gui.ui.workspaces.lab.two_level.figure import StepFigure

F1_MARGIN = 0.02  # on a tighter axis, noise would look like a trend
LEVELS = (
    ("visual clusters", "Squared error of looks"),
    ("semantic clusters in each", "Squared error of tags"),
)


class CurvesFigure(StepFigure):
    PART = "curves"

    def draw_step(self, painter: QPainter, area: QRectF, shown: Walkthrough) -> None:
        assert shown.curves is not None
        used = shown.settings["visual_clusters"], shown.settings["semantic_clusters"]
        levels = zip(columns(area, 3, 2), shown.curves, LEVELS, used, strict=True)
        for zone, curve, (counted, error), count in levels:
            upper, lower = cells(zone, 1, 2, 0)
            for part, title, values, colour, axis, margin in (
                (upper.adjusted(0, 0, 0, -14), error, curve.squared_error, hue(0), "", 0),
                (lower.adjusted(0, -4, 0, 0), "Held-out F1", curve.f1, hue(2), counted, F1_MARGIN),
            ):
                span = np.r_[values - margin, values + margin].clip(0)
                chart = LineChart(painter, headed(painter, part, title), axis, len(values), span)
                if int(count) <= len(values):
                    x = chart.at(int(count), 0).x()
                    painter.setPen(pen(colours().accent, 1.5, dashed=True))
                    painter.drawLine(QPointF(x, chart.area.top()), QPointF(x, chart.area.bottom()))
                chart.line(values, colour)
                for number, place in enumerate(cells(chart.area, len(values), gap=0)):
                    self.spot(place, f"{number + 1} {counted}\n{title}: {values[number]:.3f}")


class ScoresFigure(StepFigure):
    PART = "scores"

    def draw_step(self, painter: QPainter, area: QRectF, shown: Walkthrough) -> None:
        assert shown.scores is not None
        kinds = (("Searching all images", colours().muted), ("Through the clusters", hue(0)))
        left = area.x() + 215
        for place, (name, colour) in enumerate(kinds):
            x = left + 190 * place
            box(painter, QRectF(x, area.y() + 3, 12, 12), colour, radius=3)
            write(painter, QRectF(x + 18, area.y(), 170, 18), name, 13)
        values = np.array([(score.unclustered, score.clustered) for score in shown.scores])
        scale = (area.right() - 120 - left) / max(values.max(), 1e-6)
        lines = cells(area.adjusted(0, 26, 0, 0), 1, max(len(values), 8), 5)
        for score, pair, line in zip(shown.scores, values, lines, strict=False):
            fused = score is shown.scores[-1]
            name_area = QRectF(line.x(), line.y(), 205, line.height())
            write(painter, name_area, score.name, 13, align=RIGHT, bold=fused)
            for value, half, (_, colour) in zip(pair, cells(line, 1, 2, 1), kinds, strict=True):
                box(painter, QRectF(left, half.y(), value * scale, half.height()), colour, radius=2)
            change = f"{pair[0]:.3f} → {pair[1]:.3f}"
            write(painter, line, change, 13, None if fused else colours().muted, RIGHT, fused)
            self.spot(line, f"{score.name}: held-out F1 {change}")
