"""One kernel ridge regression per tag, each on the points that have an answer for that tag.

Tags answered on the same points form a cohort. Usually there is one, plus a few tags with
some answers more or fewer. Those borrow the first one's factor and correct it by a low-rank
term, and an edit is a correction of the same kind: neither needs a new factor.

Arrays here are (tags, points), so that a tag's row is contiguous.
"""

from dataclasses import dataclass

import numpy as np

from annotator_gui.dataset.blocks import row_blocks
from annotator_gui.dataset.labels import UNKNOWN, YES
from annotator_gui.progress import SILENT, Progress
from annotator_gui.taggers.ridge.factors import Factor, Space, make_factor
from annotator_gui.taggers.ridge.kernel import chunks

LARGEST_CORRECTION = 600  # points; beyond this a cohort is cheaper with a factor of its own
KEPT_FACTORS = 4  # each can take a gigabyte; one that was dropped is rebuilt when needed
TAGS_AT_A_TIME = 320


@dataclass
class Cohort:
    tags: np.ndarray
    answered: np.ndarray  # (points,) bool
    base: np.ndarray  # (points,) bool: the training points of the factor that it borrows
    leverage: np.ndarray  # (points,): as a factor's, and 0 where not answered


class Regressions:
    def __init__(
        self,
        space: Space,
        answers: np.ndarray,
        prior: np.ndarray,
        landmarks: np.ndarray | None = None,
        progress: Progress = SILENT,
    ) -> None:
        """The `prior` is each value before any answer. It is overwritten with the fitted one."""
        self._space, self._landmarks = space, landmarks
        self._factors: dict[bytes, Factor] = {}
        self._yes, self._fitted = answers == YES, prior
        self._cohorts: list[Cohort] = []
        self._nothing = np.zeros(len(space.points), bool)

        families: list[tuple[np.ndarray, list[np.ndarray]]] = [(self._nothing, [])]
        for place, tags in enumerate(cohorts_by_size(answers)):
            answered = answers[tags[0]] != UNKNOWN
            distances = [np.count_nonzero(base ^ answered) for base, _ in families]
            if min(distances) > (LARGEST_CORRECTION if place else 0):
                families.append((answered, [tags]))
            else:
                families[np.argmin(distances)][1].append(tags)
        for base, members in reversed(families):  # the largest last, so that its factor is kept
            for tags in members:
                answered = answers[tags[0]] != UNKNOWN
                self._solve(tags, answered, self._factor(base, progress), progress)

    def held_out(self, points: np.ndarray) -> np.ndarray:
        """Values (points, tags), each from the regression that leaves that point out."""
        cohort_of = np.empty(len(self._yes), int)
        for number, cohort in enumerate(self._cohorts):
            cohort_of[cohort.tags] = number
        leverages = np.array([cohort.leverage[points] for cohort in self._cohorts])
        values = self._fitted.take(points, axis=1)
        own_part = values - self._yes.take(points, axis=1)
        own_part *= (leverages / (1 - leverages)).astype(np.float32)[cohort_of]
        values += own_part
        return np.ascontiguousarray(values.T)

    def predict(self, vectors: np.ndarray, prior: np.ndarray) -> np.ndarray:
        """What to add to the prior at other placed vectors, given the `prior` at the points."""
        values = np.empty((len(prior), len(vectors)), np.float32)
        for cohort in self._cohorts:
            factor = self._factor(cohort.base)
            targets = (self._yes[cohort.tags] - prior[cohort.tags]) * cohort.answered
            for some in chunks(len(vectors), 256):
                weights = _weights(factor, cohort.answered, factor.covariance(vectors[some]))
                values[cohort.tags, some] = targets @ weights.T
        return values

    def weights(self, tag: int, vector: np.ndarray, without: int | None) -> np.ndarray:
        """The weight of each point's answer in a tag's value at a vector, one point left out."""
        cohort = next(cohort for cohort in self._cohorts if tag in cohort.tags)
        answered = cohort.answered.copy()
        if without is not None:
            answered[without] = False
        factor = self._factor(cohort.base)
        return _weights(factor, answered, factor.covariance(vector[None]))[0] * answered

    def add_tags(self, prior: np.ndarray) -> None:
        """Append tags that have no answer yet."""
        tags, nothing = len(self._yes) + np.arange(len(prior)), self._nothing
        self._yes = np.pad(self._yes, ((0, len(prior)), (0, 0)))
        self._fitted = np.vstack([self._fitted, prior])
        self._cohorts.append(Cohort(tags, nothing, nothing, np.zeros(len(nothing))))

    def revise(self, points: np.ndarray, answers: np.ndarray) -> None:
        """Replace all answers (tags, these points) at some distinct points."""
        answered, yes = answers != UNKNOWN, answers == YES
        shift = yes.astype(np.float32) - self._yes[:, points]
        self._yes[:, points] = yes
        revised: dict[bytes, Cohort] = {}
        for old in self._cohorts:
            for part in _alike(answered[old.tags]):
                tags = old.tags[part]
                new = Cohort(tags, old.answered, old.base, old.leverage)
                self._move(new, points, answered[tags[0]], shift[tags])
                twin = revised.setdefault(_key(new.answered) + _key(new.base), new)
                if twin is not new:
                    twin.tags = np.concatenate([twin.tags, tags])
        self._cohorts = list(revised.values())

    def _solve(
        self, tags: np.ndarray, answered: np.ndarray, factor: Factor, progress: Progress
    ) -> None:
        """Fit on the factor's points, with no for a missing answer, and then correct that."""
        base = factor.trained
        for some in chunks(len(tags), TAGS_AT_A_TIME):
            block = tags[some]
            self._fitted[block] += factor.fitted((self._yes[block] - self._fitted[block]) * base)
            progress.advance(0)
        cohort = Cohort(tags, base, base, factor.leverage * base)
        points = np.flatnonzero(base ^ answered)
        self._move(cohort, points, answered[points], self._yes[np.ix_(tags, points)])
        self._cohorts.append(cohort)

    def _move(
        self, cohort: Cohort, points: np.ndarray, answered: np.ndarray, shift: np.ndarray
    ) -> None:
        """Update a cohort whose `points` are now `answered` or not, and have gained `shift` yeses.

        Each point's surprise spreads to the others by its weights in the new regression.
        """
        gained = answered.astype(np.int8) - cohort.answered[points]  # +1, 0 or -1
        changed = (gained != 0) | shift.any(axis=0)
        if not changed.any():
            return
        points, gained, shift = points[changed], gained[changed], shift[:, changed]
        cohort.answered = cohort.answered.copy()
        cohort.answered[points] = answered[changed]
        factor = self._factor(cohort.base)
        weights = _weights(factor, cohort.answered, factor.covariance_of(points))
        surprise = shift - gained * self._fitted[np.ix_(cohort.tags, points)]
        surprised = np.flatnonzero(surprise.any(axis=1))
        for some in row_blocks(len(surprised), weights.shape[1]):
            self._fitted[cohort.tags[surprised[some]]] += np.dot(surprise[surprised[some]], weights)

        toggled = gained != 0
        points, weights = points[toggled], weights[toggled]
        among = weights[:, points].astype(np.float64)
        solved = np.linalg.inv(np.diag(gained[toggled]) - among).astype(np.float32) @ weights
        cohort.leverage = cohort.leverage - np.einsum("ij,ij->j", weights, solved)
        cohort.leverage[points] = among.diagonal()
        cohort.leverage *= cohort.answered

    def _factor(self, base: np.ndarray, progress: Progress = SILENT) -> Factor:
        factor = self._factors.pop(key := _key(base), None)
        if factor is None:
            if len(self._factors) == KEPT_FACTORS:
                del self._factors[next(iter(self._factors))]
            factor = make_factor(self._space, base, self._landmarks, progress)
        self._factors[key] = factor
        return factor


