"""The files beside YOLO's boxes that name its classes and its splits."""

from dataclasses import dataclass, field
from functools import cached_property
from os.path import isdir, isfile  # unlike those of Path, false for any path that cannot be used
from pathlib import Path
from typing import Any

import numpy as np

from annotator_gui.dataset.formats.files import UnreadableFile, read_lines, read_text
from annotator_gui.dataset.formats.names import folder_of
from annotator_gui.dataset.formats.search import Search
from annotator_gui.dataset.formats.splits import WORDS
from annotator_gui.dataset.labels import Split

MAX_SETTINGS_BYTES = 1_000_000
YAML = (".yaml", ".yml")
CLASS_FILES = (*YAML, ".names", "classes.txt", "darknet.labels", "labels.txt")
NOWHERE, MOVED, IN_PLACE = range(3)  # how well a file's paths lead to the images


@dataclass
class YoloSettings:
    name: str
    classes: dict[int, str]
    has_keypoints: bool = False
    fit: int = NOWHERE
    members: dict[Split, np.ndarray] = field(default_factory=dict)  # a mask of images for each
    lists: list[str] = field(default_factory=list)  # the files of names that it points to

    @cached_property
    def splits(self) -> np.ndarray | None:
        """(images,): the held-out split wins, unless it is only another name for an earlier one."""
        distinct: dict[bytes, Split] = {}
        for split, mask in sorted(self.members.items()):
            distinct.setdefault(mask.tobytes(), split)
        if len(distinct) < 2:
            return None
        return np.max([self.members[split] * split for split in distinct.values()], axis=0)


def read_settings(search: Search, name: str) -> YoloSettings | None:
    """None for a file of another kind, such as a model's or a training run's."""
    path = search.path(name)
    if not name.endswith(YAML):
        classes = dict(enumerate(read_lines(path, MAX_SETTINGS_BYTES, search.decoder)))
        return YoloSettings(name, classes) if classes else None
    document = _parse_yaml(read_text(path, MAX_SETTINGS_BYTES, search.decoder))
    if not isinstance(document, dict) or not document.keys() & {"names", "train"}:
        return None
    names = document.get("names")
    listed = enumerate(names if isinstance(names, list) else ())
    classes = {int(n): c.strip() for n, c in (names.items() if isinstance(names, dict) else listed)}
    settings = YoloSettings(name, classes, "kpt_shape" in document)
    fits = []
    for key in [key for key in document if key in WORDS]:
        for place in document[key] if isinstance(document[key], list) else [document[key]]:
            if place and isinstance(place, str):
                fits.append(_add_split(search, settings, WORDS[key], document.get("path"), place))
    settings.fit = max(fits, default=NOWHERE)
    return settings if classes or settings.members else None


def _parse_yaml(text: str) -> Any:
    import yaml

    try:
        # This loader builds only text, lists and mappings, so a class called "no" stays a word.
        return yaml.load(text, yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError) as error:
        raise UnreadableFile("it is not valid YAML") from error


def _add_split(search: Search, settings: YoloSettings, split: Split, top: Any, place: str) -> int:
    """How well `place`, a folder or a list of images under `top`, leads to images here.

    Ultralytics also tries it without a leading `../`, as Roboflow writes it. A path from the
    computer where the file was written is tried by its last steps.
    """
    home = (search.root / settings.name).parent
    top, place = (text.replace("\\", "/") for text in (top if isinstance(top, str) else "", place))
    steps = [step for step in f"{top}/{place}".split("/") if step not in ("", ".", "..")]
    as_written = [home / top / place, home / top / place.removeprefix("../")]
    moved = [home.joinpath(*steps[at:]) for at in range(len(steps))]
    for fit, paths in ((IN_PLACE, as_written), (MOVED, moved)):
        for path in paths:
            if (mask := _images_at(search, path, settings.lists)).any():
                settings.members[split] = mask | settings.members.get(split, False)
                return fit
    return NOWHERE


def _images_at(search: Search, path: Path, lists: list[str]) -> np.ndarray:
    """(images,) bool: those beneath a folder, or in a list, which is added to `lists`."""
    images = search.index.images
    mask = np.zeros(len(images), bool)
    if path.suffix.lower() == ".txt" and isfile(path):  # noqa: PTH113
        lists.append(name := search.name(path))
        lines = read_lines(search.path(name), decoder=search.decoder)
        rows = np.array(search.index.match([n.removeprefix("./") for n in lines], folder_of(name)))
        mask[rows[rows >= 0].astype(int)] = True
    elif isdir(path):  # noqa: PTH112
        folder = search.folder(path)
        mask[:] = [image.startswith(folder) for image in images]
    return mask
