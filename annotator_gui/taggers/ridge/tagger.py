"""Kernel ridge regression from frozen image vectors to tags, starting from the tags' names."""

from collections.abc import Sequence
from copy import deepcopy
from typing import Any, Self

import numpy as np

from annotator_gui.arrays import chunks, few_of_each, first_of_each, one_thread, subsample
from annotator_gui.dataset.labels import IS_KNOWN, IS_YES, NO, UNKNOWN, YES, Labels
from annotator_gui.dataset.vocabulary import Vocabulary
from annotator_gui.features.encoders.catalog import text_block
from annotator_gui.features.extractor import Layout
from annotator_gui.features.grouping import distinct_vectors
from annotator_gui.features.sphere import Sphere
from annotator_gui.predictions.best import TOP, best_columns, top_mask
from annotator_gui.progress import SILENT, Progress
from annotator_gui.taggers.base import Tagger, as_labels
from annotator_gui.taggers.calibration import Calibration, sampled_rows
from annotator_gui.taggers.presumption import Coverage, SampleLikeness
from annotator_gui.taggers.ridge import exact, selection
from annotator_gui.taggers.ridge.answers import Answers
from annotator_gui.taggers.ridge.explanation import Influence, RidgeExplanation
from annotator_gui.taggers.ridge.factors import Basis, KernelSpace
from annotator_gui.taggers.ridge.groups import Groups
from annotator_gui.taggers.ridge.kernel import Kernel
from annotator_gui.taggers.ridge.landmarks import (
    LandmarkBasis,
    affordable_landmarks,
    choose_landmarks,
)
from annotator_gui.taggers.ridge.names import NamePrior
from annotator_gui.taggers.ridge.penalty_trial import POINTS_PER_LANDMARK, PenaltyTrial
from annotator_gui.taggers.ridge.regression import Regressions
from annotator_gui.taggers.ridge.scorer import RidgeScorer
from annotator_gui.taggers.settings import Setting

