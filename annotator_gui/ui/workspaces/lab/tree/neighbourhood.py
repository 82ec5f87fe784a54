"""Step 2: the K likeliest training images, with the mere look-alikes marked."""

import math

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from annotator_gui.dataset.labels import YES
from annotator_gui.jobs.tasks.lab import Explained
from annotator_gui.ui.theme import colours
from annotator_gui.ui.widgets.canvas import CENTRE, RIGHT, box, write
from annotator_gui.ui.workspaces.lab.tree.figure import TreeFigure

LEGEND = 24
CAPTION = 21


def look_alikes(explained: Explained) -> tuple[np.ndarray, str]:
    """Which neighbours have under a third of the image's tags, or else of the likeliest's."""
    meaning, true = explained.explanation.meaning, explained.answers == YES
    if true.any():
        own, count, whose = true[meaning.columns], true.sum(), "our image's"
    else:
        own, count, whose = meaning.matrix[0], meaning.matrix[0].sum(), "the likeliest one's"
    return 3 * (meaning.matrix & own).sum(axis=1) < count, f"under a third of {whose} tags"


class NeighbourhoodFigure(TreeFigure):
    def draw_tree(self, painter: QPainter, area: QRectF) -> None:
        palette, (strangers, share) = colours(), look_alikes(self.explained)
        count = len(strangers)
        legend = QRectF(area.left(), area.bottom() - LEGEND + 4, area.width(), LEGEND - 4)
        write(
            painter,
            legend,
            "Likeliest first. The bar is each one's weight in MBRM.",
            14,
            palette.muted,
        )
        write(
            painter,
            legend,
            f"✕ look-alike: {share}",
            14,
            palette.wrong,
            RIGHT,
        )
        area = area.adjusted(0, 0, 0, -LEGEND)

        def side(across: int) -> float:
            return min(
                area.width() / across / 1.3, area.height() / math.ceil(count / across) - CAPTION
            )

        across = max(range(1, count + 1), key=side)
        width, height = area.width() / across, area.height() / math.ceil(count / across)
        weights = self.tree.before.weights / self.tree.before.weights[0]
        for place in range(count):
            row, column = divmod(place, across)
            cell = QRectF(area.left() + column * width, area.top() + row * height, width, height)
            picture = cell.adjusted(4, 2, -4, -CAPTION - 3)
            picture.setHeight(min(picture.height(), picture.width()))
            self.neighbour(painter, picture, place, palette.wrong if strangers[place] else None)
            bar = QRectF(picture.left(), picture.bottom() + 3, picture.width() * weights[place], 3)
            box(painter, bar, palette.accent, radius=1.5)
            name = "✕ " * int(strangers[place]) + self._rarest_tag(place)
            line = QRectF(cell.left() + 2, picture.bottom() + 6, width - 4, 15)
            write(painter, line, name, 12, palette.wrong if strangers[place] else None, CENTRE)

    def _rarest_tag(self, place: int) -> str:
        """There is room for one word, and "tiger" says more than "tree"."""
        own = self.tree.meaning.columns[self.tree.meaning.matrix[place]]
        if len(own) == 0:
            return "no tags"
        return self.explained.tags[own[self.tree.after.frequencies[own].argmin()]]
