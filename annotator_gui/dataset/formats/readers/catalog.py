"""The formats that can be read. A new one is a module here and a line in `READERS`."""

from collections.abc import Callable, Iterator

from annotator_gui.dataset.formats.readers import (
    benchmarks,
    coco,
    cvat,
    fiftyone,
    folders,
    json_sidecars,
    keywords,
    label_studio,
    lossless,
    open_images,
    parquet,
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
    "fiftyone": fiftyone.read,
    "json-sidecars": json_sidecars.read,
    "json": samples.read,
    "parquet": parquet.read,
    "voc": voc.read_objects,
    "cvat": cvat.read,
    "voc-imagesets": voc.read_image_sets,
    "yolo": yolo.read,
    "open-images": open_images.read,
    "txt": txt.read,
    "caption": txt.read_captions,
    "xmp": keywords.read_sidecars,
    "word-list": benchmarks.read,
    "csv": table.read,
    "embedded": keywords.read_embedded,
    "folders": folders.read,
}
# The attributes of a `LabelSource` that each format obeys, besides `encoding`.
OPTIONS: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(("csv", "json", "parquet"), ("image_column", "tag_columns", "separator")),
    **dict.fromkeys(("label-studio", "fiftyone"), ("image_column", "tag_columns")),
    "json-sidecars": ("tag_columns", "separator"),
    **dict.fromkeys(("txt", "caption"), ("separator",)),
}
# These need no label file, so they are tried only where there is none.
LAST_RESORTS = ("embedded", "folders")
