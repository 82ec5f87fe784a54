"""From descriptors to the points between which distances are measured."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.optimize import nnls

from annotator_gui.arrays import chunks, unit
from annotator_gui.features.extractor import Layout, columns_of
from annotator_gui.features.kmeans import squared_distances

ROWS_AT_ONCE = 512
WEIGHTS_SAMPLE = 1200
EQUAL_SHARE = 0.2  # of the descriptors' weights, however the rest are learnt
IMAGES_TO_TRUST = 200  # with this many images, learnt weights count half
ROUNDING = 1e-4  # in a squared distance
HUB_REFERENCES = 5000
HUB_SHARE = 1 / 200  # an image's surroundings are this share of the references


def sampled(count: int, most: int) -> np.ndarray:
    """Up to `most` of `count` positions, in order and always the same ones."""
    return np.sort(np.random.default_rng(0).permutation(count)[:most])


@dataclass
class Descriptor:
    """The columns of one block that are in use."""

    name: str
    columns: np.ndarray
    histogram: bool
    centre: np.ndarray | float = 0.0

    def centred(self, X: np.ndarray) -> np.ndarray:
        values = X.take(self.columns, axis=1).astype(np.float32, copy=False)
        if self.histogram:  # Hellinger's distance: a few full bins must not decide everything
            np.sqrt(np.abs(values, out=values), out=values)
        values -= self.centre
        return values

    def __call__(self, X: np.ndarray) -> np.ndarray:
        """Unit vectors (images, columns in use)."""
        return unit(self.centred(X))


def descriptors_of(
    layout: Layout, sample: np.ndarray, selected: np.ndarray | None = None
) -> list[Descriptor]:
    """A layout's blocks, centred on `sample` and cut down to the mask `selected`."""
    descriptors = []
    for block, span in zip(layout, columns_of(layout), strict=True):
        columns = np.arange(span.start, span.stop)
        if selected is not None:
            columns = columns[selected[span]]
        descriptor = Descriptor(block.name, columns, block.kind == "histogram")
        descriptor.centre = descriptor.centred(sample).sum(axis=0) / (len(sample) + 1)
        descriptors.append(descriptor)
    return descriptors


def learn_weights(descriptors: list[Descriptor], X: np.ndarray, yes: np.ndarray) -> np.ndarray:
    """The mix (descriptors,) of likeness in looks that best predicts likeness in tags."""
    equal = np.full(len(descriptors), 1 / len(descriptors))
    if len(descriptors) == 1 or len(X) < 3:
        return equal
    tags = yes / (yes.sum(axis=0, dtype=np.float32) + 1) ** 0.25  # "sky" must not decide alone
    views = (descriptor(X) for descriptor in descriptors)
    pairs = np.triu(np.ones((len(X), len(X)), bool), 1)
    likeness = np.array([(view @ view.T)[pairs] for view in (*views, unit(tags - tags.mean(0)))])
    # Least squares over a million pairs, through the small triangular factor of their covariance.
    factor = np.linalg.cholesky(np.cov(likeness) + 1e-9 * np.eye(len(likeness))).T
    learnt = nnls(factor[:, :-1], factor[:, -1])[0]
    if learnt.sum() < 1e-6:
        return equal
    trust = (1 - EQUAL_SHARE) * len(X) / (len(X) + IMAGES_TO_TRUST)
    return trust * learnt / learnt.sum() + (1 - trust) * equal


def principal_axes(points: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Up to `count` leading axes (columns, count) and the spread along each, by a random sketch."""
    width = min(count + 16, *points.shape)
    probe = np.random.default_rng(0).standard_normal((len(points), width), np.float32)
    sketch = np.linalg.qr(points @ (points.T @ probe))[0].T @ points
    variances, turns = np.linalg.eigh((sketch @ sketch.T).astype(float))
    spreads = np.sqrt(np.maximum(variances[::-1][:count], 1e-6 * variances[-1] + 1e-12))
    axes = sketch.T @ (turns[:, ::-1][:, :count] / spreads).astype(np.float32)
    return axes, spreads.astype(np.float32)


def spanning_axes(points: np.ndarray) -> np.ndarray:
    """Orthonormal axes (columns, at most as many as the points) that hold all of the points."""
    squares, turns = np.linalg.eigh((points @ points.T).astype(float))
    real = squares > 1e-6 * squares[-1] + 1e-12
    return points.T @ (turns[:, real] / np.sqrt(squares[real])).astype(np.float32)


@dataclass
class Space:
    """One descriptor, or several side by side so that their squared distances add up."""

    descriptors: list[Descriptor]
    weights: np.ndarray  # (descriptors,), summing to 1
    axes: np.ndarray | None = None  # (columns in use, components)
    exact: bool = False  # whether distances to the points that gave the axes are as without them

    @property
    def columns(self) -> int:
        return sum(len(descriptor.columns) for descriptor in self.descriptors)

    def spanned(self, X: np.ndarray) -> Self:
        """The same distances to these few images, in far fewer dimensions."""
        return type(self)(self.descriptors, self.weights, spanning_axes(self(X)), exact=True)

    def compacted(self, sample: np.ndarray, components: int) -> Self:
        """The same space on its principal axes, half whitened so that the first do not rule."""
        axes, spreads = principal_axes(self(sample), components)
        return type(self)(self.descriptors, self.weights, axes / np.sqrt(spreads))

    def __call__(self, X: np.ndarray) -> np.ndarray:
        """Points (images, dimensions) in float32."""
        size = self.columns if self.axes is None else self.axes.shape[1] + self.exact
        points = np.empty((len(X), size), "f4")
        scales = list(zip(self.descriptors, np.sqrt(self.weights, dtype=np.float32), strict=True))
        for rows in chunks(len(X), ROWS_AT_ONCE):
            joined = np.hstack([descriptor(X[rows]) * scale for descriptor, scale in scales])
            points[rows] = self._on_axes(joined)
        return points

    def _on_axes(self, joined: np.ndarray) -> np.ndarray:
        if self.axes is None:
            return joined
        along = joined @ self.axes
        if not self.exact:
            return unit(along)
        # One more dimension holds whatever of a new image lies off the axes.
        off = np.square(joined).sum(axis=1) - np.square(along).sum(axis=1)
        return np.column_stack([along, np.sqrt(np.where(off > ROUNDING, off, 0))])


def hub_penalties(points: np.ndarray) -> np.ndarray:
    """What to add to each point's squared distances, for lying in a crowd.

    In many dimensions a few bland images are near to everything, and would vote on everything.
    """
    references = points[sampled(len(points), HUB_REFERENCES)]
    around = min(max(round(len(references) * HUB_SHARE), 5), len(references) - 1)
    room = np.empty(len(points), np.float32)
    for rows in chunks(len(points), ROWS_AT_ONCE):
        closest = np.partition(squared_distances(points[rows], references), around, axis=1)
        # Leave out the very closest, which for a reference is itself.
        room[rows] = closest[:, : around + 1].sum(axis=1) - closest[:, : around + 1].min(axis=1)
    room /= max(around, 1)
    return room.max() - room
