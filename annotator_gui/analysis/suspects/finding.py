"""From any model's predictions to a ranked list of suspected label errors."""

import numpy as np
from scipy.special import expit, logit

from annotator_gui.analysis.points import principal_points
from annotator_gui.analysis.suspects import Suspects
from annotator_gui.analysis.suspects.evidence import Evidence, Pairs, nonzero
from annotator_gui.analysis.suspects.judge import KINDS, SOUND, Judge
from annotator_gui.analysis.suspects.pages import Pages
from annotator_gui.analysis.suspects.planting import Planter
from annotator_gui.arrays import few_of_each, one_thread, subsample
from annotator_gui.dataset.dataset import Dataset
from annotator_gui.dataset.labels import IS_ANSWERED, IS_KNOWN, IS_YES, NO, YES, Labels
from annotator_gui.features.extractor import Vectors
from annotator_gui.predictions import Predictions
from annotator_gui.predictions.best import best_columns
from annotator_gui.progress import SILENT, Progress
from annotator_gui.taggers.calibration import sampled_rows
from annotator_gui.taggers.skill import chance_of_skill

LEAST_SCORE = 0.02
ABSENT_TAGS_WEIGHED = 8  # for each image: those that the model likes best
SIMILAR_SHOWN = 8
FEWEST_TO_LEARN, MOST_TO_LEARN = 50, 5000  # images
ENOUGH_TO_LEARN = 500  # with fewer images the judge is unsteady, and the model has a say of its own
PLANTINGS = 5  # errors planted on each image, one at a time
FLATTERY = 3  # standard errors
TRUSTED_FROM = 0.95  # the chance that a tag's scores are better than guesses
USUAL_ERROR_RATE = 0.05
MOST_PAIRS_TO_LEARN = 20_000_000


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
    rows = np.flatnonzero(predictions.ready & ~labels.excluded & labels.has_any(IS_ANSWERED))
    groups = vectors.groups[rows] if vectors else rows
    trusted = _trusted(labels, predictions, rows[few_of_each(groups)])
    yeses, known = (labels.count_per_tag(kind & IS_ANSWERED, rows) for kind in (IS_YES, IS_KNOWN))
    unjudged = [labels.tags[tag] for tag in np.flatnonzero(~trusted & (yeses > 0))]
    pages = Pages(labels, predictions, rows, trusted)
    teaching = (labels.may_train() & labels.complete)[rows] & trusted.any()
    if not predictions.held_out and np.count_nonzero(teaching) < FEWEST_TO_LEARN:
        teaching = labels.complete[rows] & trusted.any()  # a file often scores the test split alone
    fair, evidence, judge = np.flatnonzero(teaching), None, None
    if len(fair) >= FEWEST_TO_LEARN:
        if not predictions.held_out:  # a user's scores may be flattered, and on any scale
            unseen = np.flatnonzero(labels.complete[rows] & ~teaching)
            fair = unseen if _flattered(*pages.scores_of_yeses(), fair, unseen) else fair
            pages.calibrate(sampled_rows(fair, len(labels.tags)))
        if vectors:
            points = (principal_points(vectors, progress) if points is None else points)[rows]
        else:
            points = pages.points_by_scores(progress)
        progress.stage("Looking for label errors", 2 * len(rows))
        on_yeses = pages.scores_of_yeses()[1]
        evidence = Evidence(pages.yes, on_yeses, points, groups, teaching, progress)
        with one_thread():
            judge = _learn(evidence, pages, fair, progress)

    rates = (yeses + 0.5) / (known + 1)
    own_say = max(0, 1 - len(fair) / ENOUGH_TO_LEARN) / 2
    found = [(np.zeros(0, np.intp), np.zeros(0, np.intp), np.zeros(0, bool), np.zeros(0))]
    with one_thread():
        for some in pages.parts(np.arange(len(rows))):
            answers, probability = pages.answers(some), pages.probability(some)
            pairs = images, columns = _weighed(answers, probability)
            wrong = answers[pairs] == YES
            doubt = _doubt(probability[pairs], rates[columns], wrong)
            if evidence and judge:
                judged = judge(evidence.measure(some, answers == YES, probability, pairs), wrong)
                score = expit(own_say * doubt + (1 - own_say) * logit(judged.clip(1e-9, 1 - 1e-9)))
            else:  # with too little to learn from, all there is to go by is the model's dissent
                disagrees = (doubt > logit(USUAL_ERROR_RATE)) & (
                    wrong != (probability[pairs] > 0.5)
                )
                score = expit(doubt) * disagrees
            # Held out, a tag's only example leaves the model nothing to recognise it by.
            kept = (score >= LEAST_SCORE) & ~(wrong & (known[columns] == 1))
            found.append((some[images[kept]], columns[kept], wrong[kept], score[kept]))
            progress.advance(len(some))

    images, columns, wrong, score = map(np.concatenate, zip(*found, strict=True))
    similar = np.zeros((len(images), 0), np.intp)
    if evidence:
        nearest = np.s_[images, :SIMILAR_SHOWN]
        similar = np.where(evidence.found[nearest], rows[evidence.neighbours[nearest]], -1)
    shown = predictions.scores.at(rows[images], columns)
    suspects = Suspects(
        list(labels.tags), rows[images], columns, wrong, score, shown, similar, unjudged
    )
    return suspects.take(np.argsort(-score, kind="stable")).still_open(dataset)


