"""Step 5: one node's SVM, in a flat view whose horizontal axis is the SVM's own output."""

from functools import partial

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Signal
from PySide6.QtGui import QPainter

from annotator_gui.jobs.tasks.lab import Explained
from annotator_gui.taggers.hyperplane_tree.explanation import Node
from annotator_gui.ui.theme import colours, tint
from annotator_gui.ui.why.tree.wording import percent, signed
from annotator_gui.ui.widgets.canvas import CENTRE, LEFT, RIGHT, around, box, pen, write
from annotator_gui.ui.workspaces.lab.tree.figure import TreeFigure, spread

HEADER, FOOTER = 34, 44
REACH = 2.0  # of the axis at the least, which leaves room for pictures beyond the margins
IMAGE = (78, 60)


class HyperplaneFigure(TreeFigure):
    chosen = Signal()
    trail: tuple[int, ...] = ()  # from the root to the node on show

    @property
    def node(self) -> Node:
        return self.tree.nodes[self.trail[-1]]

    def show_tree(self, explained: Explained) -> None:
        """Stay at the same node if the new tree still has it."""
        same_image = bool(self.trail) and explained.image == self.explained.image
        members = self.node.members.tolist() if same_image else None
        super().show_tree(explained)
        splits = {at for at in self.tree.reached() if self.tree.nodes[at].hyperplane}
        if not (same_image and splits >= set(self.trail) and self.node.members.tolist() == members):
            self.trail = (self.tree.root,)

    def next_child(self) -> int | None:
        """The next node on the image's way down, if it has a hyperplane to show."""
        if not self.node.hyperplane:
            return None
        on_path = set(self.node.children) & set(self.tree.path())
        child = on_path.pop() if on_path else self.node.children[int(np.argmax(self.node.branches))]
        return child if self.tree.nodes[child].hyperplane else None

    def go_down(self, child: int | None) -> None:
        if child is not None:
            self._follow((*self.trail, child))

    def go_up(self) -> None:
        self._follow(self.trail[:-1] or self.trail)

    def draw_tree(self, painter: QPainter, area: QRectF) -> None:
        node, palette = self.node, colours()
        if node.hyperplane is None or node.view is None:
            advice = (
                "These neighbours are about one thing. Lower the entropy threshold to split them."
            )
            write(painter, area, advice, 16, palette.muted, CENTRE)
            return
        plot = area.adjusted(0, HEADER, 0, -FOOTER)
        outputs = np.append(node.view[:, 0], [-REACH, REACH])
        xs = spread(outputs, plot.left() + IMAGE[0] / 2 + 6, plot.right() - IMAGE[0] / 2 - 6)
        unit, zero = (xs[-1] - xs[-2]) / (2 * REACH), (xs[-1] + xs[-2]) / 2
        ys = spread(
            node.view[:, 1], plot.bottom() - IMAGE[1] / 2 - 4, plot.top() + IMAGE[1] / 2 + 24
        )
        self._draw_ground(painter, plot, zero, unit)
        self._draw_sides(painter, QRectF(area.left(), area.top(), area.width(), HEADER - 6))

        dots = {int(member): QPointF(xs[at], ys[at]) for at, member in enumerate(node.members)}
        rooms = QRectF(plot), QRectF(plot)
        rooms[0].setRight(zero - unit - 14)
        rooms[1].setLeft(zero + unit + 14)
        shades: dict[int, str] = {}
        for child, room, colour in zip(node.children, rooms, palette.series, strict=False):
            members = self.tree.nodes[child].members.tolist()
            shades |= dict.fromkeys(members, colour)
            self.scatter(
                painter, room, {member: dots[member] for member in members}, shades, reach=220
            )
        self._draw_image(painter, QPointF(xs[-3], ys[-1]), zero, node.hyperplane.margin)
        for at, (member, dot) in enumerate(dots.items()):
            supports = node.hyperplane.coefficients[at] != 0
            size, ring = (13, palette.text) if supports else (9, palette.panel)
            fill, ring = (
                (shades[member], ring)
                if node.hyperplane.trained[at]
                else (palette.panel, palette.muted)
            )
            area_of_dot = around(dot.x(), dot.y(), size, size)
            box(painter, area_of_dot, fill, ring, 2 if supports else 1, size / 2)
            self.spot(area_of_dot, f"f = {signed(node.view[at, 0])}: {self.names([member], 12)}")
        legend = QRectF(area.left(), area.bottom() - 18, area.width(), 18)
        hollow = "" if node.hyperplane.trained.all() else "; hollow: left out by sampling"
        write(painter, legend, f"Ringed dots: support vectors{hollow}", 13, palette.muted)
        axes = "Across: the SVM's output f. Up: how else they differ."
        write(painter, legend, axes, 13, palette.muted, RIGHT)

    def _draw_ground(self, painter: QPainter, plot: QRectF, zero: float, unit: float) -> None:
        palette = colours()
        for edge, colour in zip((plot.left(), plot.right()), palette.series, strict=False):
            for start in (zero, zero + np.sign(edge - zero) * unit):  # deeper beyond the margin
                half = QRectF(QPointF(start, plot.top()), QPointF(edge, plot.bottom()))
                painter.fillRect(half.normalized(), tint(colour, 0.08))
        for value, name in ((-1, "margin −1"), (0, "boundary 0"), (1, "margin +1")):
            x = zero + value * unit
            painter.setPen(
                pen(palette.muted if value else palette.text, 1.5 if value else 2.5, bool(value))
            )
            painter.drawLine(QPointF(x, plot.top()), QPointF(x, plot.bottom()))
            write(painter, around(x, plot.bottom() + 12, 100, 18), name, 13, palette.muted, CENTRE)

    def _draw_sides(self, painter: QPainter, area: QRectF) -> None:
        for side, child in enumerate(self.node.children):
            members, half = self.tree.nodes[child].members, area.width() / 2
            part = QRectF(area.left() + side * (half + 4), area.top(), half - 4, area.height())
            box(painter, part, tint(colours().series[side], 0.22))
            chance = self.node.branches[side]
            share = "forced" if self.node.forced and chance else percent(chance)
            write(
                painter,
                part.adjusted(10, 0, -80, 0),
                f"{len(members)} · {self.names(members, 4)}",
                15,
                align=LEFT,
            )
            write(painter, part.adjusted(10, 0, -10, 0), share, 16, align=RIGHT, bold=True)
            if self.tree.nodes[child].hyperplane:
                self.spot(part, "Go down to this node", partial(self.go_down, child))
            else:
                self.spot(
                    part,
                    "The descent stops here. Click to show them.",
                    partial(self.show_images, members),
                )

    def _draw_image(self, painter: QPainter, at: QPointF, zero: float, margin: float) -> None:
        palette, picture = colours(), around(at.x(), at.y(), *IMAGE)
        painter.setPen(pen(palette.text, 2.5))
        painter.drawLine(at, QPointF(zero, at.y()))
        tag = QRectF(
            picture.left() - 3, picture.top() - 21, picture.width() + 6, picture.height() + 24
        )
        box(painter, tag, palette.text, palette.panel, 1.5)
        tag.setHeight(21)
        write(painter, tag, f"f(I) {signed(margin)}", 13, palette.panel, CENTRE, bold=True)
        self.picture(painter, picture, self.explained.image)
        self.spot(picture, "The image that is being tagged")

    def _follow(self, trail: tuple[int, ...]) -> None:
        self.trail = trail
        self.update()
        self.chosen.emit()
