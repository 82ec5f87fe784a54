"""The training images that pushed a tag up and down, side by side."""

import math
from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from annotator_gui.dataset.formats.wording import counted
from annotator_gui.taggers.ridge.explanation import Influence, RidgeExplanation
from annotator_gui.ui.state.app_state import AppState
from annotator_gui.ui.theme import colours
from annotator_gui.ui.widgets.canvas import RIGHT, PixelCanvas, box, write

MARGIN, GAP, BETWEEN_SIDES = 12, 8, 24
LINE, BAR, AMOUNT = 20, 4, 42
ASPECT = 4 / 3
WIDEST = 170


def signed(amount: float) -> str:
    return f"{amount:+.2f}".replace("-0.00", "+0.00").replace("-", "−")


def account_of(explanation: RidgeExplanation) -> str:
    parts = [f"{signed(explanation.from_name)} from the tag's name"] * (explanation.from_name > 0)
    if count := explanation.examples:
        amount = signed(explanation.score - explanation.from_name)
        parts += [f"{amount} from {counted(count, 'labelled image')}"]
    chance = explanation.probability[explanation.tag]
    evidence = " and ".join(parts) or "No evidence"
    if (whole := explanation.before_regions) is None:
        return f"{evidence}, which makes it {chance:.0%} likely."
    return f"{evidence}: {whole:.0%} from the whole picture, and {chance:.0%} with its best region."


class InfluenceFigure(PixelCanvas):
    def __init__(self, state: AppState) -> None:
        super().__init__(state, "The images behind this tag")
        self._explanation: RidgeExplanation | None = None
        self._tag, self._strongest = "", 1.0
        state.document.opened.connect(self._forget)

    def show_explanation(self, explanation: RidgeExplanation, tag: str) -> None:
        self._explanation, self._tag = explanation, tag
        self._strongest = max((p.weight for p in explanation.up + explanation.down), default=1)
        self.update()

    def draw(self, painter: QPainter, area: QRectF) -> None:
        if (explanation := self._explanation) is None:
            return
        area = area.adjusted(MARGIN, 0, -MARGIN, -2)
        footer = QRectF(area.left(), area.bottom() - LINE, area.width(), LINE)
        write(painter, footer, account_of(explanation), 12, colours().muted)
        self.spot(footer, "The raw score is this sum. Calibration turns it into a probability.")
        width = (area.width() - BETWEEN_SIDES) / 2
        left = QRectF(area.left(), area.top(), width, area.height() - LINE)
        self._draw_side(painter, left, explanation.up, True)
        self._draw_side(painter, left.translated(width + BETWEEN_SIDES, 0), explanation.down, False)

    def _forget(self) -> None:
        self._explanation = None

    def _draw_side(
        self, painter: QPainter, area: QRectF, pushes: Sequence[Influence], up: bool
    ) -> None:
        title = "▲ Pushed up by images tagged" if up else "▼ Pushed down by images not tagged"
        heading = QRectF(area.left(), area.top(), area.width(), LINE)
        write(painter, heading, f"{title} {self._tag}", 12, _colour(up), bold=True)
        if not pushes:
            words = f"None like this one. Say {'yes' if up else 'no'} to the tag on a few images."
            write(painter, heading.translated(0, LINE), words, 12, colours().muted)
            return
        area = area.adjusted(0, LINE + 2, GAP, 0)
        widest = min(max(area.height() - LINE, LINE) * ASPECT, WIDEST)
        across = math.ceil(area.width() / (widest + GAP))
        width = area.width() / across - GAP
        step = width / ASPECT + LINE + 2
        for index, push in enumerate(pushes[: across * max(int(area.height() // step), 1)]):
            line, place = divmod(index, across)
            corner = area.left() + place * (width + GAP), area.top() + line * step
            self._draw_push(painter, QRectF(*corner, width, width / ASPECT), push, up)

    def _draw_push(self, painter: QPainter, area: QRectF, push: Influence, up: bool) -> None:
        owner, row = self.state.document.dataset, push.image
        select = partial(self.state.view.select, row) if row < len(owner) else None
        if select is None and owner.teacher:
            owner, row = owner.teacher, row - len(owner)
        self.picture(painter, area, owner.path(row), radius=6)

        caption = QRectF(area.left(), area.bottom(), area.width(), LINE)
        write(painter, caption, signed(push.weight if up else -push.weight), 11, align=RIGHT)
        bar = QRectF(area.left(), caption.center().y() - BAR / 2, area.width() - AMOUNT, BAR)
        box(painter, bar, colours().raised, radius=BAR / 2)
        bar.setWidth(max(bar.width() * push.weight / self._strongest, BAR))
        box(painter, bar, _colour(up), radius=BAR / 2)

        other = (
            "lacked the tag, the score would fall" if up else "had the tag, the score would rise"
        )
        tags = ", ".join(owner.labels.tags_of(row)) or "no tags"
        self.spot(area, f"{owner.names[row]}\n{tags}\nIf it {other} by {push.weight:.3f}.", select)


def _colour(up: bool) -> str:
    return colours().correct if up else colours().wrong
