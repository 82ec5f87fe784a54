"""The regressions of tags that are answered on the same points.

They use a factor whose training points may differ from those by a few. By Woodbury's identity, with
D the differing points and S a diagonal of 1 for an answer gained and −1 for one lost, the weights
are H − H_·D (H_DD + S)⁻¹ H_D·. So an edit needs no new factor.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from annotator_gui.taggers.ridge.factors import Basis, Factor, Probe

GroupsInProbe = list[
    tuple[np.ndarray, np.ndarray]
]  # by size: places in `Groups.members`, and in it


@dataclass(eq=False)
class Cohort:
    tags: np.ndarray
    factor: Factor
    # Σ_j H(·, j) (answer_j − prior_j) over the answered points, with H uncorrected: (tags, rank).
    sums: np.ndarray
    differing: np.ndarray  # D
    weights: np.ndarray  # H(·, d): (differing, rank)
    among: np.ndarray  # H_DD
    sums_at_differing: np.ndarray  # (tags, differing)

    @classmethod
    def on(cls, factor: Factor, tags: np.ndarray, sums: np.ndarray) -> Self:
        no_weights = np.zeros((0, factor.rank), np.float32)
        return cls(
            tags,
            factor,
            sums,
            np.zeros(0, int),
            no_weights,
            np.zeros((0, 0)),
            np.zeros((len(tags), 0)),
        )

    @property
    def key(self) -> tuple[int, bytes]:
        """Equal for cohorts that can be `joined`."""
        return id(self.factor), self.differing.tobytes()

    def answered(self, points: np.ndarray) -> np.ndarray:
        return self.factor.trained[points] ^ (self._places_in_differing(points) >= 0)

    def part(self, places: np.ndarray) -> Self:
        """Some of its tags."""
        if len(places) == len(self.tags):
            return self
        per_tag = ("tags", "sums", "sums_at_differing")
        return replace(self, **{name: getattr(self, name)[places] for name in per_tag})

    def joined(self, other: Self) -> Self:
        per_tag = ("tags", "sums", "sums_at_differing")
        both: dict[str, Any] = {
            name: np.concatenate([getattr(self, name), getattr(other, name)]) for name in per_tag
        }
        return replace(self, **both)

    def changed(self, probe: Probe, toggled: np.ndarray, gains: np.ndarray | None = None) -> Self:
        """The cohort once the probe's points in a mask have gained or lost their answer, and its
        targets there have risen by `gains` (tags, points). This one is used up."""
        assert probe.points is not None
        places = np.flatnonzero(toggled if gains is None else toggled | gains.any(axis=0))
        if not len(places):
            return self
        factor, points, toggled = self.factor, probe.points[places], toggled[places]
        weights, to_differing = (
            factor.weights(probe, places),
            factor.read(self.weights, probe)[:, places],
        )
        if gains is not None:
            tags = np.flatnonzero(gains.any(axis=1))
            self.sums[tags] += gains[np.ix_(tags, places)] @ weights
            self.sums_at_differing[tags] += gains[np.ix_(tags, places)] @ to_differing.T
        new = toggled & (self._places_in_differing(points) < 0)
        differing, across = np.r_[self.differing, points[new]], to_differing[:, new]
        among = np.block(
            [[self.among, across], [across.T, factor.read(weights[new], probe)[:, places[new]]]]
        )
        at_new = factor.read(self.sums, probe)[:, places[new]] if new.any() else self.sums[:, :0]
        kept = np.argsort(differing)
        kept = kept[~np.isin(differing[kept], points[toggled & ~new])]
        return replace(
            self,
            differing=differing[kept],
            weights=np.concatenate([self.weights, weights[new]])[kept],
            among=among[np.ix_(kept, kept)],
            sums_at_differing=np.c_[self.sums_at_differing, at_new][:, kept],
        )

    def functions(self) -> np.ndarray:
        """What each tag's regression adds to its prior, as (tags, rank)."""
        return self.sums - self._shares @ self.weights if len(self.differing) else self.sums

    def held_out(
        self, probe: Probe, groups: GroupsInProbe, targets: np.ndarray, apart: np.ndarray
    ) -> np.ndarray:
        """What each tag's regression adds at the probe's points when their groups are left out.

        `targets` (tags, points) are the answers less the prior, and are overwritten. A point that
        is not in the mask `apart`, and has no answer itself, learns from its group.
        """
        assert probe.points is not None
        factor, answered = self.factor, self.answered(probe.points)
        values, leverage = factor.read(self.sums, probe), factor.leverage(probe)
        own = self._places_in_differing(probe.points)
        if corrected := len(self.differing) > 0:
            to_differing = factor.read(self.weights, probe)
            values -= self._shares @ to_differing
            solved = self._inverse @ to_differing
            leverage[own >= 0] = self.among.diagonal()[own[own >= 0]]
            leverage -= np.einsum("dp,dp->p", to_differing, solved)
        # Without the answers A, the value at i is f_i + H_iA (I − H_AA)⁻¹ (f_A − y_A).
        misfit, leverage = np.subtract(values, targets, out=targets), leverage * answered
        for numbers, places in groups:
            within = factor.within(numbers, probe, places)
            if corrected:
                group, member = np.nonzero(own[places] >= 0)
                within[group, :, member] = to_differing[
                    own[places[group, member], None], places[group]
                ]
                within -= to_differing.T[places] @ solved.T[places].mT
            within *= answered[places][:, None]
            shares = within @ np.linalg.inv(
                np.eye(places.shape[1]) - within * answered[places, None]
            )
            shares *= (apart | answered)[places, None]
            values.T[places] += shares.astype(np.float32) @ misfit.T[places]
            leverage[places] = 0
        misfit *= (leverage / (1 - leverage)).astype(np.float32)
        values += misfit
        return values

    def weights_between(self, basis: Basis, vectors: np.ndarray, points: np.ndarray) -> np.ndarray:
        """The corrected H (vectors, points), for any placed vectors."""
        probe = basis.probe(np.r_[points, self.differing])
        weights = self.factor.read(self.factor.weights(Probe(vectors)), probe)
        to_differing = self.factor.read(self.weights, probe)[:, : len(points)]
        return weights[:, : len(points)] - weights[:, len(points) :] @ self._inverse @ to_differing

    @cached_property
    def _inverse(self) -> np.ndarray:
        return np.linalg.inv(
            self.among + np.diag(np.where(self.factor.trained[self.differing], -1, 1))
        )

    @cached_property
    def _shares(self) -> np.ndarray:
        return (self.sums_at_differing @ self._inverse).astype(np.float32)

    def _places_in_differing(self, points: np.ndarray) -> np.ndarray:
        """Each point's place, or -1."""
        places = self.differing.searchsorted(points)
        return np.where(np.append(self.differing, -1)[places] == points, places, -1)
