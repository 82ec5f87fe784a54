"""A pyqtgraph plot in the theme's colours."""

import pyqtgraph as pg

from annotator_gui.ui.theme import colours, font, theme

pg.setConfigOptions(imageAxisOrder="row-major", antialias=True)


class Plot(pg.PlotWidget):
    """Its owner redraws the data on `theme().changed`. Axis titles are HTML: escape any tag."""

    def __init__(self, name: str, x: str = "", y: str = "", zoomable: bool = False) -> None:
        super().__init__(enableMenu=False)
        self.setAccessibleName(name)
        self.setMouseEnabled(zoomable, zoomable)
        self.hideButtons()
        self.getPlotItem().setContentsMargins(4, 8, 12, 4)
        self._titles = {"bottom": x, "left": y}
        self._restyle()
        theme().changed.connect(self._restyle)

    def _restyle(self) -> None:
        self.setBackground(colours().panel)
        for side, title in self._titles.items():
            axis = self.getAxis(side)
            axis.setPen(colours().line)
            axis.setTextPen(colours().muted)
            axis.setTickFont(font(0.86))
            axis.enableAutoSIPrefix(False)
            if title:
                axis.setLabel(title, color=colours().muted)
