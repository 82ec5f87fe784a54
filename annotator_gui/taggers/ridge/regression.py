"""One kernel ridge regression per tag, each on the points that have an answer for that tag.

Tags answered on the same points form a cohort. Usually there is one, plus a few tags with
some answers more or fewer. Those borrow the first one's factor and correct it by a low-rank
term, and an edit is a correction of the same kind: neither needs a new factor.

Arrays here are (tags, points), so that a tag's row is contiguous.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy.linalg.blas import sgemm
from scipy.sparse import csr_array

from annotator_gui.arrays import chunks
from annotator_gui.dataset.labels import UNKNOWN, YES
from annotator_gui.progress import SILENT, Progress
from annotator_gui.taggers.growing import extended, selected, with_room
from annotator_gui.taggers.ridge.factors import Factor, Factors, Space

LARGEST_CORRECTION = 600  # points; beyond this a cohort is cheaper with a factor of its own
CORRECTION_FLOATS = 25_000_000  # or fewer, where each takes a long row
FLOATS_AT_A_TIME = 12_000_000

Prior = Callable[[np.ndarray], np.ndarray]  # some tags' values before any answer


@dataclass
class Cohort:
    tags: np.ndarray
    answered: np.ndarray  # (points,) bool
    base: np.ndarray  # (points,) bool: the training points of the factor that it borrows
    leverage: np.ndarray  # (points,): as a factor's, and 0 where not answered
    within: np.ndarray  # as a factor's, where the pair's column is answered
    holding_out: csr_array | None = None  # see `Groups.holding_out`; made when first needed


class Regressions:
    def __init__(
        self,
        space: Space,
        answers: np.ndarray,
        prior: Prior,
        landmarks: np.ndarray | None = None,
        progress: Progress = SILENT,
    ) -> None:
        self._factors, self._groups = Factors(space, landmarks), space.groups
        self._yes = with_room(answers == YES, 0)
        self._fitted = with_room(np.zeros(answers.shape, np.float32), 0)
        self._cohorts: list[Cohort] = []
        self._largest_correction = min(LARGEST_CORRECTION, CORRECTION_FLOATS // len(space.points))
        self._nothing = np.zeros(len(space.points), bool)
        self._solve_all(np.arange(len(answers)), answers, prior, progress)

    def solve_anew(
        self, tags: np.ndarray, answers: np.ndarray, prior: Prior, progress: Progress
    ) -> None:
        """Replace all answers (these tags, points) of some tags."""
        self._yes[tags] = answers == YES
        self._renumber(np.where(np.isin(every := np.arange(len(self._yes)), tags), -1, every))
        self._solve_all(tags, answers, prior, progress)

    def overgrown(self) -> np.ndarray:
        """A mask of the tags whose corrections have come to slow each edit."""
        overgrown = np.zeros(len(self._yes), bool)
        for cohort in self._cohorts:
            differing = np.count_nonzero(cohort.answered ^ cohort.base)
            overgrown[cohort.tags] = differing > 1.25 * self._largest_correction
        return overgrown

    def held_out(self, points: np.ndarray, labelled: np.ndarray | bool = True) -> np.ndarray:
        """Values (points, tags), each from the regression that leaves that point's group out.

        A point that is not `labelled` learns from its group too, unless it is answered itself.
        """
        cohort_of = np.empty(len(self._yes), int)
        for number, cohort in enumerate(self._cohorts):
            cohort_of[cohort.tags] = number
        leverages = np.array([cohort.leverage[points] for cohort in self._cohorts])
        values = self._fitted.take(points, axis=1)
        own_part = values - self._yes.take(points, axis=1)
        own_part *= (leverages / (1 - leverages)).astype(np.float32)[cohort_of]
        own_part[:, shared := self._groups.shared[points]] = 0
        values += own_part
        for cohort in self._cohorts if shared.any() else ():
            places = np.flatnonzero(shared & (labelled | cohort.answered[points]))
            values[np.ix_(cohort.tags, places)] += self._groups_part(cohort, points[places])
        return np.ascontiguousarray(values.T)

    def _groups_part(self, cohort: Cohort, points: np.ndarray) -> np.ndarray:
        """What to add to fitted values (the cohort's tags, points) to take their groups out."""
        if cohort.holding_out is None:
            cohort.holding_out = self._groups.holding_out(cohort.within, cohort.answered)
        shares = cohort.holding_out[points]
        members, columns = np.unique(shares.indices, return_inverse=True)
        shares = csr_array((shares.data, columns, shares.indptr), (len(points), len(members)))
        cells = np.ix_(cohort.tags, members)
        return (shares @ (self._fitted[cells] - self._yes[cells]).T).T

    def predict(
        self, vectors: np.ndarray, prior: np.ndarray, without: int | None = None
    ) -> np.ndarray:
        """What to add to the prior at other placed vectors, given the `prior` at the points.

        `without` is a point whose group is left out.
        """
        values = np.empty((len(prior), len(vectors)), np.float32)
        for cohort in self._cohorts:
            factor = self._factors.on(cohort.base)
            answered = self._answered(cohort, without)
            targets = (self._yes[cohort.tags] - prior[cohort.tags]) * answered
            for some in chunks(len(vectors), 256):
                weights = _weights(factor, answered, factor.covariance(vectors[some]))
                values[cohort.tags, some] = targets @ weights.T
        return values

    def weights(
        self, tag: int, vector: np.ndarray, without: int | None, labelled: bool = True
    ) -> np.ndarray:
        """The weight of each point's answer in a tag's value at a vector.

        `without` is a point that is left out as in `held_out`.
        """
        cohort = next(cohort for cohort in self._cohorts if tag in cohort.tags)
        apart = without is not None and (labelled or cohort.answered[without])
        answered = self._answered(cohort, without if apart else None)
        factor = self._factors.on(cohort.base)
        return _weights(factor, answered, factor.covariance(vector[None]))[0] * answered

    def _answered(self, cohort: Cohort, without: int | None) -> np.ndarray:
        return cohort.answered if without is None else cohort.answered & ~self._groups.of(without)

    def add_tags(self, prior: np.ndarray) -> None:
        """Append tags that have no answer yet."""
        tags, nothing = len(self._yes) + np.arange(len(prior)), self._nothing
        self._yes = extended(self._yes, np.zeros(prior.shape, bool), 0)
        self._fitted = extended(self._fitted, prior, 0)
        self._cohorts.append(
            Cohort(tags, nothing, nothing, np.zeros(len(nothing)), np.zeros(len(self._groups.rows)))
        )

    def keep_tags(self, tags: np.ndarray) -> None:
        """Only these, in this order."""
        numbers = np.full(len(self._yes), -1)
        numbers[tags] = np.arange(len(tags))
        self._yes, self._fitted = selected(self._yes, tags, 0), selected(self._fitted, tags, 0)
        self._renumber(numbers)

    def revise(self, points: np.ndarray, answers: np.ndarray) -> None:
        """Replace all answers (tags, these points) at some distinct points."""
        answered, yes = answers != UNKNOWN, answers == YES
        shift = yes.astype(np.float32) - self._yes[:, points]
        self._yes[:, points] = yes
        revised: dict[bytes, Cohort] = {}
        for old in self._cohorts:
            for part in _alike(answered[old.tags]):
                tags = old.tags[part]
                new = replace(old, tags=tags)
                self._move(new, points, answered[tags[0]], shift[tags])
                twin = revised.setdefault(_key(new.answered) + _key(new.base), new)
                if twin is not new:
                    twin.tags = np.concatenate([twin.tags, tags])
        self._cohorts = list(revised.values())

    def _renumber(self, numbers: np.ndarray) -> None:
        """Give the cohorts' tags new numbers. One that gets -1 leaves its cohort."""
        for cohort in self._cohorts:
            cohort.tags = numbers[cohort.tags][numbers[cohort.tags] >= 0]
        self._cohorts = [cohort for cohort in self._cohorts if len(cohort.tags)]

    def _solve_all(
        self, tags: np.ndarray, answers: np.ndarray, prior: Prior, progress: Progress
    ) -> None:
        """Fit tags that are in no cohort, with as few new factors as will do."""
        bases = {_key(base): base for base in [self._nothing, *(c.base for c in self._cohorts)]}
        families: list[tuple[np.ndarray, list[np.ndarray]]] = [(b, []) for b in bases.values()]
        for place, rows in enumerate(cohorts_by_size(answers)):
            answered = answers[rows[0]] != UNKNOWN
            distances = [np.count_nonzero(base ^ answered) for base, _ in families]
            if min(distances) > (self._largest_correction if place or self._cohorts else 0):
                families.append((answered, [rows]))
            else:
                families[np.argmin(distances)][1].append(rows)
        for some in chunks(len(tags), FLOATS_AT_A_TIME // answers.shape[1] + 1):
            self._fitted[tags[some]] = prior(tags[some])
        for base, members in families:
            for rows in members:
                answered = answers[rows[0]] != UNKNOWN
                self._solve(tags[rows], answered, self._factors.on(base, progress), progress)

    def _solve(
        self, tags: np.ndarray, answered: np.ndarray, factor: Factor, progress: Progress
    ) -> None:
        """Fit on the factor's points, with no for a missing answer, and then correct that."""
        base = factor.trained
        for some in chunks(len(tags), FLOATS_AT_A_TIME // len(base) + 1):
            block = tags[some]
            self._fitted[block] += factor.fitted((self._yes[block] - self._fitted[block]) * base)
            progress.advance(0)
        cohort = Cohort(tags, base, base, factor.leverage * base, factor.within)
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
        factor = self._factors.on(cohort.base)
        weights = _weights(factor, cohort.answered, factor.covariance_of(points))
        surprise = shift - gained * self._fitted[np.ix_(cohort.tags, points)]
        self._spread(cohort.tags, surprise, weights)

        toggled = gained != 0
        points, weights = points[toggled], weights[toggled]
        among = weights[:, points].astype(np.float64)
        solved = np.linalg.inv(np.diag(gained[toggled]) - among).astype(np.float32) @ weights
        cohort.leverage = cohort.leverage - np.einsum("ij,ij->j", weights, solved)
        cohort.leverage[points] = among.diagonal()
        cohort.leverage *= cohort.answered
        if len(points) and (groups := self._groups).members:
            within = cohort.within - groups.products(
                weights.T[groups.shared], solved.T[groups.shared]
            )
            place_of = np.full(len(cohort.answered), -1)
            place_of[points] = np.arange(len(points))
            pairs = np.flatnonzero(place_of[groups.columns] >= 0)
            within[pairs] = weights[place_of[groups.columns[pairs]], groups.rows[pairs]]
            cohort.within, cohort.holding_out = within, None

    def _spread(self, tags: np.ndarray, surprise: np.ndarray, weights: np.ndarray) -> None:
        """Add surprise @ weights to those tags' fitted values."""
        surprised = surprise.any(axis=1)
        if np.count_nonzero(surprised) < len(self._fitted) / 8:
            self._fitted[tags[surprised]] += np.dot(surprise[surprised], weights)
        else:  # in place, in one pass
            of_all = np.zeros((len(self._fitted), len(weights)), np.float32)
            of_all[tags] = surprise
            sgemm(1, weights.T, of_all.T, beta=1, c=self._fitted.T, overwrite_c=True)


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
