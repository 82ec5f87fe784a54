"""The steps that tag one image: its route, its neighbours' weights, and the fusion."""

import math

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QPainter

from annotator_gui.jobs.tasks.two_level import Walkthrough
from annotator_gui.taggers.two_level.explanation import Cluster
from annotator_gui.ui.theme import colours, tint
from annotator_gui.ui.why.clusters.figure import (
    cells,
    cluster_tip,
    hue,
    link,
    marked,
    write_main_tags,
)
from annotator_gui.ui.widgets.canvas import RIGHT, around, box, pen, write
from annotator_gui.ui.workspaces.lab.layout import columns, headed
from annotator_gui.ui.workspaces.lab.two_level.chart import LineChart
from annotator_gui.ui.workspaces.lab.two_level.figure import StepFigure, search_of

TALLEST_ROW = 56
MOST_LEAVES = 12
MOST_PICTURES = 28
FUSED_TAGS = 9


class RouteStepFigure(StepFigure):
    def draw_step(self, painter: QPainter, area: QRectF, shown: Walkthrough) -> None:
        search, palette = search_of(shown), colours()
        hierarchy = search.hierarchy
        start, first, second = columns(area, 1.1, 3, 3, gap=54)
        photo = around(start.center().x(), start.center().y() + 13, start.width(), start.width())
        self.picture(painter, photo, shown.explained.image, 8)
        inside = hierarchy.leaves_of(search.visual)
        leaves = [*inside, *(leaf for leaf in search.searched if leaf not in inside)]
        leaves = sorted(leaves[:MOST_LEAVES])  # so that no links cross
        tops = _rows(
            headed(painter, first, "Distance to each visual centre"), len(hierarchy.visual)
        )
        ends = _rows(headed(painter, second, "Distance to each semantic cluster"), len(leaves))

        def join(origin: QRectF, target: QRectF, taken: bool, searched: bool = False) -> None:
            colour = palette.accent if taken or searched else palette.line
            leaving = QPointF(origin.right(), origin.center().y())
            link(
                painter,
                leaving,
                QPointF(target.x(), target.center().y()),
                colour,
                1.2 + 2.5 * taken,
            )

        for number, (cluster, row) in enumerate(zip(hierarchy.visual, tops, strict=True)):
            taken = number == search.visual
            join(photo, row, taken)
            self._draw_row(painter, row, cluster, search.to_visual[number], number, taken)
        for leaf, row in zip(leaves, ends, strict=True):
            parent, searched = int(hierarchy.parents[leaf]), leaf in search.searched
            join(tops[parent], row, leaf == search.leaf, searched)
            cluster = hierarchy.leaves[leaf]
            self._draw_row(painter, row, cluster, search.to_leaves[leaf], parent, searched)

    def _draw_row(
        self,
        painter: QPainter,
        row: QRectF,
        cluster: Cluster,
        distance: float,
        visual: int,
        lit: bool,
    ) -> None:
        palette, tags = colours(), self.shown.explained.tags if self.shown else []
        box(painter, row, tint(hue(visual), 0.14), palette.accent if lit else None, 2)
        side = row.height() - 6
        self.picture(
            painter, QRectF(row.x() + 3, row.y() + 3, 1.3 * side, side), cluster.members[0]
        )
        words = row.adjusted(1.3 * side + 10, 0, -8, 0)
        write(painter, words, cluster.name, 13, bold=True)
        write_main_tags(painter, words.adjusted(38, 0, -46, 0), cluster, tags, 13)
        number = f"{distance:.3f}" if math.isfinite(distance) else "–"
        write(painter, words, number, 13, palette.accent if lit else palette.muted, RIGHT, lit)
        self.spot(row, cluster_tip(cluster, tags), self.show_members(cluster))


def _rows(area: QRectF, count: int) -> list[QRectF]:
    height = min(area.height(), count * TALLEST_ROW)
    return cells(around(area.center().x(), area.center().y(), area.width(), height), 1, count, 4)


