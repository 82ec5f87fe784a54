"""One tag's precision-recall curve and score histograms, with a threshold to drag on either."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Signal
from PySide6.QtGui import QMouseEvent, QPainter

from annotator_gui.dataset.labels import NO, YES
from annotator_gui.metrics.ranking import Curve
from annotator_gui.ui.errors.chart import HALVES, SMALL, Axes, Chart
from annotator_gui.ui.errors.gallery import browse
from annotator_gui.ui.state.app_state import AppState
from annotator_gui.ui.theme import colours, tint
from annotator_gui.ui.widgets.canvas import around, box, pen, write

BINS = 20
CURVE_POINTS = 400
GRIP = 7  # pixels either side of the threshold's line


@dataclass(frozen=True)
class TagEvidence:
    """One tag on the scored images."""

    tag: str
    rows: np.ndarray
    answers: np.ndarray
    scores: np.ndarray
    curve: Curve


class TagCharts(Chart):
    dragged = Signal(float)

    def __init__(self, state: AppState) -> None:
        super().__init__(state, "The tag's precision-recall curve and score histograms")
        self.data: TagEvidence | None = None
        self.threshold = 0.5
        self.point = (0.0, 0.0)  # recall and precision as they stand
        self.curve_axes = self.score_axes = Axes(QRectF())
        self._held: Axes | None = None
        self.setMinimumHeight(140)

    def draw(self, painter: QPainter, area: QRectF) -> None:
        if self.data:
            half = area.width() / 2
            self._draw_curve(painter, area.adjusted(0, 0, -half - 4, 0), self.data.curve)
            self._draw_histograms(painter, area.adjusted(half + 4, 0, 0, 0), self.data)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        point = event.position()
        if abs(point.x() - self.score_axes.at(self.threshold, 0).x()) <= GRIP:
            self._held = self.score_axes
        elif self.curve_axes.inner.adjusted(-GRIP, -GRIP, GRIP, GRIP).contains(point):
            self._held = self.curve_axes
            self._drag(point)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._held:
            self._drag(event.position())
        else:
            super().mouseMoveEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if not self._held:
            super().mouseReleaseEvent(event)
        self._held = None

    def _drag(self, point: QPointF) -> None:
        assert self.data
        curve = self.data.curve
        if self._held == self.score_axes:
            self.dragged.emit(min(max(self.score_axes.values(point)[0], 0), 1))
        elif len(curve.thresholds):
            recall, precision = self.curve_axes.values(point)
            nearest = np.hypot(curve.recall - recall, curve.precision - precision).argmin()
            self.dragged.emit(float(curve.thresholds[nearest]))

    def _draw_curve(self, painter: QPainter, area: QRectF, curve: Curve) -> None:
        axes = self.curve_axes = Axes.draw(painter, area, ("Recall", HALVES), ("Precision", HALVES))
        # Between two examples the curve only falls straight down, so its corners are enough.
        rises = np.flatnonzero(np.diff(curve.recall, prepend=0))
        rises = rises[:: len(rises) // CURVE_POINTS + 1]
        corners = np.unique(np.r_[rises, rises - 1, len(curve.recall) - 1])
        points = [axes.at(curve.recall[n], curve.precision[n]) for n in corners[corners >= 0]]
        painter.setPen(pen(colours().accent, 1.8))
        painter.drawPolyline(points)
        self._draw_handle(painter, axes.at(*self.point))
        self.spot(axes.inner, "Drag along the curve to try another threshold")

    def _draw_histograms(self, painter: QPainter, area: QRectF, data: TagEvidence) -> None:
        palette = colours()
        axes = self.score_axes = Axes.draw(painter, area, ("Score", HALVES), ("", ((0.5, ""),)))
        bins = np.minimum((data.scores * BINS).astype(int), BINS - 1)
        for answer, sign in ((YES, 1), (NO, -1)):
            among = data.answers == answer
            counts = np.bincount(bins[among], minlength=BINS)
            # On a logarithmic scale, or the many plain noes would flatten every other bar.
            heights = 0.5 * np.log1p(counts) / np.log1p(counts.max(initial=1))
            for place in np.flatnonzero(counts):
                low, high = place / BINS, (place + 1) / BINS
                given = (low + high) / 2 >= self.threshold
                if answer == YES:
                    colour = palette.correct if given else palette.missed
                else:
                    colour = palette.wrong if given else palette.muted
                bar = QRectF(axes.at(low, 0.5), axes.at(high, 0.5 + sign * heights[place]))
                bar = bar.normalized().adjusted(1, 1, -1, 0)
                box(painter, bar, tint(colour, 0.7), radius=1.5)
                title = f"{data.tag}: {'yes' if answer == YES else 'no'}, {low:.2f} to {high:.2f}"
                action = partial(browse, self.state, data.rows[among & (bins == place)], title)
                self.spot(bar, f"{title}: {counts[place]:,} images", action)
            side = QRectF(area.left(), axes.at(0, 0.5 + sign / 4).y() - 7, 30, 14)
            write(painter, side, "yes" if answer == YES else "no", SMALL, palette.muted)
        yes, no = (np.count_nonzero(data.answers == answer) for answer in (YES, NO))
        heading = f"{yes:,} images have the tag and {no:,} do not (log scale)"
        write(
            painter,
            QRectF(area.left(), area.top(), area.width(), 18),
            heading,
            SMALL,
            palette.muted,
        )
        top, bottom = axes.at(self.threshold, 1), axes.at(self.threshold, 0)
        painter.setPen(pen(palette.text, 1.2, dashed=True))
        painter.drawLine(top, bottom)
        self._draw_handle(painter, top)
        grip = QRectF(top, bottom).adjusted(-GRIP, -GRIP, GRIP, 0)
        self.spot(grip, f"The threshold, {self.threshold:.2f}. Drag it to try another.")

    def _draw_handle(self, painter: QPainter, centre: QPointF) -> None:
        handle = around(centre.x(), centre.y(), 12, 12)
        box(painter, handle, colours().panel, colours().text, 2, radius=6)