def _weights(factor: Factor, answered: np.ndarray, covariance: np.ndarray) -> np.ndarray:
    """Rows of Σ / penalty, turned from the factor's training points to the `answered` ones.

    By Woodbury's identity. Taking an answer away is adding one with a negative penalty.
    """
    penalty = factor.space.penalty
    differing = np.flatnonzero(answered ^ factor.trained)
    if len(differing):
        rows = factor.covariance_of(differing)
        among = rows[:, differing] + np.diag(np.where(answered[differing], penalty, -penalty))
        shares = np.linalg.solve(among.T, covariance[:, differing].T).T
        covariance = covariance - np.dot(shares.astype(np.float32), rows)
    return covariance / penalty


def _key(mask: np.ndarray) -> bytes:
    return np.packbits(mask).tobytes()


def cohorts_by_size(answers: np.ndarray) -> list[np.ndarray]:
    """The tags, grouped by which points they are answered on; the most answers first."""
    answered = answers != UNKNOWN
    return sorted(_alike(answered), key=lambda tags: -len(tags) * answered[tags[0]].sum())


def _alike(masks: np.ndarray) -> list[np.ndarray]:
    """The row numbers of a boolean matrix, grouped by equal rows."""
    rows: dict[bytes, list[int]] = {}
    for row, packed in enumerate(np.packbits(masks, axis=1)):
        rows.setdefault(packed.tobytes(), []).append(row)
    return [np.array(members) for members in rows.values()]
