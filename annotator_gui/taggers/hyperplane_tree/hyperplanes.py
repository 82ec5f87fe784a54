"""Step 4: an SVM that tells a node's two children apart by their looks."""

import numpy as np
from sklearn import config_context
from sklearn.svm import SVC

from annotator_gui.taggers.hyperplane_tree.explanation import Hyperplane, Node

MUCH_LARGER = 2  # times the other child, from which a child is sampled down
IMAGE = -1  # the kernel's last row and column belong to the image being tagged


def generative_kernel(log_likelihoods: np.ndarray, width: float) -> np.ndarray:
    """A kernel (images, images) from log P(I|J) among the neighbours and, last, the image.

    The probabilities themselves underflow. So their logarithms are made symmetric, set to a unit
    diagonal, and measured against the median pair.
    """
    logs = (log_likelihoods + log_likelihoods.T).astype(float) / 2
    distances = (logs.diagonal()[:, None] + logs.diagonal()) / 2 - logs
    typical = max(float(np.median(distances[np.triu_indices(len(logs), 1)])), 1e-3)
    kernel = np.exp(-np.maximum(distances, 0) / (width * typical))
    least = np.linalg.eigvalsh(kernel[:IMAGE, :IMAGE])[0]
    return kernel + max(-least, 0) * np.eye(len(kernel))


def fit_hyperplane(
    kernel: np.ndarray, first: np.ndarray, second: np.ndarray, C: float, balance: str, seed: int
) -> Hyperplane:
    """Train on two groups of neighbours, and apply the result to the image."""
    members = np.concatenate([first, second])
    sides = np.repeat([0, 1], [len(first), len(second)])
    trained = np.ones(len(members), bool)
    weights = None
    small, large = sorted([len(first), len(second)])
    if balance == "weight":
        weights = {0: len(members) / 2 / len(first), 1: len(members) / 2 / len(second)}
    elif large > MUCH_LARGER * small:
        larger = np.flatnonzero(sides == (len(second) == large))
        trained[np.random.default_rng(seed).permutation(larger)[small:]] = False
    used = members[trained]
    # With so few images, checking the input would take longer than solving.
    with config_context(assume_finite=True, skip_parameter_validation=True):
        svm = SVC(kernel="precomputed", C=C, class_weight=weights, random_state=0)
        svm.fit(kernel[np.ix_(used, used)], sides[trained])
    coefficients = np.zeros(len(members))
    coefficients[np.flatnonzero(trained)[svm.support_]] = svm.dual_coef_[0]
    bias = float(svm.intercept_[0])
    return Hyperplane(
        float(kernel[IMAGE, members] @ coefficients + bias), trained, coefficients, bias
    )


def flat_view(kernel: np.ndarray, node: Node, hyperplane: Hyperplane) -> np.ndarray:
    """Two coordinates (members + 1, 2) for a node's members and, last, the image.

    The first is the SVM's own output, so the boundary is exactly the line 0 and the margins are
    ±1. The second is the direction in the kernel's space, at right angles to the first, along
    which these images differ most.
    """
    shown = np.append(node.members, IMAGE)
    gram = kernel[np.ix_(shown, shown)]
    across = gram[:, :IMAGE] @ hyperplane.coefficients
    normal_squared = max(float(across[:IMAGE] @ hyperplane.coefficients), 1e-12)
    rest = gram - np.outer(across, across) / normal_squared
    rest -= rest.mean(axis=0)
    rest -= rest.mean(axis=1, keepdims=True)
    along = np.linalg.eigh(rest)[1][:, -1]
    return np.column_stack([across + hyperplane.bias, along / along[np.abs(along).argmax()]])
