"""Choosing among a folder's candidates, or wording the question where the evidence is close."""

import os
import shlex
from collections.abc import Sequence
from pathlib import Path

from annotator_gui.dataset.formats.candidates import Candidate
from annotator_gui.dataset.formats.reading import AmbiguousLabels, LabelSource
from annotator_gui.errors import Problem
from annotator_gui.progress import Progress

MOST_OFFERED = 6
# The option that sets each attribute of a `LabelSource` which only some formats obey.
OPTION_NAMES = {
    "image_column": "--image-column",
    "tag_columns": "--tag-column",
    "separator": "--tag-separator",
}


def ranked(found: Sequence[Candidate]) -> list[Candidate]:
    """The likeliest first."""
    if len(found) < 2:
        return list(found)
    return sorted(found, key=lambda each: (not each.imported.doubts, each.extent()), reverse=True)


def best_of(found: Sequence[Candidate], progress: Progress) -> Candidate:
    """The one that is beyond doubt, which lists the others as unused. Or `AmbiguousLabels`."""
    best, *others = sorted(found, key=Candidate.extent, reverse=True) if found[1:] else found
    if not all(map(best.covers, others)):
        best, *others = ranked(found)
    agreeing = [other for other in others if best.covers(other)]
    differing = [other for other in others if other not in agreeing]
    if not all(_is_outweighed(other, best) for other in differing):
        raise question_between([best, *differing])
    name = best.imported.description
    if agreeing:
        names = "; ".join(other.imported.description for other in agreeing)
        progress.note(f"These say nothing more than {name}: {names}.")
    for other in agreeing:
        set_aside(other, best, f"it says nothing more than {name}")
    for other in differing:
        set_aside(other, best, other.imported.doubts[0].cause)
        best.imported.assumed.append(f"the labels are not the {other.imported.description}")
    return best


def _is_outweighed(other: Candidate, best: Candidate) -> bool:
    """As captions are by a table of tags. Two readings of one file are for a person to judge."""
    is_elsewhere = other.source.format != best.source.format or (
        other.source.paths != best.source.paths
    )
    return is_elsewhere and bool(other.imported.doubts) and not best.imported.doubts


def set_aside(candidate: Candidate, chosen: Candidate, cause: str) -> None:
    chosen.imported.unused.append(Problem(candidate.imported.description, cause))


def question_between(rivals: Sequence[Candidate], why: str = "") -> AmbiguousLabels:
    """One line, with the options that tell each candidate from the others."""
    sources = [rival.source for rival in rivals]

    def differ(field: str) -> bool:
        return len({getattr(source, field) for source in sources}) > 1

    def options(source: LabelSource) -> str:
        words = []
        for path in source.paths if differ("paths") else ():
            words += ["--labels", _shortest(path)]
        is_by_file = differ("paths") and source.paths and all(p.is_file() for p in source.paths)
        if differ("format") and not is_by_file:
            words += ["--labels-format", source.format]
        for field, option in OPTION_NAMES.items():
            value = getattr(source, field) if differ(field) else ()
            for each in filter(None, [value] if isinstance(value, str) else value):
                words += [option, each]
        return shlex.join(words)

    choices = [
        f"{options(rival.source)} for {rival.imported.description}"
        for rival in rivals[:MOST_OFFERED]
    ]
    why = why or f"The labels can be read in {len(rivals)} ways that differ."
    return AmbiguousLabels(f"{why} Give {'; or '.join(choices)}.")


def _shortest(path: Path) -> str:
    try:
        return min(str(path), os.path.relpath(path), key=len)
    except ValueError:  # it is on another of Windows' drives
        return str(path)
