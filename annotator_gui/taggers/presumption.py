"""The noes that a tagger presumes, for a tag whose evidence is yeses alone.

From those, the best guess is that every image has the tag. So some unanswered images stand in for
noes. They are seen by the tagger only: the labels still say unknown. A tag that was put to a fair
sample of the images needs none, however common it turned out to be.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from annotator_gui.arrays import subsample
from annotator_gui.dataset.labels import (
    ALL,
    IS_KNOWN,
    IS_NO,
    IS_YES,
    NO,
    ORIGIN,
    UNKNOWN,
    YES,
    Index,
    Labels,
    Origin,
)
from annotator_gui.features.extractor import Layout
from annotator_gui.features.sphere import Sphere

# Images drawn at random for each yes that no real no balances. Yeses with nothing in common then
# give low scores, while few of the draws fall among yeses that are alike. The larger the
# vocabulary, the rarer a tag tends to be, and the more are drawn: the root of its size.
FEWEST_DRAWS, MOST_DRAWS = 4, 16
# A tag that was put to this share of the answered images, and denied this often, is just common.
FAIR_SHARE, FAIR_NOES = 0.9, 5
FEWEST_SURVEYED = 8  # images labelled as a whole: a tag may be on fewer by luck
MOST_VOLUNTEERED = 0.2  # how far yeses on other images may raise a tag's rate above theirs
# The mean cosine among images picked for one tag is mostly above 0.1, and among n random ones
# within about 0.35 / n of 0. Images that have hardly any other tag were probably picked, so they
# must be more plainly random.
PICKED_COSINE, COSINE_NOISE, PICKED_ALONE_COSINE = 0.05, 0.35, 0.015
USUAL_IMAGES, COMPARED_IMAGES = 512, 128


@dataclass(frozen=True)
class Coverage:
    """What the answers alone do not show of how they were gathered."""

    complete: np.ndarray  # (images,) bool: labelled as a whole
    # Where a label file gave yeses only, a tag of its own that it left out likely means no.
    listed_images: np.ndarray  # (images,) bool: the partly labelled ones, in such a file
    listed_tags: np.ndarray  # (tags,) bool: those that it gives to any image

    @classmethod
    def of(cls, labels: Labels, imported: Labels) -> Self:
        known = imported.count_per_image(IS_KNOWN)
        partial = ~imported.complete & (known > 0) & (known < len(imported.tags))
        denying = partial & imported.has_any(IS_NO)
        # A file that denies tags on its other partial rows means unknown by a gap.
        listed = partial & ~denying & (np.count_nonzero(denying) < FAIR_NOES)
        # By origin, which follows a tag through its renaming.
        from_file = labels.count_per_tag(IS_YES & (ORIGIN == Origin.IMPORTED)) > 0
        return cls(labels.complete.copy(), listed, from_file & listed.any())

    @classmethod
    def of_answers(cls, labels: Labels) -> Self:
        """For answers that came from no file."""
        nothing = (np.zeros(size, bool) for size in labels.shape)
        return cls(labels.complete.copy(), *nothing)

    def at(self, rows: np.ndarray) -> Self:
        return type(self)(self.complete[rows], self.listed_images[rows], self.listed_tags)


class SampleLikeness:
    """Tells a fair sample of the points from some that were picked for what they show."""

    def __init__(
        self, values: np.ndarray, layout: Layout, rows: np.ndarray, may_train: np.ndarray
    ) -> None:
        """The points' vectors are those `rows` of the values."""
        self._values, self._layout, self._rows, self._may_train = values, layout, rows, may_train

    def __call__(self, points: np.ndarray) -> float:
        """How much more alike the points in a mask are than any: near 0 for a fair sample."""
        return self._mean_cosine(subsample(self._rows[points], COMPARED_IMAGES)) - self._usual

    @cached_property
    def _usual(self) -> float:
        """It is above 0 where a few unusual images pull the mean away from the rest."""
        return max(0.0, self._mean_cosine(subsample(self._rows[self._may_train], USUAL_IMAGES)))

    def _mean_cosine(self, rows: np.ndarray) -> float:
        vectors = self._sphere(self._values[rows])
        count, total = len(vectors), vectors.sum(axis=0)
        return float(total @ total - np.square(vectors).sum()) / (count * (count - 1))

    @cached_property
    def _sphere(self) -> Sphere:
        usual = subsample(self._rows[self._may_train], USUAL_IMAGES)
        return Sphere(self._values[usual], self._layout)


