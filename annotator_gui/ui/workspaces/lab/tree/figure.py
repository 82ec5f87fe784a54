"""What the lesson's figures have in common."""

from collections.abc import Mapping
from functools import partial

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from annotator_gui.jobs.tasks.lab import Explained
from annotator_gui.taggers.hyperplane_tree.explanation import TreeExplanation
from annotator_gui.ui.state.app_state import AppState
from annotator_gui.ui.theme import colours, tint
from annotator_gui.ui.why.tree.wording import main_tags
from annotator_gui.ui.widgets.canvas import Canvas, Colour, around, box, pen

GROUPS = 5  # that are told apart by colour
PICTURE = (42, 32)


class TreeFigure(Canvas):
    def __init__(self, state: AppState, name: str) -> None:
        super().__init__(state, name)
        self.explained: Explained
        self.tree: TreeExplanation
        self._ready = False
        state.document.opened.connect(self._forget)

    def show_tree(self, explained: Explained) -> None:
        self.explained, self.tree, self._ready = explained, explained.explanation, True
        self.update()

    def draw(self, painter: QPainter, area: QRectF) -> None:
        if self._ready:
            self.draw_tree(painter, area.adjusted(4, 4, -4, -4))

    def draw_tree(self, painter: QPainter, area: QRectF) -> None:
        raise NotImplementedError

    def names(self, members: np.ndarray | list[int], count: int = 3) -> str:
        return ", ".join(main_tags(self.tree, np.asarray(members), self.explained.tags, count))

    def neighbour(
        self, painter: QPainter, area: QRectF, place: int, frame: Colour | None = None
    ) -> None:
        """A neighbour's picture, which shows it in the grid when clicked."""
        if frame:
            box(painter, area.adjusted(-2, -2, 2, 2), frame)
        self.picture(painter, area, self.tree.after.ids[place])
        tip = f"Neighbour {place + 1}: {self.names([place], 12)}"
        self.spot(area, tip, partial(self.show_images, np.array([place])))

    def scatter(
        self,
        painter: QPainter,
        room: QRectF,
        points: Mapping[int, QPointF],
        shades: Mapping[int, str],
        reach: float,
    ) -> None:
        """Tie each neighbour's point to its picture, set in the nearest free place in `room`.

        Points pile up, and pictures drawn on them would hide each other. The likeliest
        neighbours choose first, and those that find no place within `reach` go without.
        """
        pitch = np.add(PICTURE, 7)
        counts = (np.array([room.width(), room.height()]) // pitch).clip(0).astype(int)
        grid = np.indices(tuple(counts)).reshape(2, -1).T
        free = (grid - (counts - 1) / 2) * pitch + (room.center().x(), room.center().y())
        at = {member: (point.x(), point.y()) for member, point in points.items()}
        for xy in at.values():
            free = free[(np.abs(free - xy) > np.divide(PICTURE, 2) + 5).any(axis=1)]
        places = {}
        for member in sorted(points):
            distances = np.linalg.norm(free - at[member], axis=1)
            if distances.min(initial=np.inf) <= reach:
                x, y = free[distances.argmin()]
                free = np.delete(free, distances.argmin(), axis=0)
                places[member] = around(x, y, *PICTURE)
                painter.setPen(pen(tint(shades[member], 0.45)))
                painter.drawLine(points[member], QPointF(x, y))
        for member, place in places.items():
            self.neighbour(painter, place, member, shades[member])

    def show_images(self, members: np.ndarray) -> None:
        rows = self.tree.after.ids[np.sort(members)]
        self.state.view.show_rows(rows, f"Neighbours: {self.names(members)}")

    def groups(self) -> list[int]:
        """The nodes that are left when the last few joins are undone, in drawing order."""
        nodes, groups = self.tree.nodes, [self.tree.root]
        while len(groups) < GROUPS and nodes[last := max(groups)].height > 0:
            at = groups.index(last)
            groups[at : at + 1] = nodes[last].children
        return groups

    def group_colours(self) -> dict[int, str]:
        """Each neighbour's colour: that of its group."""
        return {
            int(member): colour
            for group, colour in zip(self.groups(), colours().series, strict=False)
            for member in self.tree.nodes[group].members
        }

    def _forget(self) -> None:
        self._ready = False


def spread(values: np.ndarray, low: float, high: float) -> np.ndarray:
    """Values stretched to run from `low` to `high`, or in the middle if they are all equal."""
    extent = np.ptp(values)
    shares = (values - values.min()) / extent if extent > 1e-9 else np.full(len(values), 0.5)
    return low + shares * (high - low)
