"""From any model's predictions to a ranked list of suspected label errors."""

from collections.abc import Callable

import numpy as np
from scipy.special import expit, logit

from annotator_gui.analysis.points import principal_points
from annotator_gui.analysis.suspects import Suspects
from annotator_gui.analysis.suspects.evidence import Evidence, nonzero
from annotator_gui.analysis.suspects.judge import KINDS, SOUND, Judge
from annotator_gui.analysis.suspects.planting import Planter
from annotator_gui.arrays import chunks, first_of_each, one_thread, subsample, unit
from annotator_gui.dataset.blocks import per_row, row_blocks
from annotator_gui.dataset.dataset import Dataset
from annotator_gui.dataset.labels import NO, UNKNOWN, YES
from annotator_gui.features.extractor import Block, Vectors
from annotator_gui.progress import SILENT, Progress
from annotator_gui.taggers.best import best_columns
from annotator_gui.taggers.calibration import Calibration, sampled_rows
from annotator_gui.taggers.predictions import Predictions
from annotator_gui.taggers.skill import chance_of_skill

LEAST_SCORE = 0.02
ABSENT_TAGS_WEIGHED = 8  # for each image: those that the model likes best
SIMILAR_SHOWN = 8
FEWEST_TO_LEARN, MOST_TO_LEARN = 50, 5000  # images
ENOUGH_TO_LEARN = 500  # with fewer images the judge is unsteady, and the model has a say of its own
PLANTINGS = 5  # errors planted on each image, one at a time
FLATTERY = 3  # standard errors
FEW_TAGS = 128  # more are too slow to compare one by one
TRUSTED_FROM = 0.95  # the chance that a tag's scores are better than guesses
USUAL_ERROR_RATE = 0.05
USUAL_CENTRE, USUAL_SPREAD = -3.0, 2.0  # of a tagger's log-odds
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
    rows = np.flatnonzero(answers.max(axis=1, initial=UNKNOWN) != UNKNOWN)
    answers, probability = answers[rows], np.asarray(predictions.probability)[rows]
    groups = vectors.groups[rows] if vectors else rows
    trusted = _trusted(probability, answers, groups, predictions.at_chance)
    unjudged = [labels.tags[tag] for tag in np.flatnonzero(~trusted & (answers == YES).any(axis=0))]
    answers[:, ~trusted] = UNKNOWN
    teaching = (labels.may_train() & labels.complete)[rows] & trusted.any()
    if not predictions.held_out and np.count_nonzero(teaching) < FEWEST_TO_LEARN:
        teaching = labels.complete[rows]  # a user's file often scores the test split alone

    weighed = per_row(answers.shape, lambda part: _weighed(answers[part], probability[part]))
    images, columns = nonzero(weighed)
    wrong = answers[images, columns] == YES
    rates = (np.sum(answers == YES, axis=0) + 0.5) / (np.sum(answers != UNKNOWN, axis=0) + 1)
    # With too little to learn from, all there is to go by is how far the model disagrees.
    doubt = _doubt(probability[images, columns], rates[columns], wrong)
    disagrees = (doubt > logit(USUAL_ERROR_RATE)) & (wrong != (probability[images, columns] > 0.5))
    score = expit(doubt) * disagrees
    similar = np.zeros((len(rows), 0), np.intp)
    if np.count_nonzero(teaching) >= FEWEST_TO_LEARN:
        fair = np.flatnonzero(teaching)
        if not predictions.held_out:  # a user's scores may be flattered, and on any scale
            unseen = np.flatnonzero(labels.complete[rows] & ~teaching)
            if _flattered(images[wrong], probability[images, columns][wrong], fair, unseen):
                fair = unseen
            sample = sampled_rows(fair, len(labels.tags))
            standard = _standardiser(probability[sample])
            calibration = Calibration.learn(standard(probability[sample]), answers[sample])
            for part in row_blocks(*probability.shape):
                probability[part] = calibration(standard(probability[part]))
        if vectors:
            points = principal_points(vectors, progress) if points is None else points
            points = points[rows]
        else:
            points = _by_predictions(probability, progress)
        progress.stage("Looking for label errors", 2 * len(rows))
        evidence = Evidence(answers == YES, probability, points, groups, teaching, progress)
        nearest = np.s_[:, :SIMILAR_SHOWN]
        similar = np.where(evidence.found[nearest], rows[evidence.neighbours[nearest]], -1)
        measures = _measure_all(evidence, answers, weighed, progress)
        real = measures, wrong, images
        with one_thread():
            if judge := _learn(evidence, answers, fair, real, progress):
                parts = chunks(len(wrong), 16 * CHUNK)
                judged = np.concatenate([judge(measures[:, part], wrong[part]) for part in parts])
                doubt = _doubt(probability[images, columns], rates[columns], wrong)
                own_say = max(0, 1 - len(fair) / ENOUGH_TO_LEARN) / 2
                score = expit(own_say * doubt + (1 - own_say) * logit(judged.clip(1e-9, 1 - 1e-9)))

    order = np.flatnonzero(score >= LEAST_SCORE)
    order = order[np.argsort(-score[order], kind="stable")]
    images, columns = images[order], columns[order]
    shown = predictions.probability[rows[images], columns]
    return Suspects(
        list(labels.tags),
        rows[images],
        columns,
        wrong[order],
        score[order],
        shown,
        similar[images],
        unjudged,
    ).still_open(dataset)


