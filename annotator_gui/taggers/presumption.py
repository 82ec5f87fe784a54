"""The noes that a tagger presumes, for a tag whose evidence is yeses alone.

From those, the best guess is that every image has the tag. So some unanswered images stand in for
noes. They are seen by the tagger only: the labels still say unknown. A tag that was put to a fair
sample of the images needs none, however common it turned out to be.

Arrays here are (tags, points), as in the ridge's regression.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from typing import Self

import numpy as np

from annotator_gui.arrays import subsample
from annotator_gui.dataset.blocks import count_per_row
from annotator_gui.dataset.labels import (
    IS_KNOWN,
    IS_NO,
    IS_YES,
    NO,
    ORIGIN,
    UNKNOWN,
    YES,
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
# The mean cosine among images picked for one tag is above 0.1, and among n random ones within
# about 0.4 / n of 0.
PICKED_COSINE, COSINE_NOISE = 0.05, 0.4
USUAL_IMAGES, COMPARED_IMAGES = 512, 128


@dataclass(frozen=True)
class Coverage:
    """What the answers alone do not show of how they were gathered."""

    complete: np.ndarray  # (images,) bool: labelled as a whole
    # Where a label file gave yeses only, a tag of its own that it left out likely means no.
    listed_images: np.ndarray  # (images,) bool: the partly labelled ones, in such a file
    listed_tags: np.ndarray  # (tags,) bool: those that it gives to any image

    @classmethod
    def of(cls, labels: Labels, imported: Labels, tags: list[str], images: int) -> Self:
        """For a vocabulary, and for so many images, of which those of the labels are the last."""
        count, known = len(labels.complete), imported.count_per_image(IS_KNOWN)
        partial = ~imported.complete & (known > 0) & (known < len(imported.tags))
        denying = partial & imported.has_any(IS_NO)
        # A file that denies tags on its other partial rows means unknown by a gap.
        listed = partial & ~denying & (np.count_nonzero(denying) < FAIR_NOES)
        # By origin, which follows a tag through its renaming.
        from_file = labels.count_per_tag(IS_YES & (ORIGIN == Origin.IMPORTED))
        given = set(compress(labels.tags, from_file))
        before = images - count, 0
        listed_tags = np.array([tag in given for tag in tags], bool)
        return cls(np.pad(labels.complete, before), np.pad(listed, before), listed_tags)

    @classmethod
    def of_answers(cls, answers: np.ndarray) -> Self:
        """For plain answers (images, tags), in which a row without an unknown is complete."""
        complete = answers.min(axis=1, initial=NO) != UNKNOWN
        return cls(complete, np.zeros_like(complete), np.zeros(answers.shape[1], bool))

    def at(self, rows: np.ndarray) -> Self:
        return type(self)(self.complete[rows], self.listed_images[rows], self.listed_tags)


class Typicality:
    """Tells a fair sample of the points from some that were picked for what they show."""

    def __init__(
        self, values: np.ndarray, layout: Layout, rows: np.ndarray, may_train: np.ndarray
    ) -> None:
        """The points' vectors are those `rows` of the values."""
        self._values, self._layout, self._rows, self._may_train = values, layout, rows, may_train

    def __call__(self, points: np.ndarray) -> bool:
        """Whether the points in a mask are no more like each other than any others are."""
        vectors = self._sphere(self._values[subsample(self._rows[points], COMPARED_IMAGES)])
        count, total = len(vectors), vectors.sum(axis=0)
        cosine = (total @ total - np.square(vectors).sum()) / (count * (count - 1))
        return bool(cosine < PICKED_COSINE + COSINE_NOISE / count)

    @cached_property
    def _sphere(self) -> Sphere:
        usual = subsample(self._rows[self._may_train], USUAL_IMAGES)
        return Sphere(self._values[usual], self._layout)


