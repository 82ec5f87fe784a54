"""What the inspector's two columns say: an image's tags beside its best predictions."""

from dataclasses import dataclass

import numpy as np

from annotator_gui.analysis.checklist import Checklist
from annotator_gui.analysis.verdicts import Verdict, verdict_on
from annotator_gui.dataset.labels import CODE, IS_YES, ORIGIN, Origin
from annotator_gui.predictions import TOP, Predictions
from annotator_gui.ui.widgets.painting import MEANINGS

ORIGINS = {
    Origin.IMPORTED: "From the label file.",
    Origin.TYPED: "Added here.",
    Origin.ACCEPTED: "A suggestion that was accepted here.",
    Origin.BULK: "Enter confirms it.",
}
TOP_MEANINGS = MEANINGS | {
    Verdict.CORRECT: "a true tag, in the top 5",
    Verdict.WRONG: "in the top 5, but not a true tag",
    Verdict.SUGGESTED: "in the top 5, and nobody has said yes or no",
}


@dataclass(frozen=True)
class TagLine:
    tag: str
    column: int = -1
    verdict: Verdict | None = None
    remark: str = ""
    bar: float = 0.0
    key: str = ""  # what to press
    ticked: bool = False
    pointed_at: bool = False
    faint: bool = False
    tip: str = ""


def tag_lines(checklist: Checklist, top: int | None, pointed_at: int | None) -> list[TagLine]:
    """The ticked set. `top` is as for `Predictions.chosen`.

    A tag in the top 5 is never marked as missed. One outside it shows the rank that it got.
    """
    labels, row, scores = checklist.labels, checklist.row, checklist.scores
    ranked, chosen = checklist.ranked(), scores.chosen(top)[0] if scores else None
    ranks = np.zeros(len(labels.tags), int)
    ranks[ranked] = np.arange(1, len(ranked) + 1)
    codes, lines = labels.row(row, CODE), []
    for column in checklist.ticked():
        rank = ranks[column]
        predicted = _is_given(chosen, column, rank) if chosen is not None and rank else None
        verdict = verdict_on(codes[column], predicted)
        origin = Origin(ORIGIN[codes[column]])
        story = ORIGINS[origin] if IS_YES[codes[column]] else "Enter accepts it."
        reason = [_reason(scores, top, column, rank)] if scores and rank else []
        lines.append(
            TagLine(
                labels.tags[column],
                column,
                verdict,
                f"#{rank}" if rank > TOP else "",
                ticked=True,
                pointed_at=column == pointed_at,
                tip="\n".join([_meaning(verdict, rank), *reason, story]),
            )
        )
    return lines


def suggestion_lines(checklist: Checklist, top: int | None) -> list[TagLine]:
    """The top 5, each marked as a true tag or not, and the next few, marked if they matter.

    A mark is faint on a tag that is neither true nor chosen by `top`: it is nobody's error.
    """
    if (scores := checklist.scores) is None:
        return []
    labels, row, ticked = checklist.labels, checklist.row, checklist.ticked()
    chosen = scores.chosen(top)[0]
    codes, lines = labels.row(row, CODE), []
    for rank, column in enumerate(checklist.numbered(), 1):
        matters = chosen[column] or IS_YES[codes[column]]
        given = _is_given(chosen, column, rank)
        verdict = verdict_on(codes[column], given) if matters or given else None
        probability = float(scores.scores.at(0, column))
        tips = [
            _meaning(verdict, rank) if verdict else "not predicted",
            _reason(scores, top, column, rank),
            f"{rank} {'unticks' if column in ticked else 'ticks'} it.",
        ]
        lines.append(
            TagLine(
                labels.tags[column],
                column,
                verdict,
                remark="a guess" if scores.at_chance[column] else f"{probability:.2f}",
                bar=probability,
                key=str(rank),
                ticked=column in ticked,
                faint=not matters,
                tip="\n".join(tips),
            )
        )
    return lines


def _is_given(chosen: np.ndarray, column: int, rank: int) -> bool:
    """Whether the inspector counts a tag as the model's: for both columns, so that they agree."""
    return bool(rank <= TOP or chosen[column])


def _meaning(verdict: Verdict, rank: int) -> str:
    return (TOP_MEANINGS if 0 < rank <= TOP else MEANINGS)[verdict]


def _reason(scores: Predictions, top: int | None, column: int, rank: int) -> str:
    """Why the grid counts a tag as predicted or not, with the window's switch where it is."""
    probability, threshold = scores.scores.at(0, column), scores.thresholds[column]
    if scores.at_chance[column]:
        return f"The model does no better than chance on it. {probability:.0%} of images have it."
    if top is not None:
        return f"It ranks #{rank}. The switch compares the top {top}."
    return f"It scores {probability:.2f}, and is suggested from {threshold:.2f}."