class WeightsFigure(StepFigure):
    def draw_step(self, painter: QPainter, area: QRectF, shown: Walkthrough) -> None:
        search = search_of(shown)
        if not (count := len(search.neighbours)):
            return
        pictures, curve = columns(area, 2, 1)
        drawn = min(count, MOST_PICTURES)
        across = max(math.ceil(math.sqrt(1.5 * drawn)), 3)
        pictures = headed(
            painter, pictures, f"The nearest {drawn} of {search.candidates:,} searched"
        )
        places = cells(pictures, across, max(math.ceil(drawn / across), 2), 7)
        for place, cell in enumerate(places[:drawn]):
            self.neighbour(painter, cell, search, place)
        curve = headed(painter, curve, "Weight")
        chart = LineChart(painter, curve, "neighbours, nearest first", count, np.array([0, 1]))
        chart.line(search.weights, colours().accent)


class FusionFigure(StepFigure):
    def draw_step(self, painter: QPainter, area: QRectF, shown: Walkthrough) -> None:
        explained, palette = shown.explained, colours()
        route = explained.explanation
        ranked = np.argsort(-route.scores, kind="stable")[:FUSED_TAGS]
        names, pieces = self._pieces(shown, ranked)
        bars, legend = columns(area, 3, 1)
        bars = headed(painter, bars, "Share of the vote")
        left, best = bars.x() + 150, max(route.scores[ranked[0]], 1e-6)
        scale = (bars.right() - 50 - left) / best
        lines = cells(bars.adjusted(0, 0, 0, -22), 1, FUSED_TAGS, 8)
        for place, (tag, line) in enumerate(zip(ranked, lines, strict=False)):
            text, colour = marked(explained, tag)
            name = QRectF(line.x(), line.y(), 140, line.height())
            top = tag in route.top
            write(painter, name, text, 15, colour if top else palette.muted, RIGHT, top)
            x = left
            for number, share in enumerate(pieces[:, place]):
                piece = QRectF(x, line.y(), share * scale, line.height())
                if share > 0:
                    box(painter, piece, _shade(number, len(names)), palette.panel, radius=2)
                x = piece.right()
            write(painter, line, f"{route.scores[tag]:.0%}", 13, palette.muted, RIGHT)
            self.tag_spot(line, explained, tag)
        cut = left + float(shown.settings["cutoff"]) * best * scale
        painter.setPen(pen(palette.text, 1.2, dashed=True))
        painter.drawLine(QPointF(cut, bars.y() - 3), QPointF(cut, bars.bottom()))
        note = QRectF(cut + 6, bars.bottom() - 18, 320, 18)
        write(painter, note, "cut-off for a variable number of tags", 12, palette.muted)
        entries = cells(legend, 1, max(len(names), 15), 2)
        for number, (source, entry) in enumerate(zip(names, entries, strict=False)):
            swatch = around(entry.x() + 7, entry.center().y(), 14, 14)
            box(painter, swatch, _shade(number, len(names)), radius=3)
            write(painter, entry.adjusted(22, 0, 0, 0), source, 12)

    def _pieces(self, shown: Walkthrough, ranked: np.ndarray) -> tuple[list[str], np.ndarray]:
        """Whose votes (sources, tags) make up the scores: descriptors, or else the clusters."""
        searches = shown.explained.explanation.searches
        if len(searches) > 1:
            pieces = [search.weight * search.scores[ranked] for search in searches]
            return [search.descriptor for search in searches], np.array(pieces)
        search = searches[0]
        # The parts of the image's own cluster come first, to keep the colours that they had there.
        own = search.hierarchy.leaves_of(search.visual)
        leaves = [search.hierarchy.leaves[leaf] for leaf in dict.fromkeys(own + search.searched)]
        inside = np.array([np.isin(search.neighbours, leaf.members) for leaf in leaves])
        votes = (inside * search.weights) @ search.votes[:, ranked]
        votes *= search.scores[ranked] / np.maximum(votes.sum(axis=0), 1e-9)
        sources = np.flatnonzero(votes.any(axis=1) | (np.arange(len(leaves)) < len(own)))
        return [f"Neighbours in {leaves[source].name}" for source in sources], votes[sources]


def _shade(number: int, count: int) -> QColor:
    """There are more descriptors than colours, so neighbouring ones share a colour's two tones."""
    if count <= len(colours().series):
        return QColor(hue(number))
    return tint(hue(number // 2), 0.55 if number % 2 else 1)
