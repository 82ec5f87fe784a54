"""The steps that build the model: descriptors, k-means, and the split by meaning."""

import math
from functools import partial

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from annotator_gui.jobs.tasks.two_level import Walkthrough
from annotator_gui.taggers.two_level.explanation import Convergence
from annotator_gui.ui.theme import colours, tint
from annotator_gui.ui.why.clusters.figure import bar, cells, cluster_tip, hue, write_main_tags
from annotator_gui.ui.widgets.canvas import CENTRE, RIGHT, around, box, pen, write
from annotator_gui.ui.workspaces.lab.layout import columns, headed
from annotator_gui.ui.workspaces.lab.two_level.figure import StepFigure, image_of, search_of

SORTED_PICTURES = 9  # of each semantic cluster


class DescriptorsFigure(StepFigure):
    def draw_step(self, painter: QPainter, area: QRectF, shown: Walkthrough) -> None:
        palette, count = colours(), len(shown.descriptors)
        rows = math.ceil(count / 5)
        area.setHeight(min(area.height(), 220 * rows))
        heaviest = max(view.weight for view in shown.descriptors)
        places = cells(area, math.ceil(count / rows), rows, 10)
        for cell, view in zip(places, shown.descriptors, strict=False):
            picture = cell.adjusted(0, 0, 0, -41)
            if view.portrait is None:
                _draw_values(painter, picture, view.values)
            else:
                painter.drawImage(picture, image_of(view.portrait))
            line = QRectF(cell.x(), picture.bottom() + 2, cell.width(), 17)
            write(painter, line, view.name, 12)
            size = f"{len(view.values):,}"
            size = size if view.used == len(view.values) else f"{view.used:,} of {size}"
            write(painter, line.translated(0, 16), size, 12, palette.muted)
            write(painter, line.translated(0, 16), f"{view.weight:.0%}", 12, palette.accent, RIGHT)
            bar(painter, line.adjusted(0, 35, 0, 21), view.weight / heaviest, palette.accent)
            self.spot(cell, f"{view.name}: {size} dimensions, {view.weight:.0%} of the say")


def _draw_values(painter: QPainter, area: QRectF, values: np.ndarray) -> None:
    """The numbers themselves, as the largest of each short run."""
    box(painter, area, colours().raised)
    runs = np.array([run.max() for run in np.array_split(np.abs(values), min(len(values), 64))])
    places = cells(area.adjusted(6, 6, -6, -6), len(runs), gap=0.5)
    for place, size in zip(places, np.sqrt(runs / (runs.max() + 1e-9)), strict=True):
        box(painter, place.adjusted(0, place.height() * (1 - size), 0, 0), hue(0), radius=0)