class Presumption:
    def __init__(
        self,
        labels: Labels,
        may_train: np.ndarray,
        coverage: Coverage,
        likeness: Callable[[np.ndarray], float],
    ) -> None:
        """The labels hold only what may be learnt from. `likeness` is a `SampleLikeness`."""
        self._order = np.random.default_rng(0).permutation(np.flatnonzero(may_train))
        self._turn = np.full(len(may_train), len(may_train))
        self._turn[self._order] = np.arange(len(self._order))
        self._listed, self._listed_points = coverage.listed_tags.copy(), coverage.listed_images
        self._per_yes = int(np.clip(len(labels.tags) ** 0.5, FEWEST_DRAWS, MOST_DRAWS))
        self._yeses, self._noes = _counts(labels)
        self._answered = labels.has_any(IS_KNOWN)
        self._draws: np.ndarray  # (tags,): how many of the points in `_order` are presumed noes
        self._fair = np.zeros(len(labels.tags), bool)  # like the settings, this waits for a refit
        self._decide()
        tag_counts = labels.count_per_image(IS_YES)

        def is_typical(points: np.ndarray, denied: bool = False) -> bool:
            described = denied or np.mean(tag_counts[points] > 1) >= 0.5
            most = PICKED_COSINE if described else PICKED_ALONE_COSINE
            return bool(likeness(points) < most + COSINE_NOISE / points.sum())

        self._take_typing_for_a_list(labels, coverage, tag_counts, is_typical)
        # With fewer answers than this, no tag can have been sampled fairly.
        enough = self._yeses + self._noes >= FEWEST_SURVEYED
        for tag in np.flatnonzero(self.drawing & enough).tolist():
            self._fair[tag] = self._sampled_fairly(labels.column(tag), tag, coverage, is_typical)
        self._decide()

    def __call__(self, labels: Labels, points: Index = ALL, tags: Index = ALL) -> np.ndarray:
        """The answers (points, tags), with the presumed noes among them."""
        answers = labels.block(points, tags)
        if (listed := self._listed_points[points] & self._answered[points]).any():
            answers[(answers == UNKNOWN) & listed[:, None] & self._listed[tags]] = NO
        if len(places := np.flatnonzero(self.drawing[tags])):
            drawn = self._turn[points, None] < self._draws[tags][places]
            answers[:, places] = np.where(
                drawn & (answers[:, places] == UNKNOWN), NO, answers[:, places]
            )
        return answers

    def applied(self, labels: Labels, points: np.ndarray) -> Labels:
        """The same answers as a call gives, in sparse form."""
        taken = labels.take(points)
        listed = np.flatnonzero(self._listed_points[points] & self._answered[points])
        taken.fill(listed, np.flatnonzero(self._listed), ~IS_KNOWN, NO)
        tags, by_turn = np.flatnonzero(self.drawing), np.argsort(self._turn[points])
        counts = self._turn[points[by_turn]].searchsorted(self._draws[tags])
        rows = np.concatenate([by_turn[:0], *(by_turn[:count] for count in counts)])
        unknown = taken.at(rows, columns := tags.repeat(counts), ~IS_KNOWN)
        taken.set_pairs(rows[unknown], columns[unknown], NO)
        return taken

    @property
    def drawing(self) -> np.ndarray:
        """A mask of the tags with noes drawn at random, which cannot tell how good a score is."""
        return self._draws > 0

    def revise(
        self, points: np.ndarray, before: Labels, after: Labels, most: int
    ) -> tuple[np.ndarray, np.ndarray]:
        """Follow an edit. Returns the other points whose presumed noes have changed, and a mask
        of the tags left out of that, since more than the `most` points are affected."""
        gained, lost = _counts(after), _counts(before)
        self._yeses, self._noes = (
            self._yeses + gained[0] - lost[0],
            self._noes + gained[1] - lost[1],
        )
        answered = after.has_any(IS_KNOWN)
        relisted = (self._listed_points[points] & (self._answered[points] ^ answered)).any()
        self._answered[points], draws = answered, self._draws
        self._decide()
        sweeping = np.abs(self._draws - draws) > most
        sweeping |= self._listed & relisted & (len(points) > most)
        ends = np.sort([draws, self._draws], axis=0).T[(draws != self._draws) & ~sweeping]
        return np.concatenate([points[:0], *(self._order[a:b] for a, b in ends)]), sweeping

    def renumber(self, columns: np.ndarray, labels: Labels) -> None:
        """Follow the labels to another vocabulary, whose tags were in these columns, or in -1."""
        self._listed, self._fair = (
            np.append(mask, False)[columns] for mask in (self._listed, self._fair)
        )
        self._yeses, self._noes = _counts(labels)
        draws = np.append(self._draws, 0)[columns]
        self._decide()
        self._draws = np.where(columns < 0, self._draws, draws)

    def _take_typing_for_a_list(
        self,
        labels: Labels,
        coverage: Coverage,
        tag_counts: np.ndarray,
        is_typical: Callable[..., bool],
    ) -> None:
        """Someone who types several tags on one ordinary image after another, confirming none, has
        in effect listed them. A tag on most of those images is then common, and not picked."""
        typed = self._answered & ~coverage.complete & (labels.count_per_image(IS_NO) <= 1)
        if self._listed_points.any() or typed.sum() < max(
            FEWEST_SURVEYED, self._answered.sum() / 2
        ):
            return
        common = labels.count_per_tag(IS_YES, typed) >= typed.sum() / 2
        if common.any() and np.mean(tag_counts[typed] > 1) >= 0.5 and is_typical(typed):
            self._listed, self._listed_points = common, typed
            self._decide()

    def _sampled_fairly(
        self,
        answers: np.ndarray,
        tag: int,
        coverage: Coverage,
        is_typical: Callable[..., bool],
    ) -> bool:
        """Whether one tag's answers (points,) show how common it is."""
        listed = self._listed_points & self._answered & self._listed[tag]
        yes, asked = answers == YES, (answers != UNKNOWN) | listed
        whole = (coverage.complete & self._answered) | listed
        surveyed = whole & asked
        denied = np.count_nonzero(asked & ~yes) >= FAIR_NOES
        if (
            surveyed.sum() >= max(FEWEST_SURVEYED, FAIR_SHARE * whole.sum())
            and yes[asked].mean() <= yes[surveyed].mean() + MOST_VOLUNTEERED
            and (denied or is_typical(surveyed))
        ):
            return True
        return bool(denied) and is_typical(asked, denied=True)

    def _decide(self) -> None:
        yeses = self._yeses
        omitted = np.count_nonzero(self._listed_points & self._answered) - yeses
        noes = self._noes + self._listed * omitted.clip(0)
        asked = yeses + noes >= FAIR_SHARE * np.count_nonzero(self._answered)
        fair = self._fair | (asked & (noes >= FAIR_NOES)) | (yeses + noes >= len(self._order))
        self._draws = (self._per_yes * (yeses - noes) * ~fair).clip(0, len(self._order))


def _counts(labels: Labels) -> tuple[np.ndarray, np.ndarray]:
    return labels.count_per_tag(IS_YES), labels.count_per_tag(IS_NO)
