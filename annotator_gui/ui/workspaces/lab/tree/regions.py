"""Step 1: the image cut into regions, beside the training image likeliest to generate it."""

from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt, Signal
from PySide6.QtGui import QPainter

from annotator_gui.features.region_grid import COLOUR_MOMENTS, ORIENTATIONS, WAVELENGTHS, grid_of
from annotator_gui.jobs.tasks.lab import Explained
from annotator_gui.taggers.hyperplane_tree.explanation import RegionMatch
from annotator_gui.ui.theme import colours, tint
from annotator_gui.ui.widgets.canvas import CENTRE, RIGHT, around, box, pen, write
from annotator_gui.ui.widgets.painting import draw_picture
from annotator_gui.ui.workspaces.lab.layout import columns, headed
from annotator_gui.ui.workspaces.lab.tree.figure import TreeFigure, spread

CHANNELS = "RGBLab"
MOMENTS = ("mean", "deviation", "skew")
NUMBERS_SHOWN = 320  # of a whole-image vector


class RegionsFigure(TreeFigure):
    chosen = Signal()
    region = 0

    def show_tree(self, explained: Explained) -> None:
        super().show_tree(explained)
        if match := self.tree.regions:  # start on the region with the most texture to show
            self.region = int(match.features[:, COLOUR_MOMENTS:].sum(axis=1).argmax())

    def draw_tree(self, painter: QPainter, area: QRectF) -> None:
        own, middle, other = columns(area, 1.25, 1, 1.25)
        other = headed(painter, other, f"The likeliest J: {self.names([0], 2)}")
        neighbour = int(self.tree.after.ids[0])
        if not (match := self.tree.regions):
            for part, image in (
                (headed(painter, own, "The image I"), self.explained.image),
                (other, neighbour),
            ):
                draw_picture(painter, part, self.pixmap(image, part))
            self._draw_vector(painter, middle)
            return
        own = headed(painter, own, f"The image I, as {len(match.features)} regions")
        cells = self._draw_cells(painter, own, self.explained.image, self.region)
        for region, cell in enumerate(cells):
            tip = f"Region {region + 1}: log density {match.log_densities[region]:.1f} under J"
            self.spot(cell, tip, partial(self._choose, region))
        self._draw_cells(painter, other, neighbour, int(match.partners[self.region]))
        self.spot(
            other,
            "Its region most like the chosen one is marked",
            partial(self.show_images, np.array([0])),
        )
        middle.setHeight(min(middle.height(), 400))
        self._draw_numbers(painter, middle, match)

    def _draw_cells(
        self, painter: QPainter, area: QRectF, image: int | Path, marked: int
    ) -> list[QRectF]:
        pixmap = self.pixmap(image, area)
        if pixmap is None or pixmap.isNull():
            return []
        rows, across = grid_of(pixmap.width(), pixmap.height())
        size = QSizeF(pixmap.size()).scaled(area.size(), Qt.AspectRatioMode.KeepAspectRatio)
        whole = QRectF(QPointF(area.center().x() - size.width() / 2, area.top()), size)
        cells = []
        for row, column in np.ndindex(rows, across):
            cell = _part(whole, row, column, rows, across).adjusted(1.5, 1.5, -1.5, -1.5)
            painter.drawPixmap(
                cell, pixmap, _part(QRectF(pixmap.rect()), row, column, rows, across)
            )
            cells.append(cell)
        if (side := min(area.bottom() - whole.bottom() - 20, whole.height())) > 1.3 * cells[
            0
        ].height():
            closer = around(whole.center().x(), whole.bottom() + 18 + side / 2, side, side)
            source = _part(QRectF(pixmap.rect()), *divmod(marked, across), rows, across)
            painter.drawPixmap(closer, pixmap, source)
            box(painter, closer, None, colours().accent, 4, 2)
        box(painter, cells[marked], None, colours().panel, 8, 2)
        box(painter, cells[marked], None, colours().accent, 4, 2)
        return cells

    def _draw_numbers(self, painter: QPainter, area: QRectF, match: RegionMatch) -> None:
        """The chosen region's numbers, each group to the scale of this image's regions."""
        palette = colours()
        area = headed(painter, area, f"Region {self.region + 1}: 18 colour moments", palette.accent)
        pitch = (area.width() - 72) / len(CHANNELS)
        moments = match.features[:, :COLOUR_MOMENTS].reshape(-1, len(MOMENTS), len(CHANNELS))
        heights = moments[self.region] / np.abs(moments).max(axis=(0, 2)).clip(1e-6)[:, None]
        for row, name in enumerate(MOMENTS):
            top = area.top() + 46 * row
            base, reach = (top + 20, 20) if name == "skew" else (top + 40, 38)
            write(painter, QRectF(area.left(), top, 66, 40), name, 13, palette.muted, RIGHT)
            painter.setPen(pen(palette.line))
            painter.drawLine(QPointF(area.left() + 72, base), QPointF(area.right(), base))
            for place, height in enumerate(heights[row]):
                bar = QRectF(area.left() + 76 + place * pitch, base, pitch - 8, -reach * height)
                fill = (palette.wrong, palette.correct, palette.accent, *[palette.muted] * 3)[place]
                box(painter, bar.normalized(), fill, radius=2)
        for place, channel in enumerate(CHANNELS):
            line = QRectF(area.left() + 72 + place * pitch, area.top() + 134, pitch, 18)
            write(painter, line, channel, 13, palette.muted, CENTRE)
        below = headed(
            painter, area.adjusted(0, 170, 0, 0), "and 12 texture energies", palette.accent
        )
        energies = np.exp(match.features[:, COLOUR_MOMENTS:])
        self._draw_textures(painter, below, energies[self.region] / energies.max())

    def _draw_textures(self, painter: QPainter, area: QRectF, strengths: np.ndarray) -> None:
        """Each Gabor filter as the stripes that it answers to, darker for more energy."""
        grid = area.adjusted(72, 0, 0, 0)
        for (scale, turn), strength in np.ndenumerate(strengths.reshape(-1, ORIENTATIONS)):
            cell = _part(grid, scale, turn, len(WAVELENGTHS), ORIENTATIONS)
            name = QRectF(area.left(), cell.top(), 66, cell.height())
            if turn == 0:
                write(
                    painter, name, ("fine", "medium", "coarse")[scale], 13, colours().muted, RIGHT
                )
            radius, gap = min(cell.width(), cell.height()) / 2 - 4, 4.0 + 3.5 * scale
            painter.save()
            painter.translate(cell.center())
            painter.rotate(turn * 180 / ORIENTATIONS)
            painter.setPen(pen(tint(colours().text, 0.06 + 0.94 * strength), gap / 2))
            for x in np.arange(-(radius // gap), radius // gap + 1) * gap:
                half = np.sqrt(max(radius**2 - x**2, 0)) - gap / 4
                painter.drawLine(QPointF(x, -half), QPointF(x, half))
            painter.restore()

    def _draw_vector(self, painter: QPainter, area: QRectF) -> None:
        vector = self.tree.vector.astype(float)
        shown = vector[:NUMBERS_SHOWN]
        area = headed(painter, area, f"{len(shown)} of its {len(vector):,} numbers")
        shades = spread(np.clip(shown, *np.percentile(shown, [2, 98])), 0.04, 1)
        for place, shade in enumerate(shades):
            cell = _part(area, *divmod(place, 16), NUMBERS_SHOWN // 16, 16)
            box(
                painter,
                cell.adjusted(1, 1, -1, -1),
                tint(colours().accent, shade),
                radius=2,
            )

    def _choose(self, region: int) -> None:
        self.region = region
        self.update()
        self.chosen.emit()


def _part(whole: QRectF, row: int, column: int, rows: int, across: int) -> QRectF:
    width, height = whole.width() / across, whole.height() / rows
    return QRectF(whole.left() + column * width, whole.top() + row * height, width, height)