class Presumption:
    def __init__(
        self,
        answers: np.ndarray,
        may_train: np.ndarray,
        coverage: Coverage,
        is_typical: Callable[[np.ndarray], bool],
    ) -> None:
        """`is_typical` says whether the points in a mask look like the rest."""
        self._order = np.random.default_rng(0).permutation(np.flatnonzero(may_train))
        self._turn = np.full(len(may_train), len(may_train))
        self._turn[self._order] = np.arange(len(self._order))
        self._listed, self._listed_points = coverage.listed_tags, coverage.listed_images
        self._per_yes = int(np.clip(len(answers) ** 0.5, FEWEST_DRAWS, MOST_DRAWS))
        self._yeses, self._noes = _counts(answers)
        self._answered = _answered(answers)
        self._draws: np.ndarray  # (tags,): how many of the points in `_order` are presumed noes
        self._fair = np.zeros(len(answers), bool)  # like the settings, this waits for a refit
        self._decide()
        for tag in np.flatnonzero(self.drawing).tolist():
            self._fair[tag] = self._sampled_fairly(answers[tag], tag, coverage, is_typical)
        self._decide()

    def __call__(self, answers: np.ndarray, points: np.ndarray, tags: np.ndarray) -> np.ndarray:
        """The answers of some tags at some points, with the presumed noes written into them."""
        turn, listed = self._turn[points], (self._listed_points & self._answered)[points]
        for row in np.flatnonzero((self._listed[tags] & listed.any()) | self.drawing[tags]):
            presumed = (turn < self._draws[tags[row]]) | (listed & self._listed[tags[row]])
            answers[row, presumed & (answers[row] == UNKNOWN)] = NO
        return answers

    @property
    def drawing(self) -> np.ndarray:
        """A mask of the tags with noes drawn at random, which cannot tell how good a score is."""
        return self._draws > 0

    def revise(
        self, points: np.ndarray, before: np.ndarray, after: np.ndarray, most: int
    ) -> tuple[np.ndarray, np.ndarray]:
        """Follow an edit. Returns the other points whose presumed noes have changed, and a mask
        of the tags left out of that, since more than the `most` points are affected."""
        gained, lost = _counts(after), _counts(before)
        self._yeses, self._noes = (
            self._yeses + gained[0] - lost[0],
            self._noes + gained[1] - lost[1],
        )
        relisted = (self._listed_points[points] & (self._answered[points] ^ _answered(after))).any()
        self._answered[points], draws = _answered(after), self._draws
        self._decide()
        sweeping = np.abs(self._draws - draws) > most
        sweeping |= self._listed & relisted & (len(points) > most)
        ends = np.sort([draws, self._draws], axis=0).T[(draws != self._draws) & ~sweeping]
        return np.concatenate([points[:0], *(self._order[a:b] for a, b in ends)]), sweeping

    def add_tags(self, count: int) -> None:
        self._listed, self._fair, self._yeses, self._noes, self._draws = (
            np.pad(values, (0, count)) for values in self._per_tag()
        )

    def keep_tags(self, tags: np.ndarray) -> None:
        self._listed, self._fair, self._yeses, self._noes, self._draws = (
            values[tags] for values in self._per_tag()
        )

    def _per_tag(self) -> tuple[np.ndarray, ...]:
        return self._listed, self._fair, self._yeses, self._noes, self._draws

    def _sampled_fairly(
        self,
        answers: np.ndarray,
        tag: int,
        coverage: Coverage,
        is_typical: Callable[[np.ndarray], bool],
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
        return bool(denied) and is_typical(asked)

    def _decide(self) -> None:
        yeses = self._yeses
        omitted = np.count_nonzero(self._listed_points & self._answered) - yeses
        noes = self._noes + self._listed * omitted.clip(0)
        asked = yeses + noes >= FAIR_SHARE * np.count_nonzero(self._answered)
        fair = self._fair | (asked & (noes >= FAIR_NOES)) | (yeses + noes >= len(self._order))
        self._draws = (self._per_yes * (yeses - noes) * ~fair).clip(0, len(self._order))


def _answered(answers: np.ndarray) -> np.ndarray:
    return answers.max(axis=0, initial=UNKNOWN) != UNKNOWN


def _counts(answers: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    yeses, noes = (count_per_row(answers == state).astype(int) for state in (YES, NO))
    return yeses, noes
