"""Kernel ridge regression from frozen image vectors to tags, starting from the tags' names."""

from collections.abc import Sequence
from functools import partial
from typing import Any, Self

import numpy as np

from annotator_gui.arrays import chunks, first_of_each, one_thread, subsample
from annotator_gui.dataset.blocks import row_blocks
from annotator_gui.dataset.labels import NO, UNKNOWN, YES
from annotator_gui.features.grouping import distinct_vectors
from annotator_gui.features.sphere import Sphere
from annotator_gui.progress import SILENT, Progress
from annotator_gui.taggers.base import Tagger
from annotator_gui.taggers.best import TOP, best_columns
from annotator_gui.taggers.calibration import Calibration, sampled_rows
from annotator_gui.taggers.growing import extended, selected, with_room
from annotator_gui.taggers.presumption import Coverage, Presumption, Typicality
from annotator_gui.taggers.ridge import selection
from annotator_gui.taggers.ridge.explanation import Push, RidgeExplanation
from annotator_gui.taggers.ridge.factors import Space, unexplained_variance
from annotator_gui.taggers.ridge.groups import Groups
from annotator_gui.taggers.ridge.kernel import Kernel
from annotator_gui.taggers.ridge.landmarks import (
    LARGEST_EXACT,
    affordable_landmarks,
    choose_landmarks,
)
from annotator_gui.taggers.ridge.names import NamePrior, text_columns
from annotator_gui.taggers.ridge.regression import Regressions, cohorts_by_size
from annotator_gui.taggers.settings import Setting

AUTO = "auto"
SAMPLE = 4096  # images from which to learn what is usual in a dataset
LARGEST_EDIT = 256  # points; for more, it is quicker to solve the tags anew
POINTS_AT_A_TIME = 64  # of an edit; each takes several rows as long as the dataset
ALL = slice(None)
PUSHES = 12  # images shown on each side of an explanation


