"""A pyqtgraph plot in the theme's colours.

pyqtgraph takes a quarter of a second to import, so this module is not loaded at start-up.
"""

from collections.abc import Callable

import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, Qt, Signal
from PySide6.QtGui import QHelpEvent
from PySide6.QtWidgets import QToolTip

from annotator_gui.ui.theme import colours, font, theme
from annotator_gui.ui.widgets.basics import tooltip

pg.setConfigOptions(antialias=True)

HALVES = [[(0, "0"), (0.5, "0.5"), (1, "1")]]


class Plot(pg.PlotWidget):
    """A themed plot.

    Its owner redraws the data on `theme().changed`. Axis titles are HTML: escape any tag.
    """

    picked = Signal(QPointF)  # a click, in the data's units

    def __init__(self, name: str, x: str, y: str, tip_at: Callable[[QPointF], str]) -> None:
        super().__init__(enableMenu=False)
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # the keyboard has the table or box beside it
        self.setMouseEnabled(False, False)
        self.disableAutoRange()
        self.hideButtons()
        self.getPlotItem().setContentsMargins(0, 8, 10, 0)
        self._titles, self._tip_at = {"bottom": x, "left": y}, tip_at
        self.scene().sigMouseClicked.connect(self._pick)
        self._restyle()
        theme().changed.connect(self._restyle)

    def pixel_of(self, x: float, y: float) -> QPointF:
        return QPointF(self.mapFromScene(self.getViewBox().mapViewToScene(QPointF(x, y))))

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent):
            point = self.getViewBox().mapSceneToView(self.mapToScene(event.pos()))
            QToolTip.showText(event.globalPos(), tooltip(self._tip_at(point)), self)
            return True
        return super().viewportEvent(event)

    def _pick(self, click: "pg.GraphicsScene.mouseEvents.MouseClickEvent") -> None:
        if click.button() == Qt.MouseButton.LeftButton:
            self.picked.emit(self.getViewBox().mapSceneToView(click.scenePos()))

    def _restyle(self) -> None:
        self.setBackground(colours().panel)
        for side, title in self._titles.items():
            axis = self.getAxis(side)
            axis.setPen(colours().line)
            axis.setTextPen(colours().muted)
            axis.setTickFont(font(0.86))
            axis.enableAutoSIPrefix(False)
            axis.setLabel(title, color=colours().muted)
            axis.label.setFont(font(0.86))
