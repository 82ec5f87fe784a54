"""One kernel ridge regression per tag, each on the points that have an answer for that tag.

Tags answered on the same points form a cohort. Usually there is one, plus a few tags with some
answers more or fewer, which borrow its factor. Arrays here are (tags, points).
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from annotator_gui.dataset.labels import ALL, IS_YES, UNKNOWN, YES
from annotator_gui.progress import SILENT, Progress
from annotator_gui.taggers.ridge.answers import Answers, equal_rows
from annotator_gui.taggers.ridge.cohort import Cohort
from annotator_gui.taggers.ridge.factors import Basis, Factor, Matrix, Probe
from annotator_gui.taggers.ridge.names import NamePrior

LARGEST_CORRECTION = 600  # points; beyond this a cohort is cheaper with a factor of its own,
ALL_CORRECTIONS = 3000  # and so it is once all cohorts together have this many
CORRECTION_FLOATS = 30_000_000  # in all: edits have become slow, and a new fit is due
LENDERS = 4  # factors that a cohort may borrow

# The tags of a cohort, a mask of the points that they are answered on, and the place of the mask
# that it borrows among those that have factors.
Plan = list[tuple[np.ndarray, np.ndarray, int]]


class Regressions:
    def __init__(
        self,
        answers: Answers,
        cohorts: list[tuple[np.ndarray, np.ndarray]],
        names: NamePrior | None,
        basis_for: Callable[[list[np.ndarray]], Basis],
        progress: Progress = SILENT,
    ) -> None:
        """`cohorts` are those of `answers`. `basis_for` is given the masks that need factors."""
        self._answers, self._names = answers, names
        self._cohorts: list[Cohort] = []
        plan, masks = _plan(cohorts, [np.zeros(answers.size, bool), cohorts[0][1]])
        self.basis = basis_for(masks)
        self._untrained = self.basis.untrained()  # for every new tag
        self._solve(plan, [self._untrained], masks[1:], progress)

    @property
    def cluttered(self) -> bool:
        """Whether the corrections of all the cohorts have come to slow each edit."""
        return sum(cohort.weights.size for cohort in self._cohorts) > CORRECTION_FLOATS

    def solve_anew(self, wanted: np.ndarray, progress: Progress) -> None:
        """Fit the tags in a mask to their answers as they are now, and any that are overgrown."""
        for cohort in self._cohorts:
            wanted[cohort.tags] |= len(cohort.differing) > 1.25 * LARGEST_CORRECTION
        if not wanted.any():
            return
        self.drop(wanted)
        largest_first = sorted(self._cohorts, key=lambda cohort: -len(cohort.tags))
        lenders = [self._untrained, *dict.fromkeys(cohort.factor for cohort in largest_first)][
            :LENDERS
        ]
        plan, masks = _plan(
            self._answers.cohorts(np.flatnonzero(wanted)), [f.trained for f in lenders]
        )
        self._solve(plan, lenders, masks[len(lenders) :], progress)

    def drop(self, tags: np.ndarray) -> None:
        """Forget the tags in a mask, which are to be solved anew."""
        if tags.any():
            self.renumber(np.where(tags, -1, np.arange(len(tags))))

    def renumber(self, numbers: np.ndarray) -> None:
        """Give the tags new numbers. One that gets -1 is dropped."""
        parts = (cohort.part(np.flatnonzero(numbers[cohort.tags] >= 0)) for cohort in self._cohorts)
        self._cohorts = [replace(part, tags=numbers[part.tags]) for part in parts if len(part.tags)]

    def revise(self, points: np.ndarray, were_yes: np.ndarray) -> None:
        """Follow the answers at some points, of which `were_yes` (tags, points) were the yeses."""
        answers, probe = self._answers.taught(points), self.basis.probe(points)
        prior, answered = self._prior(probe), answers != UNKNOWN
        targets, old_targets = ((answers == YES) - prior) * answered, were_yes - prior
        revised: dict[tuple[int, bytes], Cohort] = {}
        for old in self._cohorts:
            before = old.answered(points)
            for cohort in [old.part(places) for places in equal_rows(answered[old.tags])]:
                gains = targets[cohort.tags] - old_targets[cohort.tags] * before
                cohort = cohort.changed(probe, answered[cohort.tags[0]] != before, gains)
                twin = revised.get(cohort.key)
                revised[cohort.key] = twin.joined(cohort) if twin else cohort
        self._cohorts = list(revised.values())

    def held_out(self, points: np.ndarray, labelled: np.ndarray | bool = True) -> np.ndarray:
        """Scores (points, tags), each from the regression that leaves that point's group out.

        A point that is not `labelled` learns from its group too, unless it is answered itself.
        """
        touched = list(self.basis.space.groups.touching(points))
        everyone = np.unique(np.concatenate([points, *(members.ravel() for _, members in touched)]))
        groups = [(numbers, everyone.searchsorted(members)) for numbers, members in touched]
        probe, asked = self.basis.probe(everyone), everyone.searchsorted(points)
        apart = np.zeros(len(everyone), bool)
        apart[asked[np.broadcast_to(labelled, len(points))]] = True
        targets = self._answers.labels.block(everyone, ALL, IS_YES.astype(np.float32)).T
        if self._names:
            targets -= (prior := self._prior(probe))
        if len(self._cohorts) == 1 and (np.diff(self._cohorts[0].tags) == 1).all():
            scores = self._cohorts[0].held_out(probe, groups, targets, apart)  # with no copy
        else:
            scores = np.empty_like(targets)
            for cohort in self._cohorts:
                scores[cohort.tags] = cohort.held_out(probe, groups, targets[cohort.tags], apart)
        if self._names:
            scores += prior
        return scores.T if np.array_equal(points, everyone) else scores.T[asked]

    def portable(self) -> tuple[np.ndarray, np.ndarray]:
        """Placed vectors, and the weights (tags, vectors) of their kernels in what is learnt."""

        def misfit() -> np.ndarray:
            probe = self.basis.probe(np.arange(self._answers.size))
            return np.concatenate([self._misfit(cohort, probe) for cohort in self._cohorts])

        fitted = [(cohort.factor, cohort.functions()) for cohort in self._cohorts]
        vectors, weights = self.basis.portable(fitted, misfit)
        return vectors, weights[np.argsort(np.concatenate([c.tags for c in self._cohorts]))]

    def change_without(self, vector: np.ndarray, point: int) -> np.ndarray:
        """(tags,): how the scores at a placed vector change when a point's group is left out."""
        change = np.zeros(len(self._answers.labels.tags), np.float32)
        for cohort in self._cohorts:
            probe, shares = self._leaving_out(cohort, vector, point)
            change[cohort.tags] = -self._misfit(cohort, probe) @ shares
        return change

    def weights(
        self, tag: int, vector: np.ndarray, points: np.ndarray, without: int | None, labelled: bool
    ) -> np.ndarray:
        """The weight of some points' answers in a tag's score at a placed vector.

        `without` is a point that is left out as in `held_out`.
        """
        cohort = next(cohort for cohort in self._cohorts if tag in cohort.tags)
        if without is None or not (labelled or cohort.answered(np.array([without]))[0]):
            return cohort.weights_between(self.basis, vector[None], points)[0] * cohort.answered(
                points
            )
        left_out, shares = self._leaving_out(cohort, vector, without)
        weights = np.r_[1, shares] @ cohort.weights_between(
            self.basis, np.r_[[vector], left_out.vectors], points
        )
        return (
            weights
            * cohort.answered(points)
            * ~np.isin(points, self.basis.space.groups.of(without))
        )

    def _leaving_out(
        self, cohort: Cohort, vector: np.ndarray, point: int
    ) -> tuple[Probe, np.ndarray]:
        """The answered points A of a point's group, and H_xA (I − H_AA)⁻¹ for a vector x."""
        group = self.basis.space.groups.of(point)
        probe = self.basis.probe(group := group[cohort.answered(group)])
        weights = cohort.weights_between(self.basis, np.r_[[vector], probe.vectors], group)
        return probe, np.linalg.solve(np.eye(len(group)) - weights[1:].T, weights[0])

    def _misfit(self, cohort: Cohort, probe: Probe) -> np.ndarray:
        """Each answer less its fitted value, and 0 where there is none."""
        assert probe.points is not None
        yes = self._answers.labels.block(probe.points, cohort.tags, IS_YES).T
        fitted = self._prior(probe, cohort.tags) + cohort.factor.read(cohort.functions(), probe)
        return (yes - fitted) * cohort.answered(probe.points)

    def _prior(self, probe: Probe, tags: np.ndarray | slice = ALL) -> np.ndarray:
        if self._names:
            return self._names(probe.vectors, tags)
        return np.zeros(
            (len(self._answers.labels.vocabulary.ids[tags]), len(probe.vectors)), np.float32
        )

    def _solve(
        self, plan: Plan, factors: list[Factor], masks: list[np.ndarray], progress: Progress
    ) -> None:
        """Add cohorts, which use these factors and then new ones for these masks."""
        factors = factors + self.basis.factors(masks, progress)
        tags = np.concatenate([tags for tags, _, _ in plan])
        ends = np.cumsum([len(tags) for tags, _, _ in plan])
        rows = np.split(np.arange(len(tags)), ends[:-1])

        def targets(points: np.ndarray) -> Matrix:
            if not self._names:
                return self._answers.labels.matrix(IS_YES, points).T.tocsr()[tags]
            answered = np.repeat(
                [mask[points] for _, mask, _ in plan], list(map(len, rows)), axis=0
            )
            yes = self._answers.labels.block(points, tags, IS_YES).T
            return (yes - self._prior(self.basis.probe(points), tags)) * answered

        points = np.flatnonzero(np.any([mask for _, mask, _ in plan], axis=0))
        shares = [(factors[lender], own) for (_, _, lender), own in zip(plan, rows, strict=True)]
        fitted = self.basis.fit(shares, points, targets, progress)
        for (own_tags, mask, lender), sums in zip(plan, fitted, strict=True):
            cohort = Cohort.on(factors[lender], own_tags, sums)
            if len(differing := np.flatnonzero(mask ^ cohort.factor.trained)):
                cohort = cohort.changed(self.basis.probe(differing), np.ones(len(differing), bool))
            self._cohorts.append(cohort)


def _plan(
    cohorts: list[tuple[np.ndarray, np.ndarray]], lenders: list[np.ndarray]
) -> tuple[Plan, list[np.ndarray]]:
    """Which mask's factor each cohort uses, and the masks: the lenders', then as few as will do."""
    plan, masks, room = [], list(lenders), ALL_CORRECTIONS
    for tags, answered in cohorts:
        distances = [int(np.count_nonzero(mask ^ answered)) for mask in masks[:LENDERS]]
        if min(distances) <= min(LARGEST_CORRECTION, room):
            plan.append((tags, answered, int(np.argmin(distances))))
            room -= min(distances)
        else:
            plan.append((tags, answered, len(masks)))
            masks.append(answered)
    return plan, masks
