"""The choice of settings, by leave-one-out error on a sample of the training images."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from annotator_gui.progress import Progress
from annotator_gui.taggers.ridge.kernel import Kernel
from annotator_gui.taggers.ridge.triangular import inverse_diagonal, inverse_root, solve

TRIAL_IMAGES, TRIAL_TAGS = 640, 300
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


def choose_settings(
    sharpnesses: Sequence[float],
    penalties: Sequence[float],
    sample: np.ndarray,
    vectors: np.ndarray,
    yes: np.ndarray,
    prior: np.ndarray,
    progress: Progress,
) -> Choice:
    """The best of the candidates for unit `vectors` with `yes` and `prior` (tags, vectors).

    The errors are linear in the prior's weight, so its best value has a closed form.
    """
    evidence = int(np.count_nonzero(yes))
    if len(vectors) == TRIAL_IMAGES:
        evidence = min(evidence, MOST_EVIDENCE)
    targets = np.vstack([yes, prior]).astype(np.float32)
    costs = {}
    for sharpness in sharpnesses:
        kernel = Kernel(sharpness, sample)
        similarities = kernel.among(kernel.place(vectors))
        for penalty in penalties:
            root = inverse_root(similarities.copy(), penalty)
            of_tags, of_prior = np.vsplit(solve(root, targets) / inverse_diagonal(root), 2)
            # As if one more image had shown the prior to be right.
            weight = max(((of_tags * of_prior).sum() + 1) / (np.square(of_prior).sum() + 1), 0)
            error = np.square(of_tags - weight * of_prior).sum() + 1e-6
            oddity = 2 * np.log(sharpness / USUAL_SHARPNESS) ** 2
            oddity += 0.7 * np.log(penalty / USUAL_PENALTY) ** 2
            costs[Choice(sharpness, penalty, float(weight))] = evidence * np.log(error) + oddity
        progress.advance(0)
    return min(costs, key=costs.__getitem__)
