"""Kernel ridge regression from frozen image vectors to tags."""

from functools import partial
from typing import Any

import numpy as np

from annotator_gui.dataset.labels import UNKNOWN, YES
from annotator_gui.progress import Progress
from annotator_gui.taggers.base import Tagger
from annotator_gui.taggers.ridge.factors import ExactFactor, Space
from annotator_gui.taggers.ridge.kernel import Sphere
from annotator_gui.taggers.ridge.regression import Regressions


class Ridge(Tagger):
    def __init__(self, penalty: float = 0.1, sharpness: float = 2.0) -> None:
        self.penalty = penalty
        self.sharpness = sharpness

    def _fit(self, progress: Progress) -> None:
        _, first, self.point_of_ = np.unique(self.groups_, return_index=True, return_inverse=True)
        self.sphere_ = Sphere(self.X_, self.layout_)
        space = Space(self.sphere_(self.X_[first]), self.sharpness, self.penalty)
        answers = self._answers(np.arange(len(first)))
        self.boost_ = ((answers == YES).sum(1, dtype=np.float32) + 1) ** -0.15
        factor = partial(ExactFactor, space)
        self.regressions_ = Regressions(space, factor, answers == YES, answers != UNKNOWN)

    def _answers(self, points: np.ndarray) -> np.ndarray:
        answers = np.full((self.point_of_.max() + 1, self.Y_.shape[1]), UNKNOWN, np.int8)
        np.maximum.at(answers, self.point_of_, self.Y_)
        return answers[points].T

    def decision_function(self, X: np.ndarray) -> np.ndarray:
        return self.regressions_.predict(self.sphere_(X)).T * self.boost_

    def held_out_scores(self, positions: np.ndarray | None = None) -> np.ndarray:
        points = self.point_of_ if positions is None else self.point_of_[positions]
        return self.regressions_.held_out(points).T * self.boost_

    def relabel(self, positions: np.ndarray, Y: np.ndarray) -> None:
        super().relabel(positions, Y)
        points = np.unique(self.point_of_[positions])
        answers = self._answers(points)
        self.regressions_.revise(points, answers == YES, answers != UNKNOWN)

    def explain(self, x: np.ndarray, position: int | None = None) -> Any:
        return None
