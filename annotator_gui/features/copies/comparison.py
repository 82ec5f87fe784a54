"""Whether two sketches show the same picture, once one is laid over the other.

A "warp" is an affine map (2, 3) from the pixels of one picture to those of another.
"""

from enum import IntEnum

import cv2
import numpy as np

from annotator_gui.arrays import unit
from annotator_gui.features.copies.sketches import COLOUR_SIDE, SIDE

VIEW_SIDE = 32  # what two pictures share is compared at this size
MARGIN = 4  # pixels of a view that trimming or a frame may have changed
# The share of each picture that the other must show too. Tiles that merely overlap have less.
LEAST_OVERLAP, SURE_OVERLAP = 0.25, 0.6
SURE_CONTAINMENT = 0.8  # the same, of the tighter picture: a copy adds little to its original
MOST_DISTORTION = 0.25  # that aligning may add to a warp
# The least agreement, by overlap: a small part of a picture agrees with another more easily.
OVERLAPS, LEAST_AGREEMENTS = (0.4, 0.9), (0.88, 0.75)
SURE_AGREEMENT = 0.93
MOST_DIFFERENCE, LEAST_CONTRAST = 1.5, 8  # in brightness, of 255: for pictures without detail
NEUTRAL, MOST_GREY_TINT = 128, 1  # in chroma
MOST_COLOUR_SHIFT = 10  # mean difference in chroma, of 255
MOST_PATCH_BRIGHTNESS, MOST_PATCH_COLOUR = 28, 22  # differences in any one spot, of 255
EDGE_SLACK = 0.2  # the share of a spot's own contrast that resampling may change


class Sameness(IntEnum):
    DIFFERENT = 0
    SAME_SCENE = 1  # as a burst's frames are, or two crops: either gives the other's tags away
    SAME_PICTURE = 2  # one is surely made from the other, and shows nothing else of note


def compare(first: np.void, second: np.void, warp: np.ndarray) -> Sameness:
    """How alike two sketches are, given a rough `warp` from the first to the second."""
    view = _shared_view(warp)
    if view is None:
        return Sameness.DIFFERENT
    other_view = _chained(view, warp)
    overlap, containment = sorted(map(_share_shown, (view, other_view)))
    if overlap < LEAST_OVERLAP:
        return Sameness.DIFFERENT
    # A picture in black and white may be a copy of one in any colours.
    coloured = not (_is_grey(first) or _is_grey(second))
    if coloured:
        shifts = cv2.absdiff(_colour(first, view), _colour(second, other_view))
        if shifts.mean() > MOST_COLOUR_SHIFT:
            return Sameness.DIFFERENT
    one, other = _brightness(first, view), _brightness(second, other_view)
    agreement, alignment = _detail_agreement(_halved(one), _halved(other))
    if agreement < np.interp(overlap, OVERLAPS, LEAST_AGREEMENTS):
        # In a smooth picture, the fine detail is only the noise of its compression.
        equal = _halved(one - other).std() <= MOST_DIFFERENCE and one.std() >= LEAST_CONTRAST
        return Sameness.SAME_SCENE if equal else Sameness.DIFFERENT
    if agreement < SURE_AGREEMENT or overlap < SURE_OVERLAP or containment < SURE_CONTAINMENT:
        return Sameness.SAME_SCENE
    aligned = _chained(alignment, other_view)
    changed = _patch_difference(one, _brightness(second, aligned)) > MOST_PATCH_BRIGHTNESS
    if coloured and not changed:
        colours = _colour(first, view), _colour(second, aligned)
        changed = any(
            _patch_difference(*(colour[..., plane] for colour in colours)) > MOST_PATCH_COLOUR
            for plane in (0, 1)
        )
    return Sameness.SAME_SCENE if changed else Sameness.SAME_PICTURE


