"""The multiple Bernoulli relevance model: a tag scores the sum over J of P(I|J) P(w|J)."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from annotator_gui.dataset.labels import IS_KNOWN, IS_YES, UNKNOWN, YES, Index, Labels
from annotator_gui.progress import Progress
from annotator_gui.taggers.base import Tagger
from annotator_gui.taggers.likelihood import Likelihood
from annotator_gui.taggers.settings import Setting, Value
from annotator_gui.taggers.vote import Vote

VOTERS = 300  # the weight of all less likely images together changes no ranking worth having
SPREAD_OF = 50  # the temperature's unit is the deviation of this many best log-likelihoods
CAUTION = 20  # imagined noes, so that a tag answered only "yes" is not presumed everywhere
BATCH = 64


@dataclass(frozen=True)
class QueryImage:
    """An image to tag, and the training images that it may learn from."""

    x: np.ndarray
    voters: np.ndarray  # training positions, likeliest first
    log_likelihoods: np.ndarray  # (voters,)
    hidden: np.ndarray  # the positions of its own group, and of images whose labels have gone


class MBRM(Tagger):
    """Feng, Manmatha and Lavrenko's model, and the base of the hyperplane tree."""

    SETTINGS: ClassVar[tuple[Setting, ...]] = (
        Setting(
            "bandwidth",
            "Kernel bandwidth",
            "The variance of the Gaussian placed on each region of a training image.",
            float,
            0.1,
            10,
            logarithmic=True,
        ),
        Setting(
            "whitening",
            "Whitening",
            "Evens out region features that say the same thing: 0 only standardises them, "
            "1 removes all correlation.",
            float,
            0,
            1,
        ),
        Setting(
            "temperature",
            "Temperature",
            "Divides log P(I|J), in units of its deviation among the 50 likeliest images. With "
            "'none' the probabilities are raw, and the likeliest image decides almost alone.",
            float,
            0.1,
            10,
            logarithmic=True,
            choices=("none",),
        ),
        Setting(
            "smoothing",
            "Smoothing",
            "N / (μ + N): how much of P(w|J) is the tag's overall frequency.",
            float,
            0.001,
            0.9,
            logarithmic=True,
        ),
    )
    PRESETS: ClassVar[dict[str, dict[str, Value]]] = {
        "paper": {"whitening": 0.0, "temperature": "none"}
    }
    FORGETS = True

    def __init__(
        self,
        bandwidth: float = 1.0,
        whitening: float = 0.5,
        temperature: float | str = 1.2,
        smoothing: float = 0.01,
    ) -> None:
        self.bandwidth = bandwidth
        self.whitening = whitening
        self.temperature = temperature
        self.smoothing = smoothing

    def _fit(self, progress: Progress) -> None:
        self.likelihood_ = Likelihood(self.X_, self.layout_, self.bandwidth, self.whitening)
        self.counts_ = self._count(slice(None))
        self.silent_ = np.flatnonzero(~self.Y_.has_any(IS_KNOWN))

    def _extend(self, new: slice) -> None:
        self.likelihood_.extend(self.X_[new])
        self.counts_ += self._count(new)

    def relabel(self, positions: np.ndarray, Y: np.ndarray | Labels) -> None:
        self.counts_ -= self._count(positions)
        super().relabel(positions, Y)
        self.counts_ += self._count(positions)
        unsure = np.union1d(self.silent_, positions)
        self.silent_ = unsure[~self.Y_.has_any(IS_KNOWN, unsure)]

    def decision_function(self, X: np.ndarray) -> np.ndarray:
        return self._score_all(self._queries(np.asarray(X), None), len(X))

    def scores_without(self, X: np.ndarray, positions: np.ndarray) -> np.ndarray:
        return self._score_all(self._queries(X, positions), len(X))

    def explain(self, x: np.ndarray, position: int | None = None) -> Any:
        """The `Vote` of the likeliest training images."""
        query = self._query(x, position)
        return self._vote(query, self._log_weights(query))

    def _scores(self, query: QueryImage) -> np.ndarray:
        return self._vote(query, self._log_weights(query)).scores

    def _score_all(self, queries: Iterator[QueryImage], count: int) -> np.ndarray:
        scores = np.empty((count, self.Y_.shape[1]), np.float32)
        for row, query in enumerate(queries):
            scores[row] = self._scores(query)
        return scores

    def _query(self, x: np.ndarray, position: int | None) -> QueryImage:
        positions = None if position is None else np.array([position])
        return next(self._queries(np.asarray(x)[None], positions))

    def _queries(self, X: np.ndarray, positions: np.ndarray | None) -> Iterator[QueryImage]:
        for start in range(0, len(X), BATCH):
            for row, logs in enumerate(self.likelihood_.of(X[start : start + BATCH]), start):
                hidden = self.silent_
                if positions is not None:
                    copies = np.flatnonzero(self.groups_ == self.groups_[positions[row]])
                    hidden = np.union1d(hidden, copies)
                logs[hidden] = -np.inf
                count = min(VOTERS, len(logs) - len(hidden))
                voters = np.sort(np.argpartition(-logs, count - 1)[:count])
                voters = voters[np.argsort(-logs[voters], kind="stable")]
                yield QueryImage(X[row], voters, logs[voters].astype(float), hidden)

    def _log_weights(self, query: QueryImage) -> np.ndarray:
        """log P(I|J) of each voter, relative to the likeliest and tempered."""
        gaps = query.log_likelihoods - query.log_likelihoods[:1]
        if self.temperature == "none" or len(gaps) == 0:
            return gaps
        return gaps / (float(self.temperature) * max(gaps[:SPREAD_OF].std(), 1e-3))

    def _vote(self, query: QueryImage, log_weights: np.ndarray) -> Vote:
        """Sum P(w|J) over the first voters, one for each weight."""
        voters = query.voters[: len(log_weights)]
        weights = np.exp(log_weights - log_weights.max(initial=-np.inf))
        weights /= weights.sum()
        yes, known = self.counts_ - self._count(query.hidden)
        images = len(self.X_) - len(query.hidden)
        answers = self.Y_.block(voters)
        # A voter that was never asked about a tag answers with the tag's rate elsewhere.
        rates = yes / (known + CAUTION * (known < images) + (known == 0))
        shares = weights @ (answers == YES) + weights @ (answers == UNKNOWN) * rates
        scores = (1 - self.smoothing) * shares + self.smoothing * rates
        logs = query.log_likelihoods[: len(voters)]
        return Vote(self.ids_[voters], logs, weights, shares, rates, scores)

    def _count(self, positions: Index) -> np.ndarray:
        """(2, tags): how many of those images have each tag, and how many have an answer for it."""
        return np.stack([self.Y_.count_per_tag(kind, positions) for kind in (IS_YES, IS_KNOWN)])
