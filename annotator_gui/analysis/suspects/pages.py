"""The answers and scores that the search goes through, which are too many to hold at once."""

from collections.abc import Callable

import numpy as np
from scipy.sparse import csr_array
from scipy.special import expit, logit

from annotator_gui.analysis.points import principal_points
from annotator_gui.arrays import chunks, unit
from annotator_gui.dataset.labels import IS_ANSWERED, IS_YES, UNKNOWN, Labels
from annotator_gui.features.extractor import Block, Vectors
from annotator_gui.predictions import Predictions
from annotator_gui.progress import Progress
from annotator_gui.taggers.calibration import Calibration

CHUNK, CELLS_AT_A_TIME = 1024, 4_000_000
FEW_TAGS, MOST_TAGS_COMPARED = 128, 1000  # more than the first are too slow to compare one by one
USUAL_CENTRE, USUAL_SPREAD = -3.0, 2.0  # of a tagger's log-odds


class Pages:
    """The answers and scores of the images in question, read some at a time by their positions."""

    def __init__(
        self, labels: Labels, predictions: Predictions, rows: np.ndarray, trusted: np.ndarray
    ) -> None:
        self._labels, self._scores, self._rows, self._trusted = (
            labels,
            predictions.scores,
            rows,
            trusted,
        )
        self._calibrated: Callable[[np.ndarray], np.ndarray] | None = None
        images, columns = labels.pairs(IS_YES & IS_ANSWERED, rows)
        self._yeses = images[trusted[columns]], columns[trusted[columns]]
        ones = np.ones(len(self._yeses[0]), np.float32)
        self.yes = csr_array((ones, self._yeses), (len(rows), len(labels.tags)))

    def parts(self, positions: np.ndarray) -> list[np.ndarray]:
        size = min(CHUNK, CELLS_AT_A_TIME // max(len(self._trusted), 1) + 1)
        return [positions[some] for some in chunks(len(positions), size)]

    def answers(self, positions: np.ndarray) -> np.ndarray:
        answers = self._labels.answers(self._rows[positions])
        answers[:, ~self._trusted] = UNKNOWN
        return answers

    def probability(self, positions: np.ndarray) -> np.ndarray:
        scores = self._scores.block(self._rows[positions])
        return self._calibrated(scores) if self._calibrated else scores

    def scores_of_yeses(self) -> tuple[np.ndarray, np.ndarray]:
        """Each yes's position and probability."""
        images, columns = self._yeses
        if not self._calibrated:
            return images, self._scores.at(self._rows[images], columns)
        parts = self.parts(np.arange(len(self._rows)))
        return images, np.concatenate(
            [self.probability(some)[self.yes[some].tocoo().coords] for some in parts]
        )

    def calibrate(self, positions: np.ndarray) -> None:
        sample = self.probability(positions)
        standard = _standardiser(sample)
        calibration = Calibration.learn(standard(sample), self.answers(positions))
        self._calibrated = lambda scores: calibration(standard(scores))

    def points_by_scores(self, progress: Progress) -> np.ndarray:
        """Unit vectors by which images with like scores are alike."""
        commonest = np.sort(np.argsort(-self.yes.sum(axis=0), stable=True)[:MOST_TAGS_COMPARED])
        parts = self.parts(everyone := np.arange(len(self._rows)))
        scores = np.concatenate([self.probability(some)[:, commonest] for some in parts])
        if len(commonest) <= FEW_TAGS:
            return unit(np.sqrt(scores) - np.sqrt(scores).mean(axis=0))
        layout = (Block("scores", len(commonest), "histogram"),)
        return principal_points(
            Vectors("scores", "", scores, layout, everyone >= 0, everyone), progress
        )


def _standardiser(sample: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
    """A function that spreads scores like these as a tagger's are, in the same order."""

    def log_odds(scores: np.ndarray) -> np.ndarray:
        return logit(scores.clip(1e-30, 1 - 1e-6))

    given = log_odds(sample[sample > 0])
    centre, scale = np.median(given), USUAL_SPREAD / (given.std() + 1e-6)
    if given.min() == given.max():  # lists of tags
        return np.asarray
    return lambda scores: expit((log_odds(scores) - centre) * scale + USUAL_CENTRE)
