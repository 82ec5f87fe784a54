"""How a laid-out tree looks. The path is solid and coloured; what it passed by is grey."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter, QPainterPath

from annotator_gui.taggers.hyperplane_tree.explanation import TreeExplanation
from annotator_gui.ui.theme import colours, tint
from annotator_gui.ui.why.tree.geometry import (
    BRANCH,
    CLEARANCE,
    IMAGE_WIDTH,
    MOST_THUMBNAILS,
    PADDING,
    ROW,
    THUMBNAIL,
    Branch,
    CardKind,
    TreeCard,
)
from annotator_gui.ui.why.tree.wording import main_tags, percent, signed
from annotator_gui.ui.widgets.canvas import CENTRE, RIGHT, around, box, listed, pen, write

DISCARDED = 0.05  # below this probability a branch is dashed and its pictures are dimmed
CAPTION = 18
CORNER = 9
IMAGE_AREA = around(CLEARANCE / 2 + IMAGE_WIDTH / 2, 0, IMAGE_WIDTH, IMAGE_WIDTH)

DrawPicture = Callable[[QPainter, QRectF, int], None]


def draw_entry(painter: QPainter, root: TreeCard) -> None:
    """The line from the image into the root."""
    painter.setPen(pen(colours().accent, 4))
    painter.drawLine(IMAGE_AREA.center(), QPointF(root.left, 0))
    box(painter, IMAGE_AREA.adjusted(-2, -2, 2, 2), colours().accent)


def label_area(branch: Branch) -> QRectF:
    """Where a branch's probability and margin are written, above and below its line."""
    return around(branch.target.left - BRANCH / 2, branch.target.row * ROW, BRANCH - 4, 36)


def draw_branch(painter: QPainter, branch: Branch) -> None:
    palette, source, target = colours(), QRectF(*branch.source.box), branch.target
    end = QPointF(target.left, target.row * ROW)
    route = QPainterPath(source.center())
    if target.row != branch.source.row:
        corner = QPointF(source.center().x(), end.y())
        route.lineTo(corner - QPointF(0, CORNER if target.row > branch.source.row else -CORNER))
        route.quadTo(corner, corner + QPointF(CORNER, 0))
    route.lineTo(end)
    strong = palette.warning if branch.forced else palette.accent
    lit = target.on_path or branch.forced
    line = strong if lit else tint(palette.muted, 0.7)
    width = (2 if lit else 1.1) + 2.5 * target.probability
    painter.strokePath(route, pen(line, width, dashed=target.probability < DISCARDED and not lit))
    area = label_area(branch)
    chance = "forced" if branch.forced else percent(branch.chance)
    upper, lower = area.adjusted(-3, 0, 3, -21), area.adjusted(-3, 21, 3, 0)
    write(painter, upper, chance, 11, strong if lit else palette.text, CENTRE, bold=lit)
    if branch.margin is not None:
        write(painter, lower, signed(branch.margin), 11, palette.muted, CENTRE)


def draw_card(
    painter: QPainter,
    card: TreeCard,
    tree: TreeExplanation,
    tags: Sequence[str],
    picture: DrawPicture,
) -> None:
    palette, area = colours(), QRectF(*card.box)
    fill = palette.accent_soft if card.on_path else palette.window
    outline = palette.accent if card.on_path else palette.line
    if card.kind in (
        CardKind.CHAIN,
        CardKind.SHED,
        CardKind.COLLAPSED,
    ):  # a pile: there is more inside
        box(painter, area.translated(3, -3), fill, outline)
    box(painter, area, fill, outline, 2 if card.on_path and card.pictured else 1)
    names = main_tags(tree, card.members, tags)
    facts = f"{len(card.members)} · H {tree.meaning.entropy(card.members):.1f}"
    if card.pictured:
        _draw_pictures(painter, card, tree, picture)
        caption = QRectF(area.left() + 6, area.bottom() - CAPTION, area.width() - 12, CAPTION - 1)
        write(painter, caption, facts, 11, palette.muted, RIGHT)
        caption.setWidth(caption.width() - painter.fontMetrics().horizontalAdvance(facts) - 5)
        write(
            painter,
            caption,
            listed(names, caption.width(), 11, card.on_path),
            11,
            bold=card.on_path,
        )
        return
    line = QRectF(area.left() + 4, area.top() + 3, area.width() - 8, 16)
    others = listed(names[1:], line.width(), 11)
    second = f"{card.splits} splits" if card.kind is CardKind.CHAIN else others
    write(painter, line, names[0], 12, align=CENTRE, bold=True)
    write(painter, line.translated(0, 15), second, 11, align=CENTRE)
    write(painter, line.translated(0, 30), facts, 11, palette.muted, CENTRE)


def _draw_pictures(
    painter: QPainter, card: TreeCard, tree: TreeExplanation, picture: DrawPicture
) -> None:
    inside = QRectF(*card.box).adjusted(PADDING, PADDING, 0, -CAPTION)
    rows = tree.after.ids[card.members[:MOST_THUMBNAILS]]
    pitch = min(inside.width() / len(rows), 1.5 * THUMBNAIL)
    left = inside.center().x() - pitch * len(rows) / 2
    painter.setOpacity(0.6 if card.probability < DISCARDED and not card.on_path else 1)
    for place, row in enumerate(rows):
        area = QRectF(left + place * pitch, inside.top(), pitch - PADDING, inside.height())
        picture(painter, area, int(row))
    painter.setOpacity(1)


def toggle_area(card: TreeCard) -> QRectF:
    area = QRectF(*card.box)
    return around(area.right() - 2, area.top() + 4, 15, 15)


def draw_toggle(painter: QPainter, card: TreeCard) -> None:
    """A minus that collapses the card, or a plus that opens it."""
    area = toggle_area(card)
    box(painter, area, colours().panel, tint(colours().muted, 0.6), radius=7.5)
    painter.setPen(pen(colours().muted, 1.4))
    for arm in [QPointF(3, 0)] if card.kind is CardKind.SPLIT else [QPointF(3, 0), QPointF(0, 3)]:
        painter.drawLine(area.center() - arm, area.center() + arm)
