"""One kernel ridge regression per tag, each on the points that have an answer for that tag.

Tags answered on the same points form a cohort. Usually there is one, plus a few tags with
some answers more or fewer. Those borrow the first one's factor and correct it by a low-rank
term, and an edit is a correction of the same kind: neither needs a new factor.

Arrays here are (tags, points), so that a cohort's rows are contiguous.
"""

from dataclasses import dataclass

import numpy as np

from annotator_gui.progress import SILENT, Progress
from annotator_gui.taggers.ridge.factors import Factor, Space, make_factor

LARGEST_CORRECTION = 600  # points; beyond this a cohort is cheaper with a factor of its own
KEPT_FACTORS = 4  # each can take a gigabyte; one that was dropped is rebuilt when needed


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
        targets: np.ndarray,
        answered: np.ndarray,
        landmarks: np.ndarray | None = None,
        progress: Progress = SILENT,
    ) -> None:
        self._space = space
        self._landmarks = landmarks
        self._factors: dict[bytes, Factor] = {}
        self._targets = np.where(answered, targets, 0).astype(np.float32, copy=False)
        self._fitted = np.zeros_like(self._targets)
        self._cohorts: list[Cohort] = []
        self._nothing = np.zeros(len(space.points), bool)

        patterns = cohorts_by_size(answered)
        families: list[tuple[np.ndarray, list[np.ndarray]]] = [(self._nothing, [])]
        for tags in patterns:
            distances = [np.count_nonzero(base ^ answered[tags[0]]) for base, _ in families]
            if min(distances) > (0 if tags is patterns[0] else LARGEST_CORRECTION):
                families.append((answered[tags[0]].copy(), [tags]))
            else:
                families[np.argmin(distances)][1].append(tags)
        for base, members in reversed(families):  # the main one last, so that it is kept
            if members:
                self._solve_family(base, members, answered, progress)

    @property
    def largest_correction(self) -> int:
        return max((np.count_nonzero(c.answered ^ c.base) for c in self._cohorts), default=0)

    def held_out(self) -> np.ndarray:
        """Each point's value under the regression that leaves that point out."""
        values = self._fitted - self._targets
        for cohort in self._cohorts:
            values[cohort.tags] *= (1 / (1 - cohort.leverage)).astype(np.float32)
        values += self._targets
        return values

    def predict(self, vectors: np.ndarray) -> np.ndarray:
        """Values (tags, vectors) at placed vectors that are not among the points."""
        values = np.empty((len(self._targets), len(vectors)), np.float32)
        for cohort in self._cohorts:
            factor = self._factor(cohort.base)
            weights = _weights(factor, cohort.answered, factor.covariance(vectors))
            values[cohort.tags] = self._targets[cohort.tags] @ weights.T
        return values

    def weights(self, tag: int, vector: np.ndarray, without: int | None) -> np.ndarray:
        """The weight of each point's target in a tag's value at a vector, one point left out."""
        cohort = next(cohort for cohort in self._cohorts if tag in cohort.tags)
        answered = cohort.answered.copy()
        if without is not None:
            answered[without] = False
        factor = self._factor(cohort.base)
        return _weights(factor, answered, factor.covariance(vector[None]))[0] * answered

    def add_tags(self, count: int) -> None:
        """Append tags that have no answer yet."""
        tags = len(self._targets) + np.arange(count)
        self._targets = np.pad(self._targets, ((0, count), (0, 0)))
        self._fitted = np.pad(self._fitted, ((0, count), (0, 0)))
        nothing = self._nothing
        self._cohorts.append(Cohort(tags, nothing, nothing, np.zeros(len(nothing))))

    def revise(self, points: np.ndarray, targets: np.ndarray, answered: np.ndarray) -> None:
        """Replace all answers at some distinct points. Both arrays are (tags, these points)."""
        targets = np.where(answered, targets, 0)
        shift = targets - self._targets[:, points]
        self._targets[:, points] = targets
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

    def _solve_family(
        self, base: np.ndarray, members: list[np.ndarray], answered: np.ndarray, progress: Progress
    ) -> None:
        """Fit as if every member had the base's answers, then move each to its own."""
        factor, everyone = self._factor(base, progress), np.concatenate(members)
        self._fitted[everyone] = factor.fitted(self._targets[everyone] * base)
        for tags in members:
            cohort = Cohort(tags, base, base, factor.leverage * base)
            points = np.flatnonzero(base ^ answered[tags[0]])
            self._move(cohort, points, ~base[points], self._targets[np.ix_(tags, points)])
            self._cohorts.append(cohort)
            progress.advance(0)

    def _move(
        self, cohort: Cohort, points: np.ndarray, answered: np.ndarray, shift: np.ndarray
    ) -> None:
        """Update a cohort whose `points` are now `answered` or not, their targets shifted."""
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
        self._fitted[cohort.tags] += np.dot(surprise.astype(np.float32), weights)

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


def cohorts_by_size(answered: np.ndarray) -> list[np.ndarray]:
    """The tags, grouped by which points they are answered on; the most answers first."""
    return sorted(_alike(answered), key=lambda tags: -len(tags) * answered[tags[0]].sum())


def _alike(masks: np.ndarray) -> list[np.ndarray]:
    """The row numbers of a boolean matrix, grouped by equal rows."""
    rows: dict[bytes, list[int]] = {}
    for row, packed in enumerate(np.packbits(masks, axis=1)):
        rows.setdefault(packed.tobytes(), []).append(row)
    return [np.array(members) for members in rows.values()]
