"""The figures, and the pictures behind the three biggest causes of error."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QWidget

from annotator_gui.analysis.causes import Cause
from annotator_gui.analysis.evaluation import Evaluation, Outcome
from annotator_gui.analysis.figures import (
    FIGURES,
    HEADLINE,
    INTERVAL_MEANING,
    MICRO,
    PER_IMAGE,
    Figure,
)
from annotator_gui.analysis.verdicts import Verdict
from annotator_gui.dataset.formats.wording import counted
from annotator_gui.metrics.intervals import Interval
from annotator_gui.ui.state.app_state import AppState
from annotator_gui.ui.theme import colours, tint
from annotator_gui.ui.widgets.background import AFTER_PAINTING_MS, BackgroundRunner
from annotator_gui.ui.widgets.basics import down
from annotator_gui.ui.widgets.canvas import RIGHT, SMALL, USUAL, box, write
from annotator_gui.ui.widgets.painting import SYMBOLS, chip_height, draw_chips, verdict_colour
from annotator_gui.ui.workspaces.errors.analysis import ErrorAnalysis
from annotator_gui.ui.workspaces.errors.gallery import PictureChart, browse
from annotator_gui.ui.workspaces.errors.page import AnalysisPage, Work

GAP = 8
CAUSES_SHOWN = 3
CAUSE_TEXT_WIDTH = 196
OUTCOME_TEXT_WIDTH = 140


def draw_card(
    painter: QPainter, area: QRectF, title: str, value: str, note: str, colour: str | None = None
) -> None:
    """One headline figure."""
    box(painter, area, colours().window, radius=8)
    left, width, muted = area.left() + 12, area.width() - 16, colours().muted
    write(painter, QRectF(left, area.top() + 8, width, 16), title, USUAL - 1, muted)
    write(painter, QRectF(left, area.top() + 24, width, 30), value, 24, colour, bold=True)
    write(painter, QRectF(left, area.top() + 55, width, 14), note, SMALL, muted)


def cells(area: QRectF, count: int) -> list[QRectF]:
    """Equal parts of `area`, side by side."""
    step = (area.width() + GAP) / count
    return [
        QRectF(area.left() + n * step, area.top(), step - GAP, area.height()) for n in range(count)
    ]


class OverviewBoard(PictureChart):
    def __init__(self, state: AppState, open_cause: Callable[[str], None]) -> None:
        super().__init__(state, "The figures and the biggest causes of error")
        self._open_cause = open_cause
        self.evaluation: Evaluation | None = None
        self.intervals: dict[str, Interval] = {}
        self.causes: list[Cause] = []

    def draw(self, painter: QPainter, area: QRectF) -> None:
        if (evaluation := self.evaluation) is None:
            return
        area = area.adjusted(3, 3, -3, -3)

        def band(top: float, height: float) -> QRectF:
            return QRectF(area.left(), area.top() + top, area.width(), height)

        for figure, cell in zip(HEADLINE, cells(band(0, 78), len(HEADLINE)), strict=True):
            value, spread = self._texts(evaluation, figure)
            draw_card(painter, cell, figure.title, value, spread)
            self._explain(cell, evaluation, figure)
        for top, figures in ((86, MICRO), (108, PER_IMAGE)):
            for figure, cell in zip(figures, cells(band(top, 20), len(figures)), strict=True):
                self._draw_lesser(painter, cell, evaluation, figure)
        self._draw_outcomes(painter, band(140, 28), evaluation)
        write(painter, band(180, 20), "The biggest causes of error", USUAL, bold=True)
        if errors := sum(map(len, self.causes)):
            other, rest = self.causes[-1], band(180, 20).adjusted(area.width() - 150, 0, 0, 0)
            words = f"{len(other) / errors:.0%} fit no rule"
            write(painter, rest, words, USUAL - 1, colours().muted, RIGHT)
            self.spot(rest, other.rule, partial(self._open_cause, other.title))
        biggest = [cause for cause in self.causes[:-1][:CAUSES_SHOWN] if len(cause)]
        height = min((area.height() - 204) / CAUSES_SHOWN, 170)
        for place, cause in enumerate(biggest if height > 50 else []):
            self._draw_cause(painter, band(206 + place * height, height - GAP), evaluation, cause)
        if not biggest:
            text = "No rule fits any error." if errors else "There is no error."
            write(painter, band(206, 20), text, USUAL, colours().muted)

    def release(self) -> None:
        super().release()
        self.evaluation, self.causes = None, []

    def _texts(self, evaluation: Evaluation, figure: Figure) -> tuple[str, str]:
        interval = self.intervals.get(figure.name)
        value = figure.text(getattr(evaluation.scores, figure.name))
        return value, figure.range(interval) if interval else "…"

    def _explain(self, area: QRectF, evaluation: Evaluation, figure: Figure) -> None:
        value, spread = self._texts(evaluation, figure)
        tip = f"{figure.title} {value} ({spread})\n\n{figure.meaning}\n\n{INTERVAL_MEANING}"
        self.spot(
            area,
            f"{tip}\n\nClick for the images that lower it.",
            lambda: browse(self.state, *figure.held_back_by(evaluation)),
        )

    def _draw_lesser(
        self, painter: QPainter, area: QRectF, evaluation: Evaluation, figure: Figure
    ) -> None:
        interval, muted = self.intervals.get(figure.name), colours().muted
        value, _ = self._texts(evaluation, figure)
        margin = f"±{(interval.high - interval.low) / 2:.3f}" if interval else ""
        write(painter, area.adjusted(12, 0, -100, 0), figure.title, USUAL - 1, muted)
        write(painter, area.adjusted(0, 0, -58, 0), value, USUAL - 1, align=RIGHT, bold=True)
        write(painter, area.adjusted(0, 0, -10, 0), margin, SMALL, muted, RIGHT)
        self._explain(area, evaluation, figure)

    def _draw_outcomes(self, painter: QPainter, area: QRectF, evaluation: Evaluation) -> None:
        outcomes: tuple[Outcome, ...] = ("correct", "missed", "wrong")
        totals = [int(getattr(evaluation.scores.per_tag, name).sum()) for name in outcomes]
        # The words stand beside the bar, so that no part of it has to be widened to hold them.
        words = QRectF(area)
        words.setWidth(min(3 * OUTCOME_TEXT_WIDTH, 0.7 * area.width()))
        bar = area.adjusted(words.width() + GAP, 5, 0, -5)
        left = bar.left()
        for outcome, total, cell in zip(outcomes, totals, cells(words, 3), strict=True):
            verdict, share = Verdict(outcome), total / max(sum(totals), 1)
            colour, text = verdict_colour(verdict), f"{SYMBOLS[verdict]} {total:,} {outcome}"
            box(painter, cell, tint(colour, 0.15), radius=5)
            write(painter, cell.adjusted(10, 0, 0, 0), text, USUAL, colour)
            part = QRectF(left, bar.top(), share * bar.width(), bar.height())
            box(painter, part, tint(colour, 0.75), radius=0)
            left = part.right()
            tip = f"{total:,} {outcome} tags, {share:.0%} of the three. Click for their images."
            for place in (cell, part):
                self.spot(place, tip, partial(self._browse_outcome, evaluation, outcome))

    def _browse_outcome(self, evaluation: Evaluation, outcome: Outcome) -> None:
        browse(self.state, evaluation.rows_with(outcome), f"With a {outcome} tag")

    def _draw_cause(
        self, painter: QPainter, area: QRectF, evaluation: Evaluation, cause: Cause
    ) -> None:
        share, palette = len(cause) / sum(map(len, self.causes)), colours()
        text = QRectF(area.left(), area.top(), CAUSE_TEXT_WIDTH, area.height())
        box(painter, text, palette.window, radius=8)
        line = QRectF(text.left() + 12, text.center().y() - 27, text.width() - 24, 18)
        write(painter, line, cause.title, USUAL, bold=True)
        size = f"{counted(len(cause), 'error')}, {share:.0%}"
        write(painter, line.translated(0, 20), size, USUAL - 1, palette.muted)
        bar = QRectF(line.left(), line.top() + 45, line.width(), 5)
        box(painter, bar, palette.line, radius=2.5)
        bar.setWidth(share * bar.width())
        box(painter, bar, palette.accent, radius=2.5)
        self.spot(text, f"{cause.title}: {cause.rule}", partial(self._open_cause, cause.title))

        strip = area.adjusted(CAUSE_TEXT_WIDTH + GAP, 0, 0, -chip_height() - 3)
        fitting = max(1, round(strip.width() / (1.45 * strip.height() + GAP)))
        for index, cell in enumerate(cells(strip, fitting)[: len(cause)]):
            self.image(painter, cell, int(cause.rows[index]))
            verdict = Verdict.MISSED if cause.missed[index] else Verdict.WRONG
            under = QRectF(cell.left(), cell.bottom() + 3, cell.width(), chip_height())
            draw_chips(painter, under, [(evaluation.tags[cause.columns[index]], verdict)])


class OverviewPage(AnalysisPage):
    def __init__(self, analysis: ErrorAnalysis, open_cause: Callable[[str], None]) -> None:
        super().__init__(analysis)
        self.board = OverviewBoard(self.state, open_cause)
        # Resampling takes several times longer than all the rest, so it follows on.
        self.resampling = BackgroundRunner(
            self, analysis.side_thread, self.refuse, AFTER_PAINTING_MS
        )
        self.set_content(down(self.board))
        self.follow(analysis.appearance.changed, self.state.suspects.changed)

    def unsettled(self) -> str:
        return super().unsettled() or self.analysis.causes_unsettled

    def work(self) -> Work:
        return self.analysis.cause_finder()

    def present(self, evaluation: Evaluation, causes: list[Cause]) -> None:
        if evaluation is not self.board.evaluation:
            self.board.intervals = {}
            self.resampling.forget()
            self.resampling.run(lambda: evaluation.intervals, self._show_intervals)
        self.board.evaluation, self.board.causes = evaluation, causes
        self.board.update()

    def table(self) -> Sequence[Sequence[object]]:
        evaluation, intervals = self.board.evaluation, self.board.intervals
        assert evaluation
        return [["Figure", "Value", "95% from", "95% to", "Scored"]] + [
            [
                figure.title,
                getattr(evaluation.scores, figure.name),
                *intervals.get(figure.name, ("", "")),
                evaluation.description,
            ]
            for figure in FIGURES
        ]

    def figure(self) -> QWidget:
        return self.board

    def _show_intervals(self, intervals: dict[str, Interval]) -> None:
        self.board.intervals = intervals
        self.board.update()