def _chained(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The warp that does one and then the other."""
    both = second[:, :2] @ first
    both[:, 2] += second[:, 2]
    return both


def _scaling(factor: float) -> np.ndarray:
    """The warp from a picture to the same picture at `factor` times the size."""
    return np.array([[factor, 0, (factor - 1) / 2], [0, factor, (factor - 1) / 2]])


def _shared_view(warp: np.ndarray) -> np.ndarray | None:
    """The warp from a view to the box of the first sketch that the second shows, if any."""
    corners = np.array([[0, 0, SIDE, SIDE], [0, SIDE, 0, SIDE], [1.5] * 4]) - 0.5
    places = np.sort(cv2.invertAffineTransform(warp) @ corners)
    # The inner two corners each way, so that the box stays within a tilted picture.
    low, high = np.clip(places[:, 1:3], -0.5, SIDE - 0.5).T
    if not (high > low).all():
        return None
    steps = (high - low) / VIEW_SIDE
    return np.column_stack([np.diag(steps), low + steps / 2])


def _share_shown(view: np.ndarray) -> float:
    """The share of a sketch's area that is in a view of it."""
    return abs(view[0, 0] * view[1, 1] - view[0, 1] * view[1, 0]) * (VIEW_SIDE / SIDE) ** 2


def _sampled(picture: np.ndarray, warp: np.ndarray, side: int) -> np.ndarray:
    """A square of `side` pixels, each taken from where `warp` puts it in the picture."""
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(picture, warp, (side, side), None, flags, cv2.BORDER_REPLICATE)


def _brightness(sketch: np.void, view: np.ndarray) -> np.ndarray:
    """(SIDE, SIDE): the brightness within a view."""
    warp = _chained(_scaling(VIEW_SIDE / SIDE), view)
    return _sampled(sketch["brightness"].astype(np.float32), warp, SIDE)


def _colour(sketch: np.void, view: np.ndarray) -> np.ndarray:
    """(COLOUR_SIDE, COLOUR_SIDE, 2): the chroma within a view."""
    warp = _chained(_chained(_scaling(VIEW_SIDE / COLOUR_SIDE), view), _scaling(COLOUR_SIDE / SIDE))
    return _sampled(sketch["colour"], warp, COLOUR_SIDE).astype(np.float32)


def _is_grey(sketch: np.void) -> bool:
    colour = sketch["colour"]
    return bool(
        NEUTRAL - MOST_GREY_TINT <= colour.min() <= colour.max() <= NEUTRAL + MOST_GREY_TINT
    )


def _halved(brightness: np.ndarray) -> np.ndarray:
    """(VIEW_SIDE, VIEW_SIDE), and blurred so that it can be shifted by part of a pixel."""
    blurred = cv2.GaussianBlur(brightness, (3, 3), 0.8)
    return cv2.resize(blurred, (VIEW_SIDE, VIEW_SIDE), interpolation=cv2.INTER_AREA)


def _detail_agreement(first: np.ndarray, second: np.ndarray) -> tuple[float, np.ndarray]:
    """The correlation of two views' fine detail once aligned, and the warp that aligns them."""
    first, second = (image - cv2.GaussianBlur(image, (0, 0), 2.5) for image in (first, second))
    middle = first[MARGIN:-MARGIN, MARGIN:-MARGIN].copy()
    warp = np.array([[1, 0, MARGIN], [0, 1, MARGIN]], np.float32)
    until = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 8, 1e-3)
    try:
        cv2.findTransformECC(
            middle, second, warp, cv2.MOTION_AFFINE, until, np.ones_like(second, np.uint8), 1
        )
    except cv2.error:  # its way of saying that the two cannot be aligned
        return 0, warp
    if not np.abs(warp[:, :2] - np.eye(2)).max() <= MOST_DISTORTION:
        return 0, warp
    flags = cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
    aligned = cv2.warpAffine(second, warp, middle.shape, None, flags, cv2.BORDER_REPLICATE)
    both = np.array([cv2.GaussianBlur(image, (3, 3), 0.7) for image in (middle, aligned)])
    # Down and across must each agree: a shared horizon is not enough.
    details = [unit(np.diff(both, 2, axis).reshape(2, -1)) for axis in (1, 2)]
    to_middle = np.array([[1.0, 0, -MARGIN], [0, 1, -MARGIN]])
    return min(float(one @ other) for one, other in details), _chained(to_middle, warp)


def _patch_difference(first: np.ndarray, second: np.ndarray) -> float:
    """The most that two aligned planes differ in one spot, beyond a change of tone throughout."""
    rim = len(first) // 20
    first, second = (
        cv2.GaussianBlur(plane, (3, 3), len(plane) / SIDE)[rim:-rim, rim:-rim]
        for plane in (first, second)
    )
    square = np.ones((3, 3), np.uint8)
    contrast = np.minimum(
        *(cv2.morphologyEx(plane, cv2.MORPH_GRADIENT, square) for plane in (first, second))
    )
    change = second - first
    change -= _tone_change((first + second) / 2, change)
    return float((np.abs(change) - EDGE_SLACK * contrast).max())


def _tone_change(tones: np.ndarray, change: np.ndarray) -> np.ndarray:
    """The part of `change` that a smooth curve of the `tones` explains."""
    # Clipped, or the curve would bend to fit a lamp whose tone nothing else in the picture has.
    ordered = np.sort(tones, None)
    low, high = ordered[len(ordered) // 50], ordered[-len(ordered) // 50]
    scaled = (np.clip(tones, low, high).ravel() - low) / max(high - low, 1) - 0.5
    powers = np.column_stack([np.ones_like(scaled), scaled, scaled**2])
    weights = np.linalg.solve(powers.T @ powers + np.eye(3), powers.T @ change.ravel())
    return (powers @ weights).reshape(change.shape)
