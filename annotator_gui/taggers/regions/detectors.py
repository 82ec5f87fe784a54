"""A linear detector for each tag, on single patches: from its name, and from its examples.

An example is the part of a picture with the tag that matches the tag's name best. The name alone
chooses that part, so each picture adds a term of its own to a sum. The term is taken out again to
hold the picture out, or to follow an edit.
"""

from collections.abc import Sequence

import numpy as np

from annotator_gui.arrays import subsample, unit
from annotator_gui.features.patch_grids import PatchGrids, few_at_a_time
from annotator_gui.progress import Progress
from annotator_gui.taggers.regions.space import PatchSpace, matches
from annotator_gui.taggers.ridge.names import (
    GENERAL_WORDS,
    may_mean_something,
    prompted,
    soft_maximum,
)

# These were chosen by cross-validation on the training images of all the shared datasets.
NAME_EXAMPLES = 15  # a name counts as so many examples
ATTENTION = 2.0  # how sharply an example is drawn from the patches that match the name best
GENERAL_SHARE = 0.5  # of what the prompts say whatever the tag, so much is taken away
RIVALRY = 0.6  # a match counts for less on a patch that other names match well
MOST_RIVALS = 128


class Detectors:
    def __init__(
        self,
        space: PatchSpace,
        encoder: str | None,
        tags: Sequence[str],
        width: int,
        progress: Progress,
    ) -> None:
        """Without a text `encoder` the names are not used.

        One is used even if whole pictures do not bear it out, as they do not for small things.
        """
        self.space, self._encoder = space, encoder
        self._names = self._rivals = np.zeros((0, width), np.float32)
        self._sums, self.counts = np.zeros((0, width)), np.zeros(0, np.float32)
        self.renumber(np.full(len(tags), -1), tags, progress)
        if encoder:
            rivals = self._names[subsample(np.flatnonzero(self.named), MOST_RIVALS)]
            general = self._directions_of(GENERAL_WORDS, progress)
            self._rivals = space.weights(np.r_[rivals, general])

    @property
    def named(self) -> np.ndarray:
        """A mask of the tags whose names are used."""
        return np.count_nonzero(self._names, axis=1) > 0

    def renumber(self, columns: np.ndarray, tags: Sequence[str], progress: Progress) -> None:
        """Take other tags, each of which was in one of these columns. One in -1 starts afresh.

        The rivals stay as they are, and so do the other tags' matches.
        """
        self._names, self._sums, self.counts = (
            np.insert(each, len(each), 0, axis=0)[columns]
            for each in (self._names, self._sums, self.counts)
        )
        if self._encoder and len(new := np.flatnonzero(columns < 0)):
            names = [tags[tag] for tag in new.tolist()]
            directions = self._directions_of(names, progress)
            self._names[new] = directions * may_mean_something(names)[:, None]
        self._attention = ATTENTION * self.space.weights(self._names)

    def rivalry(self, patches: np.ndarray) -> np.ndarray:
        """(pictures, patches): what is taken from every tag's match with each centred patch."""
        if not len(self._rivals):
            return np.zeros(patches.shape[:2], np.float32)
        return RIVALRY * soft_maximum(matches(self._rivals, patches), axis=0)[0]

    def examples(self, patches: np.ndarray, rivalry: np.ndarray, tags: np.ndarray) -> np.ndarray:
        """(tags, width): the part of one picture that stands for each of some tags that it has."""
        shares = self._attention[tags] @ patches.T - ATTENTION * rivalry
        shares = np.exp(shares - shares.max(axis=1, keepdims=True))
        return shares / shares.sum(axis=1, keepdims=True) @ patches

    def take_in(self, tags: np.ndarray, examples: np.ndarray, signs: np.ndarray) -> None:
        """Add one picture's examples of some tags, or take out those whose sign is -1."""
        self._sums[tags] += signs[:, None] * examples
        self.counts[tags] += signs

    def weights(
        self,
        tags: np.ndarray | slice,
        less_sums: np.ndarray | float = 0,
        less_counts: np.ndarray | float = 0,
    ) -> np.ndarray:
        """(tags, width), from all of each tag's examples but some."""
        counts = (self.counts[tags] - less_counts).astype(np.float32)
        learnt = counts[:, None] * self.space.of_examples(self._sums[tags] - less_sums)
        return self.space.weights(unit(learnt + NAME_EXAMPLES * self._names[tags]))

    def _directions_of(self, names: Sequence[str], progress: Progress) -> np.ndarray:
        assert self._encoder
        general = prompted(self._encoder, GENERAL_WORDS, progress).mean(axis=0)
        return self.space.of_texts(
            prompted(self._encoder, names, progress) - GENERAL_SHARE * general
        )

    def evidence(self, grids: PatchGrids) -> np.ndarray:
        """(pictures, tags): each tag's best match in pictures that it has not learnt from."""
        weights = self.weights(slice(None))
        best = np.empty((len(grids), len(weights)), np.float32)
        for rows in few_at_a_time(np.arange(len(grids))):
            patches = self.space.centred(grids, rows)
            best[rows] = (matches(weights, patches) - self.rivalry(patches)).max(axis=2).T
        return best
