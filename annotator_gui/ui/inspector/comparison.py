"""What the inspector's two columns say: an image's tags beside its best predictions."""

from dataclasses import dataclass

import numpy as np

from annotator_gui.analysis.checklist import Checklist
from annotator_gui.analysis.verdicts import Verdict, verdict_on
from annotator_gui.dataset.labels import YES, Origin
from annotator_gui.taggers.predictions import TOP
from annotator_gui.ui.widgets.painting import MEANINGS

ORIGINS = {
    Origin.IMPORTED: "From the label file.",
    Origin.TYPED: "Added here.",
    Origin.ACCEPTED: "A suggestion that was accepted here.",
    Origin.BULK: "Enter confirms it.",
}


@dataclass(frozen=True)
class Line:
    tag: str
    column: int = -1
    verdict: Verdict | None = None
    remark: str = ""
    bar: float = 0.0
    key: str = ""  # what to press
    ticked: bool = False
    pointed_at: bool = False
    tip: str = ""


def tag_lines(checklist: Checklist, pointed_at: int | None) -> list[Line]:
    """The ticked set. A tag that the top 5 misses shows the rank that it got."""
    labels, row = checklist.labels, checklist.row
    ranked = checklist.ranked()
    ranks = np.zeros(len(labels.tags), int)
    ranks[ranked] = np.arange(1, len(ranked) + 1)
    lines = []
    for column in checklist.ticked():
        rank = ranks[column]
        verdict = verdict_on(labels, row, column, bool(rank <= TOP) if rank else None)
        is_label = labels.states[row, column] == YES
        story = ORIGINS[Origin(labels.origins[row, column])] if is_label else "Enter accepts it."
        lines.append(
            Line(
                *(labels.tags[column], column, verdict, f"#{rank}" if rank > TOP else ""),
                ticked=True,
                pointed_at=column == pointed_at,
                tip=f"{MEANINGS[verdict]}\n{story}",
            )
        )
    return lines


def suggestion_lines(checklist: Checklist) -> list[Line]:
    """The top 5, judged against the labels, and the next few, which only offer themselves."""
    if (scores := checklist.scores) is None:
        return []
    labels, numbered, ticked = checklist.labels, checklist.numbered(), checklist.ticked()
    lifted = scores.lifted(0)
    lines = []
    for place, column in enumerate(numbered):
        verdict = verdict_on(labels, checklist.row, column, True) if place < TOP else None
        probability = float(scores.probability[0, column])
        tips = [MEANINGS[verdict] if verdict else "outside the top 5"]
        tips += ["↑ In the top 5 in place of a likelier tag, for being rare."] * bool(
            lifted[column]
        )
        tips += [f"{place + 1} {'unticks' if column in ticked else 'ticks'} it."]
        lines.append(
            Line(
                *(labels.tags[column], column, verdict),
                remark=f"{'↑' * bool(lifted[column])}{probability:.2f}",
                bar=probability,
                key=str(place + 1),
                ticked=column in ticked,
                tip="\n".join(tips),
            )
        )
    return lines
