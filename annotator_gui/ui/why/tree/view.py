"""The drawn tree, with zoom, pan and collapse."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QResizeEvent, QTransform, QWheelEvent
from PySide6.QtWidgets import QApplication

from annotator_gui.taggers.hyperplane_tree.explanation import TreeExplanation
from annotator_gui.ui.state.app_state import AppState
from annotator_gui.ui.why.tree import painting
from annotator_gui.ui.why.tree.geometry import (
    SMALLEST,
    Branch,
    CardKind,
    Folding,
    TreeCard,
    TreeLayout,
    folding_to_fit,
    fully_open,
    lay_out,
)
from annotator_gui.ui.why.tree.wording import branch_tip, card_tip, main_tags
from annotator_gui.ui.widgets.canvas import Canvas

ZOOM_STEP = 1.2
ZOOM_RANGE = (0.2, 5.0)
KEPT_IN_SIGHT = 80  # pixels of the tree that panning cannot push out of the view


class TreeView(Canvas):
    """A hyperplane tree on screen.

    Given `force`, a click on a branch calls it with the node and the child chosen.
    """

    LEAST_SIZE = (1000, 300)

    def __init__(self, state: AppState, force: Callable[[int, int], None] | None = None) -> None:
        super().__init__(state, "Hyperplane tree")
        self._force = force
        self.tree: TreeExplanation | None = None
        self.drawn = TreeLayout([], [])
        self.zoom, self.offset = 1.0, QPointF()
        self._tags: Sequence[str] = ()
        self._image: int | Path = 0
        self._folding = Folding(0)
        self._by_hand = False  # the user has arranged the view, so a resize leaves it alone
        self._grabbed: QPointF | None = None
        self._dragged = False

    def show_tree(self, tree: TreeExplanation, tags: Sequence[str], image: int | Path) -> None:
        same = self.tree and image == self._image and _shape(self.tree) == _shape(tree)
        self.tree, self._tags, self._image = tree, tags, image
        if same and self._by_hand:
            self._fold(self._folding)
        else:
            self.fit()

    def clear(self) -> None:
        self.tree = None
        self.update()

    def fit(self) -> None:
        """Show the path, and as much else as there is room for."""
        if self.tree:
            unit = max(super().transform().m11(), 1)
            self._fold(folding_to_fit(self.tree, self.width() / unit, self.height() / unit))
            self._frame(0.8 * SMALLEST, 1.25 * unit)
            self._by_hand = False

    def open_all(self) -> None:
        if self.tree:
            self._fold(fully_open(self.tree))
            self._frame(0.8 * SMALLEST, self.zoom)

    def zoom_by(self, steps: float, fixed: QPointF | None = None) -> None:
        fixed = fixed or QRectF(self.rect()).center()
        zoom = min(max(self.zoom * ZOOM_STEP**steps, ZOOM_RANGE[0]), ZOOM_RANGE[1])
        self._place(zoom, fixed + (self.offset - fixed) * (zoom / self.zoom))

    def transform(self) -> QTransform:
        return QTransform(self.zoom, 0, 0, self.zoom, self.offset.x(), self.offset.y())

    def draw(self, painter: QPainter, area: QRectF) -> None:
        if not self.tree:
            return
        painting.draw_entry(painter, self.drawn.cards[0])
        self.picture(painter, painting.IMAGE_AREA, self._image)
        self.spot(painting.IMAGE_AREA, "The image that is being tagged")
        for branch in self.drawn.branches:
            painting.draw_branch(painter, branch)
        for card in self.drawn.cards:
            if area.intersects(QRectF(*card.box)):
                painting.draw_card(painter, card, self.tree, self._tags, self.picture)
            tip = card_tip(self.tree, card, self._tags)
            self.spot(QRectF(*card.box), tip, partial(self._show_images, self.tree, card))
            if card.kind is not CardKind.CLUSTER:
                painting.draw_toggle(painter, card)
                tip = "Collapse" if card.kind is CardKind.SPLIT else "Open"
                self.spot(painting.toggle_area(card), tip, partial(self._toggle, card))
        for branch in self.drawn.branches:
            self._branch_spot(self.tree, branch)

    def reveal(self, area: QRectF) -> None:
        shown, view = self.transform().mapRect(area), QRectF(self.rect())
        shift = QPointF() if view.contains(shown) else view.center() - shown.center()
        self._place(self.zoom, self.offset + shift)

    def resizeEvent(self, event: QResizeEvent) -> None:
        if not self._by_hand:
            self.fit()

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.zoom_by(event.angleDelta().y() / 120, event.position())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._grabbed, self._dragged = event.position(), False

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._grabbed is None:
            super().mouseMoveEvent(event)
            return
        moved = event.position() - self._grabbed
        if self._dragged or moved.manhattanLength() >= QApplication.startDragDistance():
            self._grabbed, self._dragged = event.position(), True
            self._place(self.zoom, self.offset + moved)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._grabbed = None
        if not self._dragged:
            super().mouseReleaseEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = Qt.Key
        steps = {key.Key_Plus: 1, key.Key_Equal: 1, key.Key_Minus: -1}
        if event.key() in steps:
            self.zoom_by(steps[key(event.key())])
        elif event.key() == key.Key_0:
            self.fit()
        else:
            super().keyPressEvent(event)

    def _branch_spot(self, tree: TreeExplanation, branch: Branch) -> None:
        area, tip = painting.label_area(branch), branch_tip(branch)
        if self._force and branch.margin is not None:
            node = branch.source.node
            side = tree.nodes[node].children.index(branch.target.node)
            tip += "\nClick to let the SVM decide." if branch.forced else "\nClick to force it."
            self.spot(area, tip, partial(self._force, node, side))
        else:
            self.spot(area, tip)

    def _show_images(self, tree: TreeExplanation, card: TreeCard) -> None:
        title = f"Tree node: {', '.join(main_tags(tree, card.members, self._tags))}"
        self.state.view.show_evidence(tree.after.ids[card.members], title)

    def _toggle(self, card: TreeCard) -> None:
        """Open or close a card, which stays under the pointer while the rest makes room."""
        self._fold(self._folding.toggled(card))
        now = next(each for each in self.drawn.cards if each.node == card.node)
        moved = QRectF(*card.box).center().y() - QRectF(*now.box).center().y()
        shift = 0 if card.kind is CardKind.SHED else moved * self.zoom
        self._place(self.zoom, self.offset + QPointF(0, shift))

    def _fold(self, folding: Folding) -> None:
        assert self.tree
        self._folding, self.drawn = folding, lay_out(self.tree, folding)
        self.update()

    def _frame(self, least: float, most: float) -> None:
        """Centre the tree or, where it is too large even at the least zoom, its root."""
        bounds = QRectF(*self.drawn.bounds)
        zoom = min(self.width() / bounds.width(), self.height() / bounds.height(), most)
        middle = bounds.center().y() if bounds.height() * least <= self.height() else 0
        zoom = max(zoom, least)
        left = max(self.width() - bounds.width() * zoom, 0) / 2
        self._place(zoom, QPointF(left, self.height() / 2 - middle * zoom))

    def _place(self, zoom: float, offset: QPointF) -> None:
        if not self.tree:
            return
        extent = QTransform.fromScale(zoom, zoom).mapRect(QRectF(*self.drawn.bounds))
        x = min(max(offset.x(), KEPT_IN_SIGHT - extent.right()), self.width() - KEPT_IN_SIGHT)
        y = max(offset.y(), KEPT_IN_SIGHT - extent.bottom())
        y = min(y, self.height() - KEPT_IN_SIGHT - extent.top())
        self.zoom, self.offset, self._by_hand = zoom, QPointF(x, y), True
        self.update()


def _shape(tree: TreeExplanation) -> list[tuple[int, ...]]:
    return [node.children for node in tree.nodes]
