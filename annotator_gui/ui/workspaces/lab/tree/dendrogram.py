"""Step 4: the neighbours joined, closest first, until one tree holds them all."""

import math
from functools import partial

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter, QPolygonF

from annotator_gui.ui.theme import colours, tint
from annotator_gui.ui.why.tree.wording import main_tags
from annotator_gui.ui.widgets.canvas import CENTRE, RIGHT, around, box, listed, pen, write
from annotator_gui.ui.workspaces.lab.tree.figure import TreeFigure

AXIS = 34
PICTURE = (44, 32)
NAMES = 24
MOST_TIERS = 6


class DendrogramFigure(TreeFigure):
    @property
    def latest(self) -> int:
        """The last node made so far. While that is a leaf, nothing has been joined."""
        leaves = len(self.tree.after.ids)
        return leaves - 1 + round(self.phase * (leaves - 1))

    def draw_tree(self, painter: QPainter, area: QRectF) -> None:
        nodes, palette, colour_of = self.tree.nodes, colours(), self.group_colours()
        order = nodes[-1].members.tolist()
        plot = area.adjusted(AXIS + PICTURE[0] / 2, 10, -PICTURE[0] / 2, 0)
        pitch = plot.width() / len(order)
        # Leaves stand closer than a picture is wide, so their pictures take turns in tiers.
        tiers = min(math.ceil((PICTURE[0] + 4) / pitch), MOST_TIERS)
        width = min(tiers * pitch - 5, 1.6 * PICTURE[0])
        height = width * PICTURE[1] / PICTURE[0]
        floor = area.bottom() - NAMES - tiers * (height + 6) - 4
        rise = (floor - plot.top()) / (nodes[-1].height or 1)
        self._draw_axis(painter, QRectF(area.left(), plot.top(), area.width(), floor - plot.top()))

        at = {
            leaf: QPointF(plot.left() + (order.index(leaf) + 0.5) * pitch, floor) for leaf in order
        }
        for place, leaf in enumerate(order):
            middle = floor + 8 + (place % tiers) * (height + 6) + height / 2
            painter.setPen(pen(tint(colour_of[leaf], 0.5)))
            painter.drawLine(at[leaf], QPointF(at[leaf].x(), middle))
        for place, leaf in enumerate(order):
            middle = floor + 8 + (place % tiers) * (height + 6) + height / 2
            self.neighbour(
                painter, around(at[leaf].x(), middle, width, height), leaf, colour_of[leaf]
            )

        for index in range(len(order), self.latest + 1):
            node = nodes[index]
            first, second = (at[child] for child in node.children)
            top = floor - rise * node.height
            at[index] = QPointF((first.x() + second.x()) / 2, top)
            shades = {colour_of[member] for member in node.members}
            newest = index == self.latest and self.phase < 1
            colour = shades.pop() if len(shades) == 1 else palette.muted
            painter.setPen(pen(palette.text if newest else colour, 4 if newest else 2))
            corners = [first, QPointF(first.x(), top), QPointF(second.x(), top), second]
            painter.drawPolyline(QPolygonF(corners))
            tip = f"Joined at {node.height:.2f}: {self.names(node.members)}"
            self.spot(
                around(at[index].x(), top, 14, 14), tip, partial(self.show_images, node.members)
            )

        for group in self.groups():
            members = nodes[group].members
            if group <= self.latest:
                left = at[members[0]].x() - pitch / 2
                band = QRectF(
                    left + 1, area.bottom() - NAMES + 2, len(members) * pitch - 2, NAMES - 2
                )
                names = main_tags(self.tree, members, self.explained.tags)
                box(painter, band, tint(colour_of[members[0]], 0.22), radius=4)
                write(
                    painter,
                    band.adjusted(3, 0, -3, 0),
                    listed(names, band.width() - 6, 13),
                    13,
                    align=CENTRE,
                )
                self.spot(band, self.names(members, 6), partial(self.show_images, members))

    def _draw_axis(self, painter: QPainter, area: QRectF) -> None:
        highest = self.tree.nodes[-1].height
        for share in (0, 0.5, 1) if highest else ():
            y = area.bottom() - share * area.height()
            painter.setPen(pen(tint(colours().line, 0.7)))
            painter.drawLine(QPointF(area.left() + AXIS, y), QPointF(area.right(), y))
            line = QRectF(area.left(), y - 8, AXIS - 6, 16)
            write(painter, line, f"{share * highest:.1f}", 12, colours().muted, RIGHT)
