"""The formats that can be read. A new one is a module here and a line in `READERS`."""

from collections.abc import Callable, Iterator

from annotator_gui.dataset.formats.readers import (
    benchmarks,
    coco,
    cvat,
    folders,
    keywords,
    label_studio,
    lossless,
    open_images,
    samples,
    table,
    txt,
    voc,
    yolo,
)
from annotator_gui.dataset.formats.reading import Reading
from annotator_gui.dataset.formats.search import Search

# In the order in which they get to take files: the particular before the general.
READERS: dict[str, Callable[[Search], Iterator[Reading]]] = {
    "jsonl": lossless.read,
    "coco": coco.read,
    "label-studio": label_studio.read,
    "json": samples.read,
    "voc": voc.read_objects,
    "cvat": cvat.read,
    "voc-imagesets": voc.read_image_sets,
    "yolo": yolo.read,
    "open-images": open_images.read,
    "txt": txt.read,
    "xmp": keywords.read_sidecars,
    "word-list": benchmarks.read,
    "csv": table.read,
    "embedded": keywords.read_embedded,
    "folders": folders.read,
}
_TABLE_OPTIONS = ("image_column", "tag_columns", "separator")
# The attributes of a `LabelSource` that each format obeys, besides `encoding`.
OPTIONS: dict[str, tuple[str, ...]] = {"csv": _TABLE_OPTIONS, "json": _TABLE_OPTIONS}
# These need no label file, so they are tried only where there is none.
LAST_RESORTS = ("embedded", "folders")
