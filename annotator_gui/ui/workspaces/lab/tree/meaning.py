"""Step 3: the image-by-tag matrix, its singular values, and where they put each neighbour."""

from functools import partial

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from annotator_gui.ui.theme import colours, tint
from annotator_gui.ui.widgets.canvas import CENTRE, RIGHT, around, box, write
from annotator_gui.ui.workspaces.lab.layout import columns, headed
from annotator_gui.ui.workspaces.lab.tree.figure import TreeFigure, spread

TAG_ROW = 17
NAMES = 84
SPECTRUM = 104


class MeaningFigure(TreeFigure):
    def draw_tree(self, painter: QPainter, area: QRectF) -> None:
        left, right = columns(area, 1.2, 1)
        self._draw_matrix(painter, left.adjusted(0, 0, 0, -SPECTRUM - 8))
        self._draw_spectrum(painter, left.adjusted(NAMES, left.height() - SPECTRUM, 0, 0))
        self._draw_map(painter, right)

    def _draw_matrix(self, painter: QPainter, area: QRectF) -> None:
        meaning, palette, colour_of = self.tree.meaning, colours(), self.group_colours()
        shown = min(len(meaning.columns), int(area.height() / TAG_ROW) - 1)
        title = f"Aᵀ: a column for each neighbour; {shown} of {len(meaning.columns)} tags"
        grid = headed(painter, area.adjusted(NAMES, 0, 0, 0), title)
        order = self.tree.nodes[self.tree.root].members
        width, height = grid.width() / len(order), min(grid.height() / max(shown, 1), 2 * TAG_ROW)
        for row in range(shown):
            line = QRectF(area.left(), grid.top() + row * height, area.width(), height)
            tag, have = self.explained.tags[meaning.columns[row]], meaning.matrix[:, row]
            write(painter, QRectF(line.left(), line.top(), NAMES - 8, height), tag, 13, align=RIGHT)
            box(painter, line.adjusted(NAMES, 1, 0, -1), palette.window, radius=2)
            for column in np.flatnonzero(have[order]):
                cell = QRectF(grid.left() + column * width, line.top(), width, height)
                box(painter, cell.adjusted(0.5, 1, -0.5, -1), colour_of[order[column]], radius=2)
            tip = f"{have.sum()} neighbours have {tag}"
            self.spot(line, tip, partial(self.show_images, np.flatnonzero(have)))

    def _draw_spectrum(self, painter: QPainter, area: QRectF) -> None:
        values, kept = self.tree.meaning.singular_values, len(self.tree.meaning.topics)
        area = headed(painter, area, f"Σ: the singular values, of which {kept} are kept")
        width = area.width() / max(len(values), 12)
        for place, value in enumerate(values):
            height = max(area.height() * value / values[0], 1)
            bar = QRectF(area.left() + place * width, area.bottom() - height, width * 0.8, height)
            box(
                painter,
                bar,
                colours().accent if place < kept else tint(colours().muted, 0.35),
                radius=2,
            )
            self.spot(bar, f"σ{place + 1} = {value:.2f}")

    def _draw_map(self, painter: QPainter, area: QRectF) -> None:
        meaning, palette, colour_of = self.tree.meaning, colours(), self.group_colours()
        area = headed(painter, area, "UΣ: the first two directions of meaning")
        plot = area.adjusted(24, 0, 0, -24)
        box(painter, plot, palette.window)
        points = np.pad(meaning.coordinates, ((0, 0), (0, 2)))
        xs = spread(points[:, 0], plot.left() + 28, plot.right() - 28)
        ys = spread(points[:, 1], plot.bottom() - 24, plot.top() + 24)
        dots = {place: QPointF(xs[place], ys[place]) for place in range(len(points))}
        self.scatter(painter, plot, dots, colour_of, reach=62)
        for place, dot in dots.items():
            box(
                painter, around(dot.x(), dot.y(), 10, 10), colour_of[place], palette.panel, radius=5
            )
        line = QRectF(plot.left(), plot.bottom() + 4, plot.width(), 20)
        write(painter, line, self._direction(0), 13, palette.muted, CENTRE)
        painter.save()
        painter.translate(area.left(), plot.bottom())
        painter.rotate(-90)
        write(
            painter, QRectF(0, 0, plot.height(), 20), self._direction(1), 13, palette.muted, CENTRE
        )
        painter.restore()

    def _direction(self, axis: int) -> str:
        """An axis, named by the tags that pull hardest along it."""
        meaning = self.tree.meaning
        if axis >= len(meaning.topics):
            return ""
        topic = meaning.topics[axis]
        order = np.argsort(-topic)
        names = [self.explained.tags[column] for column in meaning.columns[order]]
        against = f"← {names[-1]}     " if topic.min() < -0.2 else ""
        return f"{against}{', '.join(names[: np.count_nonzero(topic > 0)][:2])} →"
