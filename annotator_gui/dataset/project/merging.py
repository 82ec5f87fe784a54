"""The three-way merge of one set of images: our labels, what the files said, and what they say."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from annotator_gui.dataset.blocks import row_blocks
from annotator_gui.dataset.labels import (
    ALL,
    CODE,
    IS_ANSWERED,
    IS_KNOWN,
    IS_UNCONFIRMED,
    NO,
    ORIGIN,
    PER_IMAGE,
    STATE,
    UNKNOWN,
    YES,
    Labels,
    Origin,
)

IS_OWN = IS_ANSWERED & (ORIGIN != Origin.IMPORTED)  # a person gave it here


class Merged(NamedTuple):
    labels: Labels
    disputed: tuple[np.ndarray, np.ndarray]  # the positions and columns at which ours stayed
    disputed_splits: np.ndarray  # positions


@dataclass
class ThreeWays:
    """All three have the same images and one vocabulary. Masks are by image or by tag."""

    ours: Labels
    said: Labels
    says: Labels
    vouched: np.ndarray  # a person has confirmed the image's tags, whatever their origins
    # The files may take back an answer of ours that they had. They may not if they have lost the
    # image's entry, if it has been renamed, or if they are not the files that had it.
    may_overrule: np.ndarray
    implied: np.ndarray  # tags that a labelled image denies by not naming them
    vanished: np.ndarray  # tags that the files no longer have
    states_noes: bool
    # For a return to a source that is known: which pairs may follow it though it has not changed,
    # by image and by tag, and the labels of the source that was in use meanwhile.
    lossy: tuple[np.ndarray, np.ndarray] | None = None
    meanwhile: Labels | None = None

    def merged(self) -> Merged:
        both = np.flatnonzero(self.said.complete & self.says.complete)
        taken, said, says = self.says.copy(), self.said.copy(), self.says.copy()
        for labels, tags in ((taken, self.vanished), (said, self.implied), (says, self.implied)):
            labels.fill(both, np.flatnonzero(tags), ~IS_KNOWN, NO)
        result = self.ours.copy()
        # An image that is just as the files had it becomes just as they have it, in their order.
        is_plain = ~self.ours.differs_from(self.said, CODE) & (self.may_overrule | ~self.vouched)
        is_plain &= self.lossy is None
        result.put(plain := np.flatnonzero(is_plain), taken.take(plain))
        rest, disputed = np.flatnonzero(~is_plain), [np.zeros((2, 0), np.int64)]
        for some in row_blocks(len(rest), len(result.tags)):
            rows = rest[some]
            takes, disputes = self._decided(rows, said.block(rows), says.block(rows))
            places, columns = np.nonzero(takes)
            codes = taken.block(rows, ALL, CODE)[takes]
            result.set_pairs(rows[places], columns, STATE[codes], ORIGIN[codes])
            places, columns = np.nonzero(disputes)
            disputed.append(np.stack([rows[places], columns]))
        result.order_like(rest, self.says)
        self._merge_per_image(result)
        ours, before, now = self.ours.splits, self.said.splits, self.says.splits
        splits = np.flatnonzero((now != before) & (ours != before) & (ours != now) & (now > 0))
        rows, columns = np.concatenate(disputed, axis=1)
        return Merged(result, (rows, columns), splits)

    def _decided(
        self, rows: np.ndarray, said: np.ndarray, says: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """For each pair: whether to take the files' answer, and whether it is in dispute."""
        codes = self.ours.block(rows, ALL, CODE)
        ours, is_unconfirmed = STATE[codes], IS_UNCONFIRMED[codes]
        is_own = IS_OWN[codes] | (IS_ANSWERED[codes] & self.vouched[rows, None])
        is_news, differs = said != says, ours != says
        had_ours = ours == said
        gives_way = np.where(is_own, had_ours & self.may_overrule[rows, None], ~is_unconfirmed)
        takes = is_news & ((differs & gives_way) | (is_unconfirmed & (says != UNKNOWN)))
        # A list that lacks a tag of ours, and never had it, does not disagree.
        denies = (says == NO) & (had_ours | self.states_noes)
        disputes = is_news & differs & is_own & ~gives_way & ((says == YES) | denies)
        if self.lossy:
            was_unknown = (ours == UNKNOWN) & (says == NO)
            was_unknown &= self.lossy[0][rows, None] & self.lossy[1]
            takes |= differs & ~is_own & ~is_unconfirmed & ~was_unknown
        return takes, disputes

    def _merge_per_image(self, result: Labels) -> None:
        for name in PER_IMAGE:
            ours, said, says = (getattr(each, name) for each in (self.ours, self.said, self.says))
            follows = (says != said) & (ours == said)
            if self.meanwhile and self.lossy:
                is_lossy = self.lossy[0] & (name == "complete")
                follows |= (ours == getattr(self.meanwhile, name)) & ~is_lossy
            if name == "complete":
                follows &= says | self.may_overrule | ~self.vouched
            getattr(result, name)[:] = np.where(follows, says, ours)
