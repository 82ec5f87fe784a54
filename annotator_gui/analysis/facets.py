"""How some images divide by a field: its commonest values, its ranges, or its folders."""

import math
from collections import Counter
from typing import NamedTuple

import numpy as np

from annotator_gui.dataset.fields import Field, FieldType
from annotator_gui.dataset.listing import natural_order
from annotator_gui.dataset.query import quote

FEW_VALUES = 12
MOST_RANGES = 8
MOST_VALUES = 200
OUTLYING = 0.02  # of the images, at each end: they do not stretch the ranges


class Bucket(NamedTuple):
    title: str
    condition: str  # what follows the colon in the term that matches these images
    images: int
    folder: str = ""  # where it has subfolders


def divides_plainly(field: Field) -> bool:
    """Whether it is worth a look unasked: it has dates, or a few values that images share."""
    values = len(field.values)
    is_few = values <= FEW_VALUES and 2 * values <= field.counts().sum()
    return values > 1 and (is_few or field.type is FieldType.DATE)


def buckets_of(field: Field, counts: np.ndarray) -> list[Bucket]:
    """For the `counts` of its values. Those that no image has are left out."""
    codes = np.flatnonzero(counts)
    if not len(codes):
        return []
    if field.type is FieldType.TEXT:
        commonest = codes[np.argsort(-counts[codes], stable=True)[:MOST_VALUES]].tolist()
        return [Bucket(field.text(c), equal_to(field, c), int(counts[c])) for c in commonest]
    if field.type is FieldType.DATE:
        return _periods(field.values[codes], counts[codes])
    if len(codes) <= MOST_RANGES:
        return [Bucket(field.text(c), field.text(c), int(counts[c])) for c in codes.tolist()]
    return _ranges(field, codes, counts)


def subfolders(field: Field, counts: np.ndarray, parent: str = "") -> list[Bucket]:
    """The folders directly under one, each counted with all that is beneath it."""
    start = f"{parent}/" * bool(parent)
    # The values are in order, and "0" is the character after "/".
    first, end = field.values.searchsorted([start, f"{parent}0"]) if parent else (0, len(counts))
    codes = first + np.flatnonzero(counts[first:end])
    totals: Counter[str] = Counter()
    branching = set()
    for path, count in zip(field.values[codes].tolist(), counts[codes].tolist(), strict=True):
        name, deeper, _ = path[len(start) :].partition("/")
        totals[name] += count
        if deeper:
            branching.add(name)
    return [
        Bucket(name, quote(start + name), totals[name], (start + name) * (name in branching))
        for name in sorted((name for name, _ in totals.most_common(MOST_VALUES)), key=natural_order)
    ]


def equal_to(field: Field, code: int) -> str:
    """The condition for one value, or for a date its day."""
    text = field.text(code)
    if field.type is FieldType.TEXT:
        return "=" * (text == "*") + quote(text)
    return text.partition(" ")[0]


def _periods(dates: np.ndarray, counts: np.ndarray) -> list[Bucket]:
    """Years or, within one, months or else days."""
    for unit in "YMD":
        periods, first = np.unique(dates.astype(f"datetime64[{unit}]"), return_index=True)
        if len(periods) > 1:
            break
    totals = np.add.reduceat(counts, first).tolist()
    return [Bucket(str(p), str(p), total) for p, total in zip(periods, totals, strict=True)]


def _ranges(field: Field, codes: np.ndarray, counts: np.ndarray) -> list[Bucket]:
    """Cut at round numbers. The first and the last also take the outliers."""
    values, running = field.values[codes], np.cumsum(counts[codes])
    low, high = values[running.searchsorted(running[-1] * np.array([OUTLYING, 1 - OUTLYING]))]
    low, high = (low, high) if low < high else (values[0], values[-1])
    is_whole = bool((field.values % 1 == 0).all())
    least = max((high - low) / (MOST_RANGES - 1), is_whole)
    power = 10.0 ** math.floor(math.log10(least))
    step = next(power * times for times in (1, 2, 5, 10, 20) if power * times >= least)
    steps = np.floor(values.clip(low, high) / step + 1e-9)
    first = np.unique(steps, return_index=True)[1]
    last = np.r_[first[1:], len(codes)] - 1
    buckets = []
    for start, end, total in zip(first, last, np.add.reduceat(counts[codes], first), strict=True):
        lower = min(steps[start] * step, values[start])
        upper = max((steps[end] + 1) * step - is_whole, values[end])
        title = f"{_short(lower)} – {_short(upper)}"
        # A range takes in both its ends, so the term has those of the values, and not the cuts.
        condition = f"{field.text(codes[start])}..{field.text(codes[end])}"
        if start == end:
            title = condition = field.text(codes[start])
        buckets.append(Bucket(title, condition, int(total)))
    return buckets


def _short(number: float) -> str:
    return f"{number:.0f}" if 1000 <= abs(number) < 1e15 else f"{number:.4g}"