class KMeansFigure(StepFigure):
    PART = "convergence"

    def round_of(self, run: Convergence) -> int:
        return round(self.phase**1.5 * (len(run.rounds) - 1))  # most happens early

    def draw_step(self, painter: QPainter, area: QRectF, shown: Walkthrough) -> None:
        run, palette = shown.convergence, colours()
        assert run is not None
        now = self.round_of(run)
        plane, legend = columns(area, 5, 3)
        box(painter, plane, None, palette.line)
        low, extent = run.places.min(axis=0), np.ptp(run.places, axis=0) + 1e-9
        room = np.array([plane.width(), plane.height()]) - 32

        def placed(places: np.ndarray) -> list[QPointF]:
            pixels = (np.clip((places - low) / extent, 0, 1) * room + 16).tolist()
            return [plane.topLeft() + QPointF(x, y) for x, y in pixels]

        visual = search_of(shown).hierarchy.visual
        for number in range(len(visual)):
            painter.setPen(pen(tint(hue(number), 0.6), 5.5))
            painter.drawPoints(placed(run.places[run.rounds[now] == number]))
        lines = cells(legend, 1, max(len(visual), 6), 4)
        for number, (cluster, line) in enumerate(zip(visual, lines, strict=False)):
            trail = placed(run.centres[: now + 1, number])
            painter.setPen(pen(palette.text, 1.2))
            painter.drawPolyline(trail)
            self._badge(painter, trail[-1], number)
            self._badge(painter, QPointF(line.x() + 12, line.center().y()), number)
            if now == len(run.rounds) - 1:
                side = min(line.height(), 44)
                strip = around(line.x() + 32 + 1.5 * side, line.center().y(), 3 * side, side)
                for place, row in zip(cells(strip, 3), cluster.members, strict=False):
                    self.picture(painter, place, row)
                words = line.adjusted(40 + 3 * side, 0, 0, 0)
                write_main_tags(painter, words, cluster, shown.explained.tags, 13)
                tip, action = cluster_tip(cluster, shown.explained.tags), self.show_members(cluster)
            else:
                rows = run.ids[run.rounds[now] == number]
                share = around(line.center().x() + 16, line.center().y(), line.width() - 32, 8)
                bar(painter, share, len(rows) / len(run.ids), hue(number))
                tip = f"Cluster {number + 1} after round {now + 1}"
                action = partial(self.state.view.show_rows, rows, tip)
            self.spot(line, tip, action)

    def _badge(self, painter: QPainter, centre: QPointF, number: int) -> None:
        disc = around(centre.x(), centre.y(), 24, 24)
        box(painter, disc, colours().panel, hue(number), 3, radius=12)
        write(painter, disc, str(number + 1), 12, align=CENTRE, bold=True)


class SplitFigure(StepFigure):
    """The visual cluster's pictures start mixed, and move to their semantic clusters."""

    def draw_step(self, painter: QPainter, area: QRectF, shown: Walkthrough) -> None:
        search, tags, palette = search_of(shown), shown.explained.tags, colours()
        hierarchy = search.hierarchy
        whole = hierarchy.visual[search.visual]
        leaves = [hierarchy.leaves[leaf] for leaf in hierarchy.leaves_of(search.visual)]
        heading = f"Cluster {whole.name}: {whole.size:,} images that look alike"
        area = headed(painter, area, heading)
        width = min(area.width(), 330 * len(leaves))
        area = around(area.center().x(), area.center().y(), width, area.height())
        progress = float(np.clip(1.6 * self.phase - 0.5, 0, 1))
        progress *= progress * (3 - 2 * progress)
        homes, rows = [], []
        painter.setOpacity(progress)
        for number, (leaf, card) in enumerate(
            zip(leaves, cells(area, len(leaves), gap=12), strict=True)
        ):
            box(painter, card, tint(hue(number), 0.09), hue(number), radius=8)
            line = QRectF(card.x() + 8, card.y() + 6, card.width() - 16, 20)
            write(painter, line, leaf.name, 16, bold=True)
            write(painter, line, f"{leaf.size:,} images", 13, palette.muted, RIGHT)
            for place, (tag, share) in enumerate(leaf.main_tags):
                entry = line.translated(0, 24 + 21 * place)
                filled = entry.adjusted(0, 1, (share - 1) * entry.width(), -1)
                box(painter, filled, tint(hue(number), 0.3), radius=3)
                write(painter, entry.adjusted(4, 0, -38, 0), tags[tag], 13)
                write(
                    painter, entry.adjusted(0, 0, -4, 0), f"{share:.0%}", 12, palette.muted, RIGHT
                )
            self.spot(card, cluster_tip(leaf, tags), self.show_members(leaf))
            members = leaf.members[:SORTED_PICTURES]
            across = 3 if card.width() > 200 else 2
            places = cells(card.adjusted(8, 120, -8, -8), across, 3 if across == 3 else 4)
            homes += places[: len(members)]
            rows += members[: len(places)].tolist()
        painter.setOpacity(1)
        mixed = np.random.default_rng(0).permutation(len(homes))
        for row, home, start in zip(rows, homes, mixed, strict=True):
            offset = (homes[start].topLeft() - QPointF(0, 55) - home.topLeft()) * (1 - progress)
            self.picture(painter, home.translated(offset), row)
