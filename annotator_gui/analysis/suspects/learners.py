"""Two small classifiers of weighted examples, laid out as columns (measures, examples).

scikit-learn's spend nine tenths of their time on checks and copies at these sizes, and the search
for errors runs again after every pause in the editing.
"""

import numpy as np

RIDGE = 10
NEWTON_STEPS, CLOSE_ENOUGH = 20, 3.0  # the least gain in log-likelihood that is worth a step
HIDDEN, BATCH = 48, 512
PASSES, FEWEST_STEPS = 5, 100  # more passes over the examples only learn them by heart
RATE, DECAY = 0.03, 1e-4


def log_softmax(scores: np.ndarray) -> np.ndarray:
    """Over the classes (classes, examples)."""
    scores = scores - scores.max(axis=0)
    return scores - np.log(np.exp(scores).sum(axis=0))


class Linear:
    """Logistic regression by Newton's method. The last measure is 1, and class 0 scores 0."""

    def __init__(self, measures: int, classes: int) -> None:
        self._weights = np.zeros((classes, measures), np.float32)

    def __call__(self, measures: np.ndarray) -> np.ndarray:
        """Log-probabilities (classes, examples)."""
        return log_softmax(self._weights @ measures)

    def fit(self, measures: np.ndarray, kinds: np.ndarray, weights: np.ndarray) -> None:
        """Carries on from the last fit."""
        classes, width = self._weights.shape
        free = range(1, classes)
        wanted = (kinds == np.arange(classes)[:, None]) * weights
        # The same penalty as if each class, the first included, had weights of its own.
        penalty = RIDGE * np.kron(
            np.eye(classes - 1) - 1 / classes, np.diag([1] * (width - 1) + [1e-3])
        )

        def cost(logs: np.ndarray) -> float:
            flat = self._weights[1:].ravel()
            return flat @ penalty @ flat / 2 - (wanted * logs).sum(dtype=float)

        logs = self(measures)
        for _ in range(NEWTON_STEPS):
            chances, start, before = np.exp(logs), self._weights.copy(), cost(logs)
            slope = ((chances * weights - wanted)[1:] @ measures.T).ravel()
            slope = slope + penalty @ start[1:].ravel()
            spreads = [[weights * chances[a] * ((a == b) - chances[b]) for b in free] for a in free]
            curvature = np.block([[(measures * s) @ measures.T for s in row] for row in spreads])
            step = np.linalg.solve(curvature + penalty, slope)
            for length in 0.5 ** np.arange(8):
                self._weights[1:] = start[1:] - length * step.reshape(-1, width)
                if cost(logs := self(measures)) < before:
                    break
            if slope @ step / 2 < CLOSE_ENOUGH:
                break


class SmallNetwork:
    """One hidden layer, fitted by Adam on batches that are drawn by weight."""

    def __init__(
        self, measures: np.ndarray, kinds: np.ndarray, weights: np.ndarray, thinning: np.ndarray
    ) -> None:
        """`thinning` (classes, examples) is how often such an example is drawn, were it of each
        class. That puts the effort where it matters, and is allowed for."""
        classes, bias = len(thinning), np.log(thinning)
        weights = weights * thinning[kinds, np.arange(len(kinds))].astype(float)
        random, width = np.random.default_rng(0), len(measures)
        flat = random.normal(0, 0.15, HIDDEN * (width + classes) + classes).astype(np.float32)
        self._first, self._second, self._offsets = self._layers(flat, width, classes)
        slope, mean, spread = np.zeros((3, len(flat)), np.float32)
        to_first, to_second, to_offsets = self._layers(slope, width, classes)
        steps = max(FEWEST_STEPS, PASSES * len(kinds) // BATCH)
        examples, wanted = measures.T.copy(), np.eye(classes, dtype=np.float32)
        drawn = np.repeat(
            np.arange(len(kinds)), random.multinomial(steps * BATCH, weights / weights.sum())
        )
        random.shuffle(drawn)
        for step, batch in enumerate(drawn.reshape(steps, BATCH), 1):
            inputs = examples.take(batch, axis=0)
            hidden = np.maximum(self._first @ inputs.T, 0)
            scores = self._second @ hidden + self._offsets + bias.take(batch, axis=1)
            errors = np.exp(log_softmax(scores))
            errors -= wanted.take(kinds[batch], axis=1)
            to_first[:] = (self._second.T @ errors * (hidden > 0)) @ inputs
            to_second[:], to_offsets[:, 0] = errors @ hidden.T, errors.sum(axis=1)
            slope += DECAY * BATCH * flat
            mean += 0.1 * (slope - mean)
            spread += max(0.01, 1 / step) * (slope * slope - spread)
            flat -= RATE * (1 - step / steps) * mean / (np.sqrt(spread) + 1e-6)

    def __call__(self, measures: np.ndarray) -> np.ndarray:
        """Log-probabilities (classes, examples)."""
        return log_softmax(self._second @ np.maximum(self._first @ measures, 0) + self._offsets)

    @staticmethod
    def _layers(flat: np.ndarray, width: int, classes: int) -> tuple[np.ndarray, ...]:
        """Views of one array, so that a step updates them all at once."""
        first, second, offsets = np.split(flat, [HIDDEN * width, -classes])
        return first.reshape(HIDDEN, width), second.reshape(classes, HIDDEN), offsets[:, None]