AUTO = "auto"
SAMPLE = 4096  # images from which to learn what is usual in a dataset
LARGEST_EDIT = 256  # points; for more, it is quicker to solve the tags anew
POINTS_AT_A_TIME = 64  # of an edit
SCORES_AT_A_TIME = 1 << 22
INFLUENCES = 12  # images shown on each side of an explanation
WEIGHED_NEIGHBOURS = 1000  # for each side, where there are landmarks: the nearest weigh most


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
            float,
            low=0.01,
            high=100,
            logarithmic=True,
            choices=(AUTO,),
        ),
        Setting(
            "sharpness",
            "Sharpness",
            "γ in the kernel exp(γ (cos − 1)). Higher values heed only the closest look-alikes.",
            float,
            low=0.1,
            high=20,
            logarithmic=True,
            choices=(AUTO,),
        ),
        Setting("names", "Use tag names", "Start from what SigLIP reads in each name.", bool),
        Setting(
            "regions",
            "Look at regions",
            "Also seek each tag in every part of the picture, with SigLIP features.",
            bool,
        ),
        Setting(
            "landmarks",
            "Landmarks",
            "Approximate the training images by this many. Automatic for large datasets.",
            int,
            low=16,
            high=exact.LARGEST_EXACT,
            logarithmic=True,
            choices=(AUTO,),
        ),
    )

    def __init__(
        self,
        penalty: float | str = AUTO,
        sharpness: float | str = AUTO,
        names: bool = True,
        landmarks: int | str = AUTO,
        regions: bool = True,
    ) -> None:
        self.penalty = penalty
        self.sharpness = sharpness
        self.names = names
        self.landmarks = landmarks
        self.regions = regions  # for `LiveScoring`, since X holds no patches

    def fit(
        self,
        X: np.ndarray,
        Y: np.ndarray | Labels,
        *,
        tags: Sequence[str] = (),
        may_train: np.ndarray | None = None,
        coverage: Coverage | None = None,
        progress: Progress = SILENT,
        **options: Any,
    ) -> Self:
        """Also takes the tags' names, and a mask: images outside it are scored, and no more.

        `Labels` have names of their own.
        """
        self._take_images(X, **options)
        named = isinstance(Y, Labels) or len(tags) > 0
        Y = as_labels(Y, tags)
        progress.stage("Learning the tags")
        self.first_, self.point_of_ = distinct_vectors(self.X_, self.groups_)
        usable = np.zeros(len(self.first_), bool)
        usable[self.point_of_[slice(None) if may_train is None else may_train]] = True
        likeness = SampleLikeness(self.X_, self.layout_, self.first_, usable)
        coverage = coverage or Coverage.of_answers(Y)
        self.answers_ = Answers(Y, self.first_, self.point_of_, usable, coverage, likeness)
        self._fit_points(usable, named and self.takes_names(self.layout_), progress)
        return self

    def takes_names(self, layout: Layout) -> bool:
        return self.names and text_block(layout) is not None

    def other_ways_to_start(self) -> list[str]:
        return ["use the siglip2 features, which can start from tag names alone"] * self.names

    def calibrate(self) -> None:
        """Learn `calibration_` from the held-out scores and the answers as they are now."""
        points = self.calibration_points()
        scores = self.held_out_scores(self.first_[points])
        self.calibration_ = Calibration.learn(scores, self.answers_.evidence(points))

    def calibration_points(self) -> np.ndarray:
        """A sample of those with answers, with few from each group."""
        labels = self.answers_.labels
        points = np.flatnonzero(labels.has_any(IS_KNOWN))
        points = points[few_of_each(self.groups_[self.first_[points]])]
        return sampled_rows(points, len(labels.tags))

    def scorer(self) -> RidgeScorer:
        kernel = self.regressions_.basis.space.kernel
        return RidgeScorer(
            self.sphere_, kernel, deepcopy(self.names_), *self.regressions_.portable()
        )

    def decision_function(self, X: np.ndarray) -> np.ndarray:
        return self.scorer().decision_function(np.asarray(X))

    def predict(self, X: np.ndarray, top: int = TOP) -> np.ndarray:
        return top_mask(self.calibration_(self.decision_function(X)), top).astype(np.int8)

    def scores_without(self, X: np.ndarray, positions: np.ndarray) -> np.ndarray:
        pairs = zip(self._placed(X), self.point_of_[positions].tolist(), strict=True)
        return self.decision_function(X) + [
            self.regressions_.change_without(*pair) for pair in pairs
        ]

    def held_out_scores(
        self, positions: np.ndarray | None = None, labelled: np.ndarray | bool = True
    ) -> np.ndarray:
        """An image that is not `labelled` has no tags to hide, so it learns from its group too."""
        points = self.point_of_ if positions is None else self.point_of_[positions]
        labelled, tags = np.broadcast_to(labelled, len(points)), len(self.answers_.labels.tags)
        most = int(np.clip(SCORES_AT_A_TIME // tags, 256, 4096))
        if len(parts := self.regressions_.basis.space.groups.batches(points, most)) == 1:
            return self.regressions_.held_out(points, labelled)
        scores = np.empty((len(points), tags), np.float32)
        for some in parts:
            scores[some] = self.regressions_.held_out(points[some], labelled[some])
        return scores

    def relabel(
        self, positions: np.ndarray, Y: np.ndarray | Labels, progress: Progress = SILENT
    ) -> None:
        answers = self.answers_
        Y = as_labels(Y, answers.labels.tags)
        old = answers.labels.copy()
        points, before, after = answers.change(np.asarray(positions), Y)
        drawn, anew = answers.presumed.revise(points, before, after, LARGEST_EDIT)
        if len(points) > LARGEST_EDIT:
            anew, points = anew | (before.differences(after)[1] > 0), points[:0]
        self.regressions_.drop(anew)
        points = np.union1d(points, drawn)
        for some in chunks(len(points), POINTS_AT_A_TIME):
            self.regressions_.revise(points[some], old.block(points[some], view=IS_YES).T)
        self.regressions_.solve_anew(anew, progress)

    def use_vocabulary(self, vocabulary: Vocabulary, progress: Progress = SILENT) -> np.ndarray:
        """Follow tags that were added, renamed or deleted. The others' scores stay as they are.

        Returns each tag's former column, or -1.
        """
        old = self.answers_.labels.vocabulary
        columns = old.columns_of(vocabulary)
        self.answers_.use(vocabulary, columns)
        self.calibration_ = self.calibration_.for_columns(columns)
        self.regressions_.renumber(vocabulary.columns_of(old))
        anew = columns < 0
        if self.names_:
            anew |= [
                column < 0 or old.names[column] != name
                for column, name in zip(columns, vocabulary.names, strict=True)
            ]
            if anew.any():
                self.names_.add([vocabulary.names[tag] for tag in np.flatnonzero(anew)], progress)
            self.names_.keep(np.where(anew, len(old) + anew.cumsum() - 1, columns))
        self.regressions_.solve_anew(anew, progress)
        return columns

    def explain(
        self,
        x: np.ndarray,
        position: int | None = None,
        tag: int | None = None,
        labelled: bool = True,
        with_regions: np.ndarray | None = None,
    ) -> RidgeExplanation:
        """The training images behind one tag's score; by default, the best tag's.

        `with_regions` are the image's probabilities (tags,), if regions have had a say in them.
        """
        point = None if position is None else int(self.point_of_[position])
        if position is None:
            scores = self.decision_function(x[None])
        elif np.array_equal(x, self.X_[position]):
            scores = self.held_out_scores(np.array([position]), labelled)
        else:
            scores = self.scores_without(x[None], np.array([position]))
        whole = self.calibration_(scores)[0]
        probability = whole if with_regions is None else with_regions
        top = best_columns(probability[None], TOP)[0]
        tag = int(top[0]) if tag is None else tag
        vector, given = self._placed(x[None]), self.answers_.given.column(tag)
        # Each point is shown as the copy that gave it its answer.
        shown, order = np.empty(len(self.first_), int), np.argsort(given, kind="stable")
        shown[self.point_of_[order]] = order
        answers, influences = given[shown], []
        for state in (YES, NO):
            points = self._worth_weighing(vector[0], np.flatnonzero(answers == state))
            weights = self.regressions_.weights(tag, vector[0], points, point, labelled)
            strongest = np.argsort(-weights, kind="stable")[: min(INFLUENCES, (weights > 0).sum())]
            images = self.ids_[shown[points[strongest]]].tolist()
            influences.append(list(map(Influence, images, weights[strongest].tolist())))
        if point is not None and (labelled or answers[point] != UNKNOWN):
            answers[self.regressions_.basis.space.groups.of(point)] = UNKNOWN
        from_name = float(self.names_(vector, np.array([tag]))[0, 0]) if self.names_ else 0.0
        examples = int(np.count_nonzero(answers != UNKNOWN))
        score, (up, down) = float(scores[0, tag]), influences
        before_regions = None if with_regions is None else float(whole[tag])
        return RidgeExplanation(
            top, probability, tag, score, from_name, examples, up, down, before_regions
        )

    def _fit_points(self, usable: np.ndarray, from_names: bool, progress: Progress) -> None:
        labels = self.answers_.labels
        usual = subsample(np.flatnonzero(usable), SAMPLE)
        self.sphere_ = Sphere(self.X_[self.first_[usual]], self.layout_)
        sample, self.names_ = self._on_sphere(usual), None
        if from_names and (block := text_block(self.layout_)):
            unlabelled = round(1 - float(labels.has_any(IS_KNOWN, usual).mean()), 2)
            centre = np.concatenate(self.sphere_.centres)
            self.names_ = NamePrior(labels.tags, *block, sample, centre, unlabelled, progress)
            self.names_.weigh(self._on_sphere, *labels.pairs())

        progress.stage("Learning the tags")
        cohorts = self.answers_.cohorts(np.arange(len(labels.tags)))
        with one_thread():
            self.choice_ = self._choose(sample, cohorts, progress)
        if self.names_:
            self.names_.weight = self.choice_.name_weight
        pictures = len(self._one_of_each_group(usual))
        kernel = self._kernel = Kernel(self.choice_.sharpness, sample, pictures)
        space = KernelSpace(
            len(usable),
            self._place,
            kernel,
            self.choice_.penalty,
            Groups(self.groups_[self.first_]),
        )
        taught = np.any([answered for _, answered in cohorts], axis=0)
        self.regressions_ = Regressions(
            self.answers_,
            cohorts,
            self.names_,
            lambda masks: self._basis(space, masks, cohorts[0], taught, usable),
            progress,
        )
        self.calibrate()

    def _basis(
        self,
        space: KernelSpace,
        masks: list[np.ndarray],
        main: tuple[np.ndarray, np.ndarray],
        taught: np.ndarray,
        usable: np.ndarray,
    ) -> Basis:
        """The exact one, if factors for these masks of points are affordable with it.

        `main` is the cohort with most answers.
        """
        labels, trained = self.answers_.labels, int(taught.sum())
        count = (
            affordable_landmarks(*labels.shape, trained)
            if self.landmarks == AUTO
            else int(self.landmarks)
        )
        wanted = self.landmarks == AUTO or count >= trained
        if wanted and exact.affordable(*labels.shape, [int(mask.sum()) for mask in masks]):
            return exact.ExactBasis(space)
        landmarks, trial = choose_landmarks(labels.pairs(), taught, usable, count), None
        if self.penalty == AUTO and main[1].sum() >= POINTS_PER_LANDMARK * len(landmarks):
            trial = PenaltyTrial(labels.matrix()[:, main[0]], main[1], len(landmarks))
        return LandmarkBasis(space, landmarks, taught, trial)

    def _choose(
        self, sample: np.ndarray, cohorts: list[tuple[np.ndarray, np.ndarray]], progress: Progress
    ) -> selection.Choice:
        """From the answers of the main cohort, or of as many as it takes to have a few tags."""
        tags = np.cumsum([len(tags) for tags, answered in cohorts if answered.any()])
        count = tags.searchsorted(min(selection.FEWEST_TRIAL_TAGS, tags.max(initial=0) / 2)) + 1
        return selection.choose_settings(
            selection.SHARPNESSES if self.sharpness == AUTO else [float(self.sharpness)],
            selection.PENALTIES if self.penalty == AUTO else [float(self.penalty)],
            sample,
            [self._trial(*cohort) for cohort in cohorts[:count]],
            progress,
        )

    def _trial(self, tags: np.ndarray, answered: np.ndarray) -> selection.Trial:
        tags = subsample(tags, selection.TRIAL_TAGS)
        # With copies among them, the settings that best remember a picture would win.
        points = subsample(
            self._one_of_each_group(np.flatnonzero(answered)), selection.TRIAL_IMAGES
        )
        vectors, yes = self._on_sphere(points), self.answers_.labels.block(points, tags, IS_YES).T
        prior = self.names_(vectors, tags) if self.names_ else np.zeros(yes.shape, np.float32)
        return selection.Trial(vectors, yes, prior)

    def _worth_weighing(self, vector: np.ndarray, points: np.ndarray) -> np.ndarray:
        """All of the points or, where each would take a row of kernels, those nearest a vector."""
        if self.regressions_.basis.landmarks is None or len(points) <= WEIGHED_NEIGHBOURS:
            return points
        blocks = (self.X_[self.first_[points[some]]] for some in chunks(len(points)))
        closeness = np.concatenate([self.sphere_.closeness(block, vector[:-1]) for block in blocks])
        return points[np.argpartition(closeness, -WEIGHED_NEIGHBOURS)[-WEIGHED_NEIGHBOURS:]]

    def _one_of_each_group(self, points: np.ndarray) -> np.ndarray:
        return points[first_of_each(self.groups_[self.first_[points]])]

    def _on_sphere(self, points: np.ndarray) -> np.ndarray:
        return self.sphere_(self.X_[self.first_[points]])

    def _place(self, points: np.ndarray) -> np.ndarray:
        return self._placed(self.X_[self.first_[points]])

    def _placed(self, X: np.ndarray) -> np.ndarray:
        return self._kernel.place(self.sphere_(X))
