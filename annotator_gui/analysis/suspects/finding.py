"""From any model's predictions to a ranked list of suspected label errors."""

from collections.abc import Iterator

import numpy as np

from annotator_gui.analysis.points import principal_points
from annotator_gui.analysis.suspects import Suspects
from annotator_gui.analysis.suspects.evidence import Evidence, Pairs
from annotator_gui.analysis.suspects.judge import LONE, SOUND, SWAPPED, Judge
from annotator_gui.dataset.dataset import Dataset
from annotator_gui.dataset.labels import NO, UNKNOWN, YES
from annotator_gui.features.extractor import Vectors
from annotator_gui.progress import SILENT, Progress
from annotator_gui.taggers.calibration import Calibration
from annotator_gui.taggers.predictions import Predictions, best_columns
from annotator_gui.taggers.ridge.kernel import chunks, unit

LEAST_SCORE = 0.02
ABSENT_TAGS_WEIGHED = 8  # for each image: those that the model likes best
SIMILAR_SHOWN = 8
FEWEST_TO_LEARN, MOST_TO_LEARN = 50, 5000  # images
PLANTINGS = 5  # errors planted on each image, one at a time
LOOK_ALIKE_PULL = 8
CHUNK = 1024


def find_suspects(
    dataset: Dataset,
    predictions: Predictions,
    vectors: Vectors | None = None,
    progress: Progress = SILENT,
    points: np.ndarray | None = None,
) -> Suspects:
    """Without vectors, images count as similar where their predictions are.

    `points` are the vectors' `principal_points`, for a caller that has them already.
    """
    labels = dataset.labels
    predictions = predictions.for_tags(labels.tags)
    answers = labels.answers()
    answers[~predictions.ready] = UNKNOWN
    answers[:, ~(predictions.ranking > -np.inf).any(axis=0)] = UNKNOWN  # the model lacks these
    rows = np.flatnonzero((answers != UNKNOWN).any(axis=1))
    answers, probability = answers[rows], predictions.probability[rows]
    teaching = (labels.may_train() & labels.complete)[rows]
    if not predictions.held_out and np.count_nonzero(teaching) < FEWEST_TO_LEARN:
        teaching = labels.complete[rows]  # a user's file often scores the test split alone

    images, columns = _weighed(answers, probability)
    wrong = answers[images, columns] == YES
    # With too little to learn from, all there is to go by is how far the model disagrees.
    score = np.abs(wrong - probability[images, columns])
    score[score < 0.5] = 0
    similar = np.zeros((len(rows), 0), np.intp)
    if np.count_nonzero(teaching) >= FEWEST_TO_LEARN:
        if not predictions.held_out:  # a user's scores may be on any scale
            probability = Calibration.learn(probability, answers)(probability)
        if vectors:
            points = principal_points(vectors, progress) if points is None else points
            points, groups = points[rows], vectors.groups[rows]
        else:
            points, groups = _by_predictions(probability), rows
        progress.stage("Looking for label errors", 2 * len(rows))
        evidence = Evidence(answers == YES, probability, points, groups, teaching, progress)
        similar = np.where(evidence.found, rows[evidence.neighbours], -1)[:, :SIMILAR_SHOWN]
        if judge := _learn(evidence, answers, np.flatnonzero(teaching), progress):
            score = np.concatenate(list(_judged(judge, evidence, answers, progress)))

    order = np.argsort(-score, kind="stable")[: np.count_nonzero(score >= LEAST_SCORE)]
    images, columns = images[order], columns[order]
    shown = predictions.probability[rows[images], columns]
    return Suspects(
        list(labels.tags), rows[images], columns, wrong[order], score[order], shown, similar[images]
    ).still_open(dataset)


def _by_predictions(probability: np.ndarray) -> np.ndarray:
    points = np.sqrt(probability)
    return unit(points - points.mean(axis=0))


def _weighed(answers: np.ndarray, probability: np.ndarray) -> Pairs:
    """The pairs worth a look: every yes, and each image's likeliest noes."""
    absent = answers == NO
    likeliest = np.zeros_like(absent)
    best = best_columns(np.where(absent, probability, -1), ABSENT_TAGS_WEIGHED)
    np.put_along_axis(likeliest, best, True, axis=1)
    images, columns = np.nonzero((answers == YES) | (likeliest & absent))
    return images, columns


def _judged(
    judge: Judge, evidence: Evidence, answers: np.ndarray, progress: Progress
) -> Iterator[np.ndarray]:
    for part in chunks(len(answers), CHUNK):
        rows, has = np.arange(len(answers))[part], answers[part] == YES
        pairs = _weighed(answers[part], evidence.probability[part])
        yield judge(evidence.measure(rows, has, pairs), has[pairs])
        progress.advance(len(rows))


def _learn(
    evidence: Evidence, answers: np.ndarray, teaching: np.ndarray, progress: Progress
) -> Judge | None:
    """None where some kind of error cannot occur, as with a single tag."""
    random = np.random.default_rng(0)
    rows = random.permutation(teaching)[:MOST_TO_LEARN]
    real, probability = answers[rows], evidence.probability[rows]
    likeness = unit(evidence.looks) @ unit(evidence.looks).T
    examples = []
    for turn in range(1 + PLANTINGS):
        planted, kinds = real, np.full(len(rows), SOUND)
        if turn:
            planted, kinds = _plant(real, evidence.frequency, likeness, random)
        images, columns = _weighed(planted, probability)
        wanted = (planted != real)[images, columns] if turn else slice(None)
        pairs, has = (images[wanted], columns[wanted]), planted == YES
        examples.append((evidence.measure(rows, has, pairs), has[pairs], kinds[pairs[0]], pairs[0]))
        progress.advance(0)
    measures, given, kinds, images = map(np.concatenate, zip(*examples, strict=True))
    if len(np.unique(2 * kinds + given)) < 2 * len((SOUND, LONE, SWAPPED)):
        return None
    return Judge(measures, given, kinds, images, progress)


def _plant(
    answers: np.ndarray, frequency: np.ndarray, likeness: np.ndarray, random: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Answers with one error on each image, and its kind: a tag dropped, added or swapped."""

    def draw(weights: np.ndarray) -> np.ndarray:
        totals = weights.cumsum(axis=1)
        return (totals > totals[:, -1:] * random.random((len(totals), 1))).argmax(axis=1)

    drop, add, swap = random.integers(3, size=len(answers)) == np.arange(3)[:, None]
    dropped = draw(answers == YES)
    # People add common tags by mistake most often, and swap a tag for one that looks like it.
    common = frequency + 0.3 * frequency.mean()
    pull = np.where(swap[:, None], np.exp(LOOK_ALIKE_PULL * likeness)[dropped], common)
    added = draw(pull * (answers == NO))
    planted, each = answers.copy(), np.arange(len(answers))
    for chosen, columns, old, new in ((drop, dropped, YES, NO), (add, added, NO, YES)):
        changed = (chosen | swap) & (answers[each, columns] == old)
        planted[changed, columns[changed]] = new
    return planted, np.where(swap, SWAPPED, LONE)
