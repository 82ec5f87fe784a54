"""Step 7: the top 5 before the tree and after it, and the neighbours that voted for each."""

from functools import partial

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter, QPainterPath

from annotator_gui.dataset.labels import YES
from annotator_gui.predictions import TOP
from annotator_gui.taggers.vote import Vote
from annotator_gui.ui.theme import colours, tint
from annotator_gui.ui.why.tree.top_tags import marked
from annotator_gui.ui.why.tree.wording import percent
from annotator_gui.ui.widgets.canvas import CENTRE, RIGHT, box, pen, write
from annotator_gui.ui.widgets.painting import MEANINGS, SYMBOLS, verdict_colour
from annotator_gui.ui.workspaces.lab.layout import HEADING, columns, headed
from annotator_gui.ui.workspaces.lab.tree.figure import TreeFigure

VOTERS_SHOWN = 5
VOTERS = 116  # the height that they take
GAP = 110


class OutcomeFigure(TreeFigure):
    def draw_tree(self, painter: QPainter, area: QRectF) -> None:
        left, right = columns(area, 1, 1, gap=GAP)
        before = self._draw_vote(painter, left, "Before: MBRM", self.tree.before)
        after = self._draw_vote(painter, right, "After: the hyperplane tree", self.tree.after)
        for column in before.keys() & after.keys():
            start, end = (
                QPointF(left.right() + 6, before[column]),
                QPointF(right.left() - 6, after[column]),
            )
            link = QPainterPath(start)
            link.cubicTo(start + QPointF(GAP / 2, 0), end - QPointF(GAP / 2, 0), end)
            painter.strokePath(link, pen(tint(colours().muted, 0.5), 2))

    def _draw_vote(
        self, painter: QPainter, area: QRectF, name: str, vote: Vote
    ) -> dict[int, float]:
        """Returns the height at which each tag's bar was drawn."""
        top, true = vote.top(), np.count_nonzero(self.explained.answers == YES)
        score = f" finds {self.explained.hits(top)} of {true} true tags" if true else ""
        bars = headed(painter, area.adjusted(0, 0, 0, -VOTERS - 10), name + score, colours().text)
        pitch, heights = bars.height() / TOP, {}
        for place, (column, (tag, verdict)) in enumerate(
            zip(top, marked(self.explained, top), strict=True)
        ):
            row = QRectF(bars.left(), bars.top() + place * pitch + 3, bars.width(), pitch - 6)
            colour, filled = verdict_colour(verdict), QRectF(row)
            filled.setWidth(row.width() * vote.scores[column])
            box(painter, row, colours().window)
            box(painter, filled, tint(colour, 0.2))
            write(
                painter,
                row.adjusted(12, 0, -60, 0),
                f"{SYMBOLS[verdict]}  {tag}",
                19,
                colour,
                bold=True,
            )
            write(
                painter, row.adjusted(0, 0, -12, 0), f"{vote.scores[column]:.2f}", 17, align=RIGHT
            )
            tip = f"{tag} is {MEANINGS[verdict]}. Click for the neighbours that voted for it."
            self.spot(row, tip, partial(self._show_voters, vote, column))
            heights[int(column)] = row.center().y()
        self._draw_voters(painter, area.adjusted(0, area.height() - VOTERS, 0, 0), vote)
        return heights

    def _draw_voters(self, painter: QPainter, area: QRectF, vote: Vote) -> None:
        weights = vote.weights[: len(self.tree.after.ids)]
        heaviest = np.argsort(-weights, kind="stable")[:VOTERS_SHOWN]
        cells = columns(headed(painter, area, "The heaviest votes"), *[1] * VOTERS_SHOWN, gap=8)
        for place, cell in zip(heaviest[weights[heaviest] > 0], cells, strict=False):
            self.neighbour(painter, cell.adjusted(0, 0, 0, 4 - HEADING), place)
            line = cell.adjusted(0, cell.height() - 20, 0, 0)
            write(painter, line, percent(weights[place]), 14, align=CENTRE)

    def _show_voters(self, vote: Vote, column: int) -> None:
        rows = vote.ids[np.argsort(-vote.weights, kind="stable")[: np.count_nonzero(vote.weights)]]
        rows = rows[self.state.document.labels.answers(rows)[:, column] == YES]
        self.state.view.show_rows(rows, f"Votes for {self.explained.tags[column]}")
