"""The plots of the Tags page: all tags' F1, and one tag's curve and histograms."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QSignalBlocker, Signal
from PySide6.QtWidgets import QWidget

from annotator_gui.analysis.evaluation import Evaluation
from annotator_gui.analysis.report.charts import f1_by_frequency
from annotator_gui.dataset.labels import NO, YES
from annotator_gui.metrics.ranking import Curve
from annotator_gui.ui.state.app_state import AppState
from annotator_gui.ui.theme import colours, font, tint
from annotator_gui.ui.widgets.basics import across
from annotator_gui.ui.widgets.plot import HALVES, Plot
from annotator_gui.ui.workspaces.errors.gallery import browse

BINS = 20
CURVE_POINTS = 400
WORDS = {YES: "yes", NO: "no"}


class FrequencyChart(Plot):
    def __init__(self, open_tag: Callable[[str], None]) -> None:
        name = "Each tag's F1 against how many images have it"
        super().__init__(name, "Images with the tag", "F1", self._tip)
        self._open_tag = open_tag
        self._places: dict[str, tuple[float, float]] = {}
        self._tips: dict[str, str] = {}
        self._marked: str | None = None
        self._dots, self._mark = pg.ScatterPlotItem(size=7, pen=None), pg.ScatterPlotItem(size=11)
        self._name = pg.TextItem()
        self._name.setFont(font(0.86, bold=True))
        for item in (self._dots, self._mark, self._name):
            self.addItem(item)
        self.getAxis("left").setTicks(HALVES)
        self.setRange(xRange=(-0.03, 1.07), yRange=(-0.02, 1.05), padding=0)
        self.picked.connect(self._open)

    def show_tags(self, evaluation: Evaluation) -> None:
        chart, tags = f1_by_frequency(evaluation), evaluation.tags
        self._places = {tags[column]: (x, f1) for x, f1, column in chart.points}
        self._tips = {
            tags[column]: f"{tags[column]}: F1 {f1:.2f}, on {evaluation.frequency[column]:,} images"
            for _, f1, column in chart.points
        }
        self.getAxis("bottom").setTicks([[(place, f"{value:,}") for place, value in chart.ticks]])
        brush = pg.mkBrush(tint(colours().accent, 0.5))
        self._dots.setData(pos=list(self._places.values()), data=list(self._places), brush=brush)
        self.mark(self._marked)

    def mark(self, tag: str | None) -> None:
        self._marked, place = tag, self._places.get(tag or "")
        self._mark.setData(pos=[place] if place else [], brush=colours().wrong, pen=colours().panel)
        self._name.setText(str(tag)[:30] if place else "", colours().text)
        if place:
            self._name.setPos(*place)
            self._name.setAnchor((place[0], 1.1))  # slides, to stay within the plot

    def _tag_at(self, point: QPointF) -> str:
        return next((dot.data() for dot in self._dots.pointsAt(point)), "")

    def _tip(self, point: QPointF) -> str:
        return self._tips.get(self._tag_at(point), "")

    def _open(self, point: QPointF) -> None:
        if tag := self._tag_at(point):
            self._open_tag(tag)


@dataclass(frozen=True)
class TagEvidence:
    """One tag on the scored images."""

    tag: str
    rows: np.ndarray
    answers: np.ndarray
    scores: np.ndarray
    curve: Curve

    @property
    def bins(self) -> np.ndarray:
        return np.minimum((self.scores * BINS).astype(int), BINS - 1)


class TagCharts(QWidget):
    """The threshold can be dragged on either plot."""

    dragged = Signal(float)
    _data: TagEvidence

    def __init__(self, state: AppState) -> None:
        super().__init__()
        self._state = state
        self.setAccessibleName("The tag's precision-recall curve and score histograms")
        hint = "Click on the curve, or drag the ring, to try another threshold"
        self.curve = Plot("Precision against recall", "Recall", "Precision", lambda _: hint)
        self.scores = Plot("Histograms of the scores", "Score", "Images (log)", self._tip)
        self._line, self._ring = self.curve.plot(), pg.TargetItem(size=12, symbol="o")
        self._bars = pg.BarGraphItem(x=[], height=[], width=0.88 / BINS, pen=pg.mkPen(None))
        self.threshold = pg.InfiniteLine(0.5, movable=True, bounds=(0, 1))
        self.threshold.addMarker("o", 0.95, 11)
        self.curve.addItem(self._ring)
        for item in (self._bars, self.threshold):
            self.scores.addItem(item)
        for plot, low, ticks in (
            (self.curve, 0, HALVES),
            (self.scores, -1, [[(0.5, "yes"), (-0.5, "no")]]),
        ):
            plot.setRange(xRange=(0, 1), yRange=(low, 1), padding=0.05)
            plot.getAxis("left").setTicks(ticks)
            plot.getAxis("bottom").setTicks(HALVES)
        self.setLayout(across(self.curve, self.scores))
        self.setMinimumHeight(140)
        self.curve.picked.connect(self._follow_curve)
        self._ring.sigPositionChanged.connect(lambda ring: self._follow_curve(ring.pos()))
        self.threshold.sigDragged.connect(lambda line: self.dragged.emit(line.value()))
        self.scores.picked.connect(self._browse_bar)

    def show_tag(self, data: TagEvidence, threshold: float, point: tuple[float, float]) -> None:
        """`point` is the recall and precision as they stand."""
        self._data, curve, palette = data, data.curve, colours()
        # Between two examples the curve only falls straight down, so its corners are enough.
        rises = np.flatnonzero(np.diff(curve.recall, prepend=0))
        rises = rises[:: len(rises) // CURVE_POINTS + 1]
        corners = np.unique(np.r_[rises, rises - 1, len(curve.recall) - 1])
        corners = corners[corners >= 0]
        self._line.setData(curve.recall[corners], curve.precision[corners])
        width = 1.7 * self.devicePixelRatio()  # its pens count the screen's own pixels
        self._line.setPen(palette.accent, width=width)
        for handle in (self._ring, self.threshold):
            handle.setPen(pg.mkPen(palette.text, width=width))
            handle.setHoverPen(pg.mkPen(palette.accent, width=1.5 * width))
        for paint in (self._ring.setBrush, self._ring.setHoverBrush):
            paint(pg.mkBrush(palette.panel))
        with QSignalBlocker(self._ring):
            self._ring.setPos(*point)
        self.threshold.setValue(threshold)

        # On a logarithmic scale, or the many plain noes would flatten every other bar.
        counts = np.log1p(
            [np.bincount(data.bins[data.answers == a], minlength=BINS) for a in WORDS]
        )
        heights = counts / (counts.max(axis=1, keepdims=True) + 1e-9) * [[1], [-1]]
        middles = (np.arange(BINS) + 0.5) / BINS
        sides = (palette.missed, palette.correct), (palette.muted, palette.wrong)
        brushes = [tint(side[int(x >= threshold)], 0.7) for side in sides for x in middles]
        self._bars.setOpts(x=np.tile(middles, 2), height=heights.ravel(), brushes=brushes)

    def _follow_curve(self, point: QPointF) -> None:
        if len((curve := self._data.curve).thresholds):
            nearest = np.hypot(curve.recall - point.x(), curve.precision - point.y()).argmin()
            self.dragged.emit(float(curve.thresholds[nearest]))

    def _bar_at(self, point: QPointF) -> tuple[np.ndarray, str]:
        """Its rows, and a title for them."""
        data, answer = self._data, YES if point.y() > 0 else NO
        place = int(np.clip(point.x() * BINS, 0, BINS - 1))
        title = f"{data.tag}: {WORDS[answer]}, {place / BINS:.2f} to {(place + 1) / BINS:.2f}"
        return data.rows[(data.answers == answer) & (data.bins == place)], title

    def _tip(self, point: QPointF) -> str:
        rows, title = self._bar_at(point)
        return f"{title}: {len(rows):,} images\nDrag the line to try another threshold."

    def _browse_bar(self, point: QPointF) -> None:
        browse(self._state, *self._bar_at(point))
