"""FiftyOne's own export: `samples.json`, or a file for each sample in `samples/`.

Labels are in fields of a label class, under any name. A sample's `tags` are mostly its split.
"""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from annotator_gui.dataset.boxes import Box
from annotator_gui.dataset.formats.names import folder_of
from annotator_gui.dataset.formats.reading import Reading
from annotator_gui.dataset.formats.search import HoldsNoTags, Search
from annotator_gui.dataset.formats.splits import split_named
from annotator_gui.dataset.formats.tables.grid import Grid
from annotator_gui.dataset.formats.tables.json_cells import Sample, columns_of_samples
from annotator_gui.dataset.formats.tables.readings import readings_of

# Each class that holds a list of labels keeps it under its own name, in lower case.
LISTS = ("Classifications", "Detections", "Polylines", "Keypoints")
SINGLES = ("Classification", "Detection", "Polyline", "Keypoint")
_OWN = ("metadata", "created_at", "last_modified_at")


def read(search: Search) -> Iterator[Reading]:
    exports: dict[str, dict[str, Sample]] = defaultdict(dict)  # by place: the samples, by where
    for name in search.json_files():
        with search.trying(name, "a FiftyOne export"):
            document = search.json(name)
            samples = document.get("samples") if isinstance(document, dict) else None
            if isinstance(samples, list) and samples and _is_sample(samples[0]):
                exports[name] = {f"{name}, sample {n}": s for n, s in enumerate(samples, 1)}
                search.take(name)
            elif _is_sample(document):
                exports[folder_of(name)][name] = document
                search.take(name)
    for place, samples in exports.items():
        search.take(folder_of(place.rstrip("/")) + "metadata.json")
        with search.trying(place, "a FiftyOne export"):
            for reading in readings_of(_grid(samples, search), place, search):
                reading.kind = f"FiftyOne's {reading.kind.removeprefix('the ')}"
                yield reading


def _is_sample(sample: Any) -> bool:
    if not (isinstance(sample, dict) and "filepath" in sample):
        return False
    return "_media_type" in sample or any(
        isinstance(v, dict) and "_cls" in v for v in sample.values()
    )


def _grid(samples: dict[str, Sample], search: Search) -> Grid:
    labels: dict[str, list[list[Sample]]] = defaultdict(lambda: [[] for _ in samples])
    rows = []
    for row, sample in enumerate(samples.values()):
        rows.append(plain := _plain(sample))
        for key, value in sample.items():
            if (found := _labels_in(value)) is not None:
                labels[key][row], plain[key] = found, [label.get("label") for label in found]
    predicted = [key for key, lists in labels.items() if _are_predictions(lists)]
    unwanted = set(predicted).difference(search.source.tag_columns)
    columns = {c.heading: c for c in columns_of_samples(rows, labels) if c.heading not in unwanted}
    for key in labels.keys() & columns.keys():
        columns[key].boxes = [list(filter(None, map(_box_of, found))) for found in labels[key]]
    grid = Grid(list(columns.values()), list(samples), images=[columns["filepath"]])
    grid.tag_choices = [[columns[key]] for key in labels if key in columns and key not in predicted]
    if predicted and not grid.tag_choices and not search.source.tag_columns:
        advice = f"to use it all the same, give --tag-column {predicted[0]}"
        raise HoldsNoTags(f"“{predicted[0]}” has confidences, so it is a model's ({advice})")
    grid.assumed = [f"“{key}” is a model's, as it has confidences" for key in sorted(unwanted)]
    return grid


def _plain(sample: Sample) -> Sample:
    """What a sample says besides its labels, with the split taken out of its `tags`."""
    plain = {
        key: value.get("$date") if isinstance(value, dict) else value
        for key, value in sample.items()
        if not (key.startswith("_") or key in _OWN)
    }
    tags = plain.pop("tags", None) or []
    if splits := list(filter(split_named, tags)):
        plain.setdefault("split", max(splits, key=split_named))
    if others := [tag for tag in tags if tag not in splits]:
        plain["tags"] = others
    return plain


def _labels_in(value: Any) -> list[Sample] | None:
    """None for a field of any other class."""
    kind = value.get("_cls") if isinstance(value, dict) else None
    if kind in LISTS:
        return value.get(kind.lower()) or []
    return [value] if kind in SINGLES else None


def _are_predictions(lists: list[list[Sample]]) -> bool:
    confidences = [label.get("confidence") for labels in lists for label in labels]
    return 2 * sum(each not in (None, 0, 1) for each in confidences) > len(confidences)


def _box_of(label: Sample) -> Box | None:
    if len(label.get("bounding_box") or ()) != 4:
        return None
    left, top, width, height = label["bounding_box"]
    return Box(str(label.get("label")), left, top, left + width, top + height)
