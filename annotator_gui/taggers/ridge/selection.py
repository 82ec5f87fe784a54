"""The choice of settings, by leave-one-out error on a sample of the training images."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from annotator_gui.progress import Progress
from annotator_gui.taggers.ridge.kernel import Kernel
from annotator_gui.taggers.ridge.triangular import inverse_diagonal, inverse_root, solve

TRIAL_IMAGES, TRIAL_TAGS = 640, 300
FEWEST_TRIAL_TAGS = 8  # where each tag is answered on other images, one would be a whim
SHARPNESSES = (0.5, 1.0, 2.0, 4.0)
PENALTIES = (0.03, 0.1, 0.3, 1.0, 3.0)
USUAL_SHARPNESS, USUAL_PENALTY = 2.0, 0.1
# A sample favours more smoothing than all the images need, so only a clear gain is followed:
# against the usual settings, its examples count as no more than this many.
MOST_EVIDENCE = 120


@dataclass(frozen=True)
class Choice:
    sharpness: float
    penalty: float
    name_weight: float  # how much of the names' prior to keep


class Trial(NamedTuple):
    """Some tags, on a sample of the images that they are all answered on."""

    vectors: np.ndarray  # of length 1
    yes: np.ndarray  # (tags, vectors)
    prior: np.ndarray  # the same


def choose_settings(
    sharpnesses: Sequence[float],
    penalties: Sequence[float],
    sample: np.ndarray,
    trials: Sequence[Trial],
    progress: Progress,
) -> Choice:
    """The best of the candidates over all the trials.

    The errors are linear in the prior's weight, so its best value has a closed form.
    """
    evidence = sum(int(np.count_nonzero(trial.yes)) for trial in trials)
    if len(trials[0].vectors) == TRIAL_IMAGES:
        evidence = min(evidence, MOST_EVIDENCE)
    costs = {}
    for sharpness in sharpnesses:
        kernel = Kernel(sharpness, sample)
        similarities = [kernel.among(kernel.place(trial.vectors)) for trial in trials]
        for penalty in penalties:
            of_tags, of_prior = np.hstack(
                [_errors(*each, penalty) for each in zip(trials, similarities, strict=True)]
            )
            # As if one more image had shown the prior to be right.
            weight = max(((of_tags * of_prior).sum() + 1) / (np.square(of_prior).sum() + 1), 0)
            error = np.square(of_tags - weight * of_prior).sum() + 1e-6
            oddity = 2 * np.log(sharpness / USUAL_SHARPNESS) ** 2
            oddity += 0.7 * np.log(penalty / USUAL_PENALTY) ** 2
            costs[Choice(sharpness, penalty, float(weight))] = evidence * np.log(error) + oddity
        progress.advance(0)
    return min(costs, key=costs.__getitem__)


def _errors(trial: Trial, similarities: np.ndarray, penalty: float) -> np.ndarray:
    """(2, pairs): the leave-one-out errors in fitting the yeses, and in fitting the prior."""
    root = inverse_root(similarities.copy(), penalty)
    targets = np.vstack([trial.yes, trial.prior]).astype(np.float32)
    return (solve(root, targets) / inverse_diagonal(root)).reshape(2, -1)