def _trusted(labels: Labels, predictions: Predictions, rows: np.ndarray) -> np.ndarray:
    """A mask of the tags on which the model has shown enough skill to doubt a person."""
    sample = subsample(rows, _most_to_learn(len(labels.tags)))
    scores = predictions.scores.block(sample)
    skill = chance_of_skill(scores, labels.answers(sample))
    # One that is too rare to turn up in the sample is expected to be like the others.
    skill[np.isnan(skill)] = 0 if np.isnan(skill).all() else np.nanmean(skill)
    trusted = (skill >= TRUSTED_FROM) & scores.any(axis=0)
    return trusted & ~predictions.at_chance


def _most_to_learn(tags: int) -> int:
    return min(MOST_TO_LEARN, MOST_PAIRS_TO_LEARN // max(tags, 1))


def _doubt(probability: np.ndarray, rates: np.ndarray, given: np.ndarray) -> np.ndarray:
    """The log-odds that each label is an error, by Bayes's rule from the model's score alone.

    A low score is no evidence against a yes where it is low only because the tag is rare.
    """
    log_odds = logit(probability.clip(1e-4, 1 - 1e-4))
    return np.where(given, logit(rates) - log_odds, log_odds) + logit(USUAL_ERROR_RATE)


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


def _weighed(answers: np.ndarray, probability: np.ndarray) -> Pairs:
    """The pairs worth a look: every yes, and each image's likeliest noes."""
    absent = answers == NO
    likeliest = np.zeros_like(absent)
    best = best_columns(np.where(absent, probability, -1), ABSENT_TAGS_WEIGHED)
    np.put_along_axis(likeliest, best, True, axis=1)
    return nonzero((answers == YES) | (likeliest & absent))


def _learn(
    evidence: Evidence, pages: Pages, teaching: np.ndarray, progress: Progress
) -> Judge | None:
    """None where some kind of error cannot occur, as with a single tag."""
    rows = subsample(teaching, _most_to_learn(pages.yes.shape[1]))
    answers, probability = pages.answers(rows), pages.probability(rows)
    has, pairs = answers == YES, _weighed(answers, probability)
    sound = np.full(len(pairs[0]), SOUND)
    examples = [(evidence.measure(rows, has, probability, pairs), has[pairs], sound, pairs[0])]
    planter = Planter(evidence, probability, answers, ABSENT_TAGS_WEIGHED)
    for _ in range(PLANTINGS):
        has, pairs, kinds = planter.plant()
        examples.append(
            (evidence.measure(rows, has, probability, pairs), has[pairs], kinds, pairs[0])
        )
        progress.advance(0)
    measures, given, kinds, images = map(np.hstack, zip(*examples, strict=True))
    if len(np.unique(2 * kinds + given)) < 2 * KINDS:
        return None
    return Judge(measures, given, kinds, images, progress)
