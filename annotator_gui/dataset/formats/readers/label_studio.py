"""Label Studio's JSON export: the choices and region labels of each image task."""

import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import unquote

from annotator_gui.dataset.formats.reading import Entry, Reading
from annotator_gui.dataset.formats.search import HoldsNoTags, Search
from annotator_gui.dataset.listing import IMAGE_SUFFIXES

# What the server puts before a file's own name: a local path's address, or an upload's id.
_SERVED = re.compile(r"^.*?/data/(local-files/\?d=|upload/(\d+/)?([0-9a-f]{8}-)?)")


def read(search: Search) -> Iterator[Reading]:
    for name in search.json_files():
        with search.trying(name, "a Label Studio export"):
            tasks = search.json(name)
            if not (isinstance(tasks, list) and tasks and _is_task(tasks[0])):
                continue
            search.take(name)
            entries = [
                Entry(image, tags, complete=bool(tags), where=f"{name}, task {task.get('id', '')}")
                for task in tasks
                if (image := _image_of(task["data"], search))
                for tags in [_tags_of(task)]
            ]
            if not entries:
                raise HoldsNoTags("its Label Studio tasks are not about images")
            yield Reading("Label Studio annotations", name, entries)


def _is_task(task: Any) -> bool:
    return (
        isinstance(task, dict)
        and isinstance(task.get("data"), dict)
        and ("annotations" in task or "completions" in task)
    )


def _image_of(data: dict[str, Any], search: Search) -> str:
    for key, value in data.items():
        if isinstance(value, str):
            name = unquote(_SERVED.sub("", value)) if _SERVED.match(value) else value
            if key in ("image", "img") or name.partition("?")[0].lower().endswith(IMAGE_SUFFIXES):
                # A media folder that was copied whole still has the ids in its names.
                return name if search.index.knows(name) or not search.index.knows(value) else value
    return ""


def _tags_of(task: dict[str, Any]) -> list[str]:
    """From the annotation marked as ground truth, or else the last. Never from predictions."""
    made = task.get("annotations") or task.get("completions") or []
    made = [annotation for annotation in made if not annotation.get("was_cancelled")]
    made.sort(key=lambda annotation: bool(annotation.get("ground_truth")))
    tags = []
    for result in made[-1]["result"] if made else []:
        for key, values in result.get("value", {}).items():
            if key == "taxonomy":
                tags += [str(path[-1]) for path in values]
            elif key == "choices" or key.endswith("labels"):
                tags += map(str, values)
    return tags
