"""Telling which of the journal's renames some label files have been through.

We are not the only ones who put renames into them. An export may have been copied over them, a
parent folder may have been saved, or the user may have made the same rename in a spreadsheet.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from annotator_gui.arrays import subsample
from annotator_gui.dataset.labels import IS_YES, Labels
from annotator_gui.dataset.project.differences import count_differing_yeses, translated
from annotator_gui.dataset.renames import Rename, translation
from annotator_gui.dataset.snapshot import Snapshot

MOST_COMPARED = 2000  # images
MOST_TRIED = 40  # of the latest renames


def likeliest_naming(
    said: Snapshot, says: Snapshot, renames: Sequence[Rename]
) -> tuple[Rename, ...]:
    """The naming under which `says` is nearest to `said`, for the same images.

    Unless another is nearer, it is the one that they had.
    """
    lengths = [0, *range(max(1, len(renames) - MOST_TRIED), len(renames) + 1)]
    choices = list(dict.fromkeys([said.renames, *(tuple(renames[:n]) for n in reversed(lengths))]))
    moved = {name for each in choices for r in translation(said.renames, each) for name in r[:2]}
    columns = said.labels.vocabulary.columns(filter(None, moved))
    if not len(places := np.unique(said.labels.yeses(columns[columns >= 0]).rows)):
        return said.renames
    said, says = (each.at(subsample(places, MOST_COMPARED)) for each in (said, says))

    expected = translated(said, renames)

    def distance(naming: tuple[Rename, ...]) -> int:
        theirs = translated(replace(says, renames=naming), renames)
        return int(count_differing_yeses(expected, theirs).sum())

    def has_left_its_mark(naming: tuple[Rename, ...]) -> bool:
        """Whether most of the images that it would take a name from have lost that name."""
        renamed = translated(said, naming)
        losing, lost = _lost(said.labels, renamed), _lost(said.labels, says.labels)
        return 2 * np.isin(losing, lost).sum() > len(losing)

    return min([said.renames, *filter(has_left_its_mark, choices[1:])], key=distance)


def _lost(before: Labels, after: Labels) -> np.ndarray:
    """A number for each yes that is not there afterwards, by its name."""
    rows, columns = before.pairs()
    stays = after.in_vocabulary(before.vocabulary).at(rows, columns, IS_YES)
    return np.flatnonzero(~stays)
