"""The small drawing language of `figures.txt`, which turns each figure into polygons."""

from collections.abc import Callable
from functools import cache
from importlib import resources

import numpy as np
from PIL import ImageColor

# A colour of None is chosen for each drawing, so that one figure comes in many colours.
Shape = tuple[np.ndarray | None, np.ndarray]  # RGB (3,) and outline (points, 2)

_TURN = np.linspace(0, 2 * np.pi, 36, endpoint=False)
_CIRCLE = np.column_stack([np.cos(_TURN), np.sin(_TURN)])


def rgb(colour: str) -> np.ndarray:
    return np.array(ImageColor.getrgb(colour), float)


def _round_corners(points: np.ndarray) -> np.ndarray:
    """Chaikin's corner cutting. A point given twice stays nearly sharp."""
    for _ in range(3):
        step = np.roll(points, -1, axis=0) - points
        points = np.stack([points + step / 4, points + step * 3 / 4], axis=1).reshape(-1, 2)
    return points


def _stroke(points: np.ndarray) -> np.ndarray:
    """The outline of a Bézier curve. The first pair holds its widths at start and end."""
    widths, along = points[0], np.linspace(0, 1, 12)[:, None, None]
    curve = points[None, 1:]
    while curve.shape[1] > 1:
        curve = curve[:, :-1] * (1 - along) + curve[:, 1:] * along
    spine = curve[:, 0]
    normal = np.gradient(spine, axis=0)[:, ::-1] * (1, -1)
    normal *= (np.linspace(widths[0], widths[1], len(spine)) / 2 / np.hypot(*normal.T))[:, None]
    return np.concatenate([spine + normal, (spine - normal)[::-1]])


OUTLINES: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "poly": lambda points: points,
    "blob": _round_corners,
    "oval": lambda points: points[0] + _CIRCLE * points[1],
    "rect": lambda points: np.column_stack([points[[0, 1, 1, 0], 0], points[[0, 0, 1, 1], 1]]),
    "line": _stroke,
}


@cache
def figures() -> dict[str, list[Shape]]:
    found: dict[str, list[Shape]] = {}
    text = resources.files(__package__).joinpath("figures.txt").read_text("utf-8")
    for line in text.splitlines():
        if line.endswith(":"):
            shapes = found[line[:-1]] = []
        elif line.startswith(" "):
            kind, colour, drawn = line.split(maxsplit=2)
            for part in drawn.split(";"):
                points = np.array([pair.split(",") for pair in part.split()], float)
                shapes.append((None if colour == "*" else rgb(colour), OUTLINES[kind](points)))
    return found
