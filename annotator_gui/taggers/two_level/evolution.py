"""Genetic selection on a dataset: each descriptor in turn, one generation at a time."""

import hashlib
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from threadpoolctl import threadpool_limits

from annotator_gui.dataset.dataset import Dataset
from annotator_gui.dataset.labels import UNKNOWN, YES
from annotator_gui.errors import UserError
from annotator_gui.features.batches import CORES
from annotator_gui.features.extractor import Vectors
from annotator_gui.progress import SILENT, Progress
from annotator_gui.taggers.two_level.fitness import Fitness, promise, share_out
from annotator_gui.taggers.two_level.genetic import Breeder
from annotator_gui.taggers.two_level.selection import (
    FINISHED,
    UNFINISHED,
    Lineage,
    Selection,
    SelectionPlan,
)
from annotator_gui.taggers.two_level.space import (
    WEIGHTS_SAMPLE,
    descriptors_of,
    learn_weights,
    sampled,
)

LEAST_IMAGES = 20
MOST_IMAGES = 10_000  # for the promise of dimensions
FITNESS_IMAGES = 1500
SAVE_SECONDS = 3.0


class Evolution:
    """Each generation has its own seed, so a run that is resumed ends as an unbroken one does."""

    def __init__(
        self, dataset: Dataset, vectors: Vectors, plan: SelectionPlan, progress: Progress
    ) -> None:
        answers = dataset.labels.answers()
        usable = dataset.labels.may_train() & vectors.readable & (answers != UNKNOWN).any(axis=1)
        rows = np.flatnonzero(usable)[sampled(usable.sum(), MOST_IMAGES)]
        if len(rows) < LEAST_IMAGES or not (answers[rows] == YES).any():
            raise UserError(f"Genetic selection needs {LEAST_IMAGES} tagged training images.")
        self.plan, self.rows = plan, rows
        X, Y = vectors.values[rows], answers[rows]
        self.digest = hashlib.sha256(rows.tobytes() + Y.tobytes()).hexdigest()

        progress.stage("Rating dimensions", len(vectors.layout))
        few = sampled(len(rows), WEIGHTS_SAMPLE)
        self._descriptors = descriptors_of(vectors.layout, X[few])
        weights = learn_weights(self._descriptors, X[few], Y[few] == YES)
        self._promises = []
        for descriptor in self._descriptors:
            self._promises.append(promise(descriptor, X, Y == YES))
            progress.advance()
        self._quotas = share_out(self._promises, weights, int(plan.keep * X.shape[1]))
        judged = sampled(len(rows), FITNESS_IMAGES)
        self._sample = X[judged], Y[judged], vectors.groups[rows[judged]]

    def generations(
        self, index: int, progress: Progress, so_far: Lineage | None = None
    ) -> Iterator[Lineage]:
        """The lineage of descriptor `index` after each generation that is still to come."""
        descriptor, (X, Y, groups) = self._descriptors[index], self._sample
        size = len(descriptor.columns)
        merits = np.log(self._promises[index]) if self.plan.informed else None
        breeder = Breeder(self._quotas[index], merits, size)
        measure = Fitness(descriptor.centred(X), Y, groups)
        baseline = measure(np.ones(size, bool))
        history = [] if so_far is None else list(so_far.history)
        for generation in range(len(history), self.plan.generations):
            random = np.random.default_rng([self.plan.seed, index, generation])
            if so_far is None:
                population = breeder.first(self.plan.population, random)
            else:
                population = breeder.next(so_far.population, so_far.fitness, random)
            fitness = _measure_all(measure, population, progress)
            order = np.lexsort((population.sum(axis=1), -fitness))  # of equals, the smaller
            history.append((fitness.max(), fitness.mean(), population[order[0]].sum()))
            so_far = Lineage(
                descriptor.name, baseline, population[order], fitness[order], np.array(history)
            )
            progress.advance()
            yield so_far


def _measure_all(measure: Fitness, population: np.ndarray, progress: Progress) -> np.ndarray:
    fitness: list[float] = []
    with threadpool_limits(1), ThreadPoolExecutor(CORES) as pool:
        for start in range(0, len(population), 4 * CORES):
            fitness += pool.map(measure, population[start : start + 4 * CORES])
            progress.advance(0)
    return np.array(fitness)


def select_dimensions(
    dataset: Dataset, vectors: Vectors, plan: SelectionPlan, progress: Progress = SILENT
) -> Selection:
    """Evolve every descriptor and keep the result with the project. A stopped run resumes.

    Each generation's `Lineage` is handed over as a partial result.
    """
    evolution = Evolution(dataset, vectors, plan, progress)
    identity = (plan, vectors.key, evolution.digest)
    selection = Selection.load(dataset, vectors.features, UNFINISHED)
    if not selection or selection.identity != identity:
        selection = Selection(*identity, [dataset.names[row] for row in evolution.rows])
    lineages = selection.lineages
    progress.stage("Evolving", len(vectors.layout) * plan.generations)
    progress.advance(sum(len(lineage.history) for lineage in lineages))
    for lineage in lineages:
        progress.partial(lineage)
    saved = time.monotonic()
    try:
        for index in range(max(len(lineages) - 1, 0), len(vectors.layout)):
            for lineage in evolution.generations(index, progress, *lineages[index:]):
                lineages[index:] = [lineage]
                progress.partial(lineage)
                if time.monotonic() > saved + SAVE_SECONDS:
                    selection.save(dataset, vectors.features, UNFINISHED)
                    saved = time.monotonic()
    finally:
        selection.save(dataset, vectors.features, UNFINISHED)
    selection.save(dataset, vectors.features, FINISHED)
    return selection