def _trusted(
    probability: np.ndarray, answers: np.ndarray, groups: np.ndarray, at_chance: np.ndarray | None
) -> np.ndarray:
    """A mask of the tags on which the model has shown enough skill to doubt a person."""
    sample = subsample(first_of_each(groups), MOST_TO_LEARN)
    skill = chance_of_skill(probability[sample], answers[sample])
    # One that is too rare to turn up in the sample is expected to be like the others.
    skill[np.isnan(skill)] = 0 if np.isnan(skill).all() else np.nanmean(skill)
    trusted = (skill >= TRUSTED_FROM) & probability.any(axis=0)
    return trusted if at_chance is None else trusted & ~at_chance


def _doubt(probability: np.ndarray, rates: np.ndarray, given: np.ndarray) -> np.ndarray:
    """The log-odds that each label is an error, by Bayes's rule from the model's score alone.

    A low score is no evidence against a yes where it is low only because the tag is rare.
    """
    log_odds = logit(probability.clip(1e-4, 1 - 1e-4))
    return np.where(given, logit(rates) - log_odds, log_odds) + logit(USUAL_ERROR_RATE)


def _standardiser(sample: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
    """A function that spreads scores like these as a tagger's are, in the same order."""

    def log_odds(scores: np.ndarray) -> np.ndarray:
        return logit(scores.clip(1e-30, 1 - 1e-6))

    given = log_odds(sample[sample > 0])
    centre, scale = np.median(given), USUAL_SPREAD / (given.std() + 1e-6)
    if given.min() == given.max():  # lists of tags
        return np.asarray
    return lambda scores: expit((log_odds(scores) - centre) * scale + USUAL_CENTRE)


def _flattered(
    images: np.ndarray, scores: np.ndarray, training: np.ndarray, unseen: np.ndarray
) -> bool:
    """Whether the true tags, with these images and scores, do clearly better in training images.

    A judge that learnt from those would take every ordinary miss elsewhere for a label error.
    """
    seen, new = (scores[np.isin(images, rows)] for rows in (training, unseen))
    if min(len(unseen), len(seen), len(new)) < FEWEST_TO_LEARN:
        return False
    error = np.sqrt(seen.var() / len(seen) + new.var() / len(new))
    return bool(seen.mean() - new.mean() > FLATTERY * error)


def _by_predictions(probability: np.ndarray, progress: Progress) -> np.ndarray:
    images, tags = probability.shape
    if tags <= FEW_TAGS:
        return unit(np.sqrt(probability) - np.sqrt(probability).mean(axis=0))
    layout = (Block("scores", tags, "histogram"),)
    scores = Vectors("scores", "", probability, layout, np.ones(images, bool), np.arange(images))
    return principal_points(scores, progress)


def _weighed(answers: np.ndarray, probability: np.ndarray) -> np.ndarray:
    """A mask of the pairs worth a look: every yes, and each image's likeliest noes."""
    absent = answers == NO
    likeliest = np.zeros_like(absent)
    best = best_columns(np.where(absent, probability, -1), ABSENT_TAGS_WEIGHED)
    np.put_along_axis(likeliest, best, True, axis=1)
    return (answers == YES) | (likeliest & absent)


def _measure_all(
    evidence: Evidence, answers: np.ndarray, weighed: np.ndarray, progress: Progress
) -> np.ndarray:
    measures = []
    for part in chunks(len(answers), CHUNK):
        rows = np.arange(len(answers))[part]
        measures.append(evidence.measure(rows, answers[part] == YES, nonzero(weighed[part])))
        progress.advance(len(rows))
    return np.hstack(measures)


def _learn(
    evidence: Evidence,
    answers: np.ndarray,
    teaching: np.ndarray,
    real: tuple[np.ndarray, np.ndarray, np.ndarray],
    progress: Progress,
) -> Judge | None:
    """`real` is the weighed pairs' measures, whether each is given, and their images.

    None where some kind of error cannot occur, as with a single tag.
    """
    rows = subsample(teaching, MOST_TO_LEARN)
    measures, given, images = real
    taken = np.isin(images, rows)
    sound = np.full(np.count_nonzero(taken), SOUND)
    examples = [(measures[:, taken], given[taken], sound, rows.searchsorted(images[taken]))]
    planter = Planter(evidence, rows, answers[rows], ABSENT_TAGS_WEIGHED)
    for _ in range(PLANTINGS):
        has, pairs, kinds = planter.plant()
        examples.append((evidence.measure(rows, has, pairs), has[pairs], kinds, pairs[0]))
        progress.advance(0)
    measures, given, kinds, images = map(np.hstack, zip(*examples, strict=True))
    if len(np.unique(2 * kinds + given)) < 2 * KINDS:
        return None
    return Judge(measures, given, kinds, images, progress)
