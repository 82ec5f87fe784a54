"""What the readers of objects share: boxes in pixels, and other facts about each image."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from math import inf
from typing import Any

from annotator_gui.dataset.boxes import Box
from annotator_gui.dataset.formats.names import folder_of
from annotator_gui.dataset.formats.reading import Entry, Reading
from annotator_gui.dataset.formats.search import Search
from annotator_gui.dataset.formats.wording import counted
from annotator_gui.dataset.images import UnreadableImage, open_image, upright_size

Size = tuple[float, float]
UNSTATED = 1.0, 1.0  # dividing by it leaves boxes in pixels, for `measure_pictures`
MOST_MEASURED = 2000  # pictures; more would hold up the opening


def stated_size(width: Any, height: Any) -> Size:
    """The picture's size as a file gives it, or `UNSTATED` where that is missing or zero."""
    try:
        size = float(width), float(height)
    except (TypeError, ValueError):
        return UNSTATED
    return size if 0 < size[0] < inf and 0 < size[1] < inf else UNSTATED


def box_around(tag: str, xs: Sequence[Any], ys: Sequence[Any], size: Size) -> list[Box]:
    """The box that holds some points, or none where they are not all numbers."""
    with suppress(TypeError, ValueError):
        xs, ys, (width, height) = list(map(float, xs)), list(map(float, ys)), size
        if abs(sum(xs) + sum(ys)) < inf:
            return [Box(tag, min(xs) / width, min(ys) / height, max(xs) / width, max(ys) / height)]
    return []


def measure_pictures(search: Search, reading: Reading, sizes: Sequence[Size]) -> None:
    """Bring the boxes of entries whose size is `UNSTATED` from pixels to shares of the picture."""
    entries = [e for e, s in zip(reading.entries, sizes, strict=True) if s is UNSTATED and e.boxes]
    if len(entries) > MOST_MEASURED:
        images = counted(len(entries), "image")
        reading.report("", f"it gives no size for {images}, so their boxes are left out")
        rows = [-1] * len(entries)
    else:
        base = "" if reading.per_image else folder_of(reading.place)
        rows = search.index.match([entry.image for entry in entries], base)
    for entry, row in zip(entries, rows, strict=True):
        entry.boxes = _in_shares(entry, search, row) if row >= 0 else ()


def facts_as_fields(
    facts: Sequence[Mapping[str, Any]], without: Sequence[str] = ()
) -> dict[str, Sequence[str]]:
    """A column for each key that has plain values. Tools write 0 for what they do not know."""
    fields: dict[str, Sequence[str]] = {}
    for key in dict.fromkeys(key for keys in dict.fromkeys(map(tuple, facts)) for key in keys):
        values = [] if key in without else [each.get(key) for each in facts]
        if any(values) and not {list, dict} & set(map(type, values)):
            fields[key] = ["" if value is None else str(value) for value in values]
    return fields


def _in_shares(entry: Entry, search: Search, row: int) -> list[Box]:
    with suppress(UnreadableImage), open_image(search.root / search.index.images[row]) as opened:
        size = upright_size(opened)
        return [new for b in entry.boxes for new in box_around(b.tag, b[1::2], b[2::2], size)]
    return []