class Ridge(Tagger):
    """A tag's score is its name's prior, plus a regression on what that prior gets wrong.

    An image without answers may be fitted too. It teaches no tag, but it is kept scored, and
    `relabel` can give it answers later. A group's images are all learnt from, and are held out
    together. Those that have the very same vector are one example, with a tag if any of them has.
    """

    SETTINGS = (
        Setting(
            "penalty",
            "Smoothing",
            "The ridge penalty λ. Higher values trust each single label less.",
            *(float, 0.01, 100, True, (AUTO,)),
        ),
        Setting(
            "sharpness",
            "Sharpness",
            "γ in the kernel exp(γ (cos − 1)). Higher values heed only the closest look-alikes.",
            *(float, 0.1, 20, True, (AUTO,)),
        ),
        Setting("names", "Use tag names", "Start from what SigLIP reads in each name.", bool),
        Setting(
            "landmarks",
            "Landmarks",
            "Approximate the training images by this many. Automatic for large datasets.",
            *(int, 16, LARGEST_EXACT, True, (AUTO,)),
        ),
    )

    def __init__(
        self,
        penalty: float | str = AUTO,
        sharpness: float | str = AUTO,
        names: bool = True,
        landmarks: int | str = AUTO,
    ) -> None:
        self.penalty = penalty
        self.sharpness = sharpness
        self.names = names
        self.landmarks = landmarks

    def fit(
        self,
        X: np.ndarray,
        Y: np.ndarray,
        *,
        tags: Sequence[str] = (),
        may_train: np.ndarray | None = None,
        coverage: Coverage | None = None,
        **options: Any,
    ) -> Self:
        """Also takes the tags' names, and a mask: images outside it are scored, and no more."""
        self.coverage_ = coverage or Coverage.of_answers(np.asarray(Y))
        self.tags_ = list(tags)
        self.may_train_ = np.ones(len(X), bool) if may_train is None else may_train
        return super().fit(X, Y, **options)

    def _fit(self, progress: Progress) -> None:
        progress.stage("Learning the tags")
        self._group()
        self.Y_, every = with_room(self.Y_, 1), np.arange(len(self.first_))
        answers = self._answers(every)
        labelled = answers.max(axis=0, initial=UNKNOWN) != UNKNOWN
        may_train = np.isin(every, self.point_of_[self.may_train_])
        typical = Typicality(self.X_, self.layout_, self.first_, may_train)
        self._presumed = Presumption(answers, may_train, self.coverage_.at(self.first_), typical)
        answers = self._presumed(answers, every, np.arange(len(answers)))
        taught = answers.max(axis=0, initial=UNKNOWN) != UNKNOWN
        usual = subsample(np.flatnonzero(may_train), SAMPLE)
        self.sphere_ = Sphere(self.X_[self.first_[usual]], self.layout_)
        vectors = self.sphere_(self.X_[self.first_] if len(self._copies) else self.X_)
        sample = vectors[usual]
        self.names_ = None
        if self.names and self.tags_ and (columns := text_columns(self.layout_)):
            unlabelled = round(1 - float(labelled[usual].mean()), 2)
            self.names_ = NamePrior(self.tags_, columns, sample, unlabelled, progress)
            self.names_.weigh(vectors, answers == YES)

        progress.stage("Learning the tags")
        with one_thread():
            self.choice_ = self._choose(vectors, sample, answers, progress)
        if self.names_:
            self.names_.scale(self.choice_.name_weight)
        kernel = Kernel(self.choice_.sharpness, sample)
        placed, penalty = kernel.place(vectors), self.choice_.penalty
        del vectors
        self.landmarks_ = self._landmarks(answers, taught)
        if self.landmarks_ is not None:
            others = subsample(np.setdiff1d(np.flatnonzero(taught), self.landmarks_), 256)
            penalty += unexplained_variance(kernel, placed[self.landmarks_], placed[others])
        self.space_ = Space(placed, kernel, penalty, Groups(self.groups_[self.first_]))
        self._bearings = self.names_.bearings(placed) if self.names_ else None
        self.regressions_ = Regressions(
            self.space_, answers, partial(self.prior, placed), self.landmarks_, progress
        )

        self.calibrate()

    def calibrate(self) -> None:
        """Learn `calibration_` from the held-out scores and the answers as they are now."""
        labelled = np.unique(self.point_of_[self.Y_.max(axis=1, initial=UNKNOWN) != UNKNOWN])
        points = sampled_rows(self._one_of_each_group(labelled), self.Y_.shape[1])
        scores = self.regressions_.held_out(points)
        self.calibration_ = Calibration.learn(scores, self.evidence(points))

    def prior(self, vectors: np.ndarray, tags: np.ndarray | slice = ALL) -> np.ndarray:
        """Scores (tags, vectors) from the names alone, for vectors on the sphere."""
        if self.names_:
            known = hasattr(self, "space_") and vectors is self.space_.points
            return self.names_(vectors, tags, self._bearings if known else None)
        return np.zeros((len(np.arange(self.Y_.shape[1])[tags]), len(vectors)), np.float32)

    def evidence(self, points: np.ndarray) -> np.ndarray:
        """The answers (points, tags) by which to judge scores, at points in rising order."""
        answers = self._taught(points)
        answers[self._presumed.drawing] = UNKNOWN
        return answers.T

    def decision_function(self, X: np.ndarray) -> np.ndarray:
        return self._score(np.asarray(X), None)

    def scores_without(self, X: np.ndarray, positions: np.ndarray) -> np.ndarray:
        pairs = zip(X, self.point_of_[positions].tolist(), strict=True)
        return np.vstack([self._score(x[None], point) for x, point in pairs])

    def held_out_scores(
        self, positions: np.ndarray | None = None, labelled: np.ndarray | bool = True
    ) -> np.ndarray:
        """An image that is not `labelled` has no tags to hide, so it learns from its group too."""
        points = self.point_of_ if positions is None else self.point_of_[positions]
        return self.regressions_.held_out(points, labelled)

    def _score(self, X: np.ndarray, without: int | None) -> np.ndarray:
        placed = self.space_.kernel.place(self.sphere_(X))
        learnt = self.regressions_.predict(placed, self.prior(self.space_.points), without)
        return (self.prior(placed) + learnt).T

    def relabel(self, positions: np.ndarray, Y: np.ndarray, progress: Progress = SILENT) -> None:
        points = np.unique(self.point_of_[positions])
        before = self._answers(points)
        super().relabel(positions, Y)
        after = self._answers(points)
        drawn, anew = self._presumed.revise(points, before, after, LARGEST_EDIT)
        if len(points) > LARGEST_EDIT:
            anew, points = anew | (before != after).any(axis=1), points[:0]
        del before, after  # each may be as large as the labels
        self._solve_anew(anew, progress)
        points = np.union1d(points, drawn)
        for part in chunks(len(points), POINTS_AT_A_TIME):
            self.regressions_.revise(points[part], self._taught(points[part]))
        self._solve_anew(self.regressions_.overgrown(), progress)

    def rename_tag(self, tag: int, name: str, progress: Progress = SILENT) -> None:
        """Only what the name itself says of each image changes."""
        self.tags_[tag], renamed = name, np.arange(len(self.tags_)) == tag
        if self.names_:
            self.names_.add([name], progress)
            self.names_.keep(np.where(renamed, len(renamed), np.arange(len(renamed))))
            self._solve_anew(renamed, progress)

    def add_tags(self, tags: Sequence[str], progress: Progress = SILENT) -> None:
        """Append tags that have no answers yet. Their names alone give them scores."""
        columns = np.r_[: len(self.tags_), np.full(len(tags), -1)]
        self.calibration_ = self.calibration_.for_columns(columns)
        if self.names_:
            self.names_.add(tags, progress)
        self.tags_ += tags
        self.Y_ = extended(self.Y_, np.full((len(self.Y_), len(tags)), UNKNOWN, np.int8), 1)
        self._presumed.add_tags(len(tags))
        prior = self.prior(self.space_.points, slice(-len(tags), None))
        self.regressions_.add_tags(prior)

    def keep_tags(self, tags: np.ndarray) -> None:
        """Only these columns, in this order. Their scores stay as they are."""
        if self.names_:
            self.names_.keep(tags)
        self.tags_ = [self.tags_[tag] for tag in tags]
        self.Y_ = selected(self.Y_, tags, 1)
        self._presumed.keep_tags(tags)
        self.calibration_ = self.calibration_.for_columns(tags)
        self.regressions_.keep_tags(tags)

    def explain(
        self,
        x: np.ndarray,
        position: int | None = None,
        tag: int | None = None,
        labelled: bool = True,
    ) -> RidgeExplanation:
        """The training images behind one tag's score; by default, the best tag's."""
        if position is None:
            point, scores = None, self.decision_function(x[None])
        else:
            point, scores = (
                self.point_of_[position],
                self.held_out_scores(np.array([position]), labelled),
            )
        probability = self.calibration_(scores)
        top = best_columns(probability, TOP)[0]
        tag = int(top[0]) if tag is None else tag
        vector = self.sphere_(x[None])
        weights = self.regressions_.weights(
            tag, self.space_.kernel.place(vector)[0], point, labelled
        )

        # Each point is shown as the copy that gave it its answer.
        shown = np.empty(len(weights), int)
        order = np.argsort(self.Y_[:, tag], kind="stable")
        shown[self.point_of_[order]] = order
        answers = self.Y_[shown, tag]
        strongest = np.argsort(-weights, kind="stable")[: np.count_nonzero(weights > 0)]
        up, down = (
            [Push(int(self.ids_[shown[p]]), float(weights[p])) for p in side[:PUSHES]]
            for side in (strongest[answers[strongest] == state] for state in (YES, NO))
        )
        others = (answers != UNKNOWN) & (weights != 0)
        score, from_name = float(scores[0, tag]), float(self.prior(vector)[tag, 0])
        return RidgeExplanation(
            top, probability[0], tag, score, from_name, int(others.sum()), up, down
        )

    def _group(self) -> None:
        """Find the regression's points: each group's distinct vectors, in order of appearance."""
        self.first_, self.point_of_ = distinct_vectors(self.X_, self.groups_)
        self._copies = np.setdiff1d(np.arange(len(self.groups_)), self.first_)

    def _one_of_each_group(self, points: np.ndarray) -> np.ndarray:
        return points[first_of_each(self.groups_[self.first_[points]])]

    def _answers(self, points: np.ndarray, tags: np.ndarray | slice = ALL) -> np.ndarray:
        """(tags, points) for some points in rising order. Among copies, a yes beats a no."""
        given = self.Y_[:, tags]
        answers = np.empty((given.shape[1], len(points)), np.int8)
        for block in row_blocks(*answers.T.shape):
            answers[:, block] = given[self.first_[points[block]]].T
        copies = self._copies[np.isin(self.point_of_[self._copies], points)]
        np.maximum.at(answers.T, np.searchsorted(points, self.point_of_[copies]), given[copies])
        return answers

    def _taught(self, points: np.ndarray, tags: np.ndarray | slice = ALL) -> np.ndarray:
        """As `_answers`, with the presumed noes."""
        numbers = np.arange(self.Y_.shape[1])[tags]
        return self._presumed(self._answers(points, tags), points, numbers)

    def _solve_anew(self, wanted: np.ndarray, progress: Progress) -> None:
        if len(tags := np.flatnonzero(wanted)):
            answers = self._taught(np.arange(len(self.first_)), tags)
            prior = partial(self.prior, self.space_.points)
            self.regressions_.solve_anew(tags, answers, prior, progress)

    def _choose(
        self, vectors: np.ndarray, sample: np.ndarray, answers: np.ndarray, progress: Progress
    ) -> selection.Choice:
        tags = subsample(cohorts_by_size(answers)[0], selection.TRIAL_TAGS)
        points = np.flatnonzero(answers[tags[0]] != UNKNOWN)
        # With copies among them, the settings that best remember a picture would win.
        points = subsample(self._one_of_each_group(points), selection.TRIAL_IMAGES)
        yes, prior = answers[np.ix_(tags, points)] == YES, self.prior(vectors[points])[tags]
        return selection.choose_settings(
            selection.SHARPNESSES if self.sharpness == AUTO else [float(self.sharpness)],
            selection.PENALTIES if self.penalty == AUTO else [float(self.penalty)],
            *(sample, vectors[points], yes, prior, progress),
        )

    def _landmarks(self, answers: np.ndarray, trained: np.ndarray) -> np.ndarray | None:
        total = int(trained.sum())
        count = affordable_landmarks(len(trained), total, self.X_.shape[1])
        count = count if self.landmarks == AUTO else int(self.landmarks)
        return None if count >= total else choose_landmarks(answers == YES, trained, count)
