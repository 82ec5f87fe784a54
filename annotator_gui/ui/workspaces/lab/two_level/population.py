"""Evolution as it happens: fitness, the population's bits, and the dimensions kept."""

from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QPainter

from annotator_gui.features.extractor import Layout
from annotator_gui.taggers.two_level.selection import Lineage
from annotator_gui.ui.state.app_state import AppState
from annotator_gui.ui.theme import colours
from annotator_gui.ui.why.clusters.figure import bar, cells, hue
from annotator_gui.ui.widgets.canvas import CENTRE, RIGHT, Canvas, box, write
from annotator_gui.ui.workspaces.lab.layout import columns, headed
from annotator_gui.ui.workspaces.lab.two_level.chart import LineChart
from annotator_gui.ui.workspaces.lab.two_level.figure import image_of

MOST_BITS = 120  # drawn of each chromosome


class PopulationFigure(Canvas):
    def __init__(self, state: AppState, choose: Callable[[int], None]) -> None:
        super().__init__(state, "The evolving population")
        self._choose = choose
        self.blocks: Layout = ()
        self.lineages: dict[str, Lineage] = {}
        self.current = 0
        self.generations = 1

    @property
    def lineage(self) -> Lineage | None:
        return self.lineages.get(self.blocks[self.current].name) if self.blocks else None

    def draw(self, painter: QPainter, area: QRectF) -> None:
        live, kept = columns(area.adjusted(4, 4, -4, -4), 5, 3)
        self._draw_kept(painter, headed(painter, kept, "Dimensions kept"))
        if (lineage := self.lineage) is None:
            box(painter, live, None, colours().line)
            advice = "Choose a descriptor on the right, and press Evolve."
            write(painter, live, advice, 15, colours().muted, CENTRE)
            return
        upper, lower = cells(live, 1, 2, 0)
        self._draw_fitness(painter, upper.adjusted(0, 0, 0, 40), lineage)
        self._draw_bits(painter, lower.adjusted(48, 46, -8, 0), lineage)

    def _draw_fitness(self, painter: QPainter, area: QRectF, lineage: Lineage) -> None:
        best, mean, _ = lineage.history.T
        legend = (("Best fitness", hue(0)), ("Mean", hue(1)), ("All dimensions", colours().muted))
        places = cells(QRectF(area.x() + 48, area.y(), area.width() - 56, 20), 3)
        for place, (name, colour) in zip(places, legend, strict=True):
            write(painter, place, f"━ {name}", 14, colour, CENTRE, bold=True)
        last, values = max(self.generations, len(best)), np.r_[best, mean, lineage.baseline]
        chart = LineChart(painter, area.adjusted(0, 24, 0, 0), "generation", last, values)
        chart.level(lineage.baseline, colours().muted, dashed=True)
        chart.line(mean, hue(1))
        chart.line(best, hue(0))

    def _draw_bits(self, painter: QPainter, area: QRectF, lineage: Lineage) -> None:
        """Where the chromosomes are too long to draw, the bits on which they differ come first."""
        population = lineage.population
        disputed = population.any(axis=0) & ~population.all(axis=0)
        size = population.shape[1]
        order = np.lexsort((np.random.default_rng(0).permutation(size), ~disputed))
        bits = population[:, np.sort(order[:MOST_BITS])]
        title = f"The population, fittest on top: {bits.shape[1]} of {size:,} bits"
        area = headed(painter, area, f"{title}; {disputed.sum():,} still differ")
        shades = np.array([QColor(c).getRgb() for c in (colours().raised, hue(0))], np.uint8)[:, :3]
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, False)
        painter.drawImage(area, image_of(shades[bits.repeat(4, 0).repeat(4, 1).astype(int)]))
        for place, fitness, chromosome in zip(
            cells(area, 1, len(bits), 0), lineage.fitness, population, strict=True
        ):
            self.spot(place, f"Fitness {fitness:.4f} with {chromosome.sum():,} dimensions")

    def _draw_kept(self, painter: QPainter, area: QRectF) -> None:
        palette, lines = colours(), cells(area, 1, max(len(self.blocks), 10), 1)
        for index, (block, line) in enumerate(zip(self.blocks, lines, strict=False)):
            if index == self.current:
                box(painter, line, palette.accent_soft, radius=4)
            words, size = line.adjusted(6, 0, -6, -4), f"{block.size:,}"
            if lineage := self.lineages.get(block.name):
                count = lineage.population[0].sum()
                size = f"{count:,} of {size}"
                bar(
                    painter, line.adjusted(6, line.height() - 5, -6, -2), count / block.size, hue(0)
                )
            write(painter, words.adjusted(0, 0, -96, 0), block.name, 12)
            write(painter, words, size, 12, palette.muted, RIGHT)
            self.spot(line, f"Show {block.name}", partial(self._choose, index))
