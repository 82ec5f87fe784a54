"""An open dataset, as plain data that can be sent to another process."""

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import IntFlag, auto
from itertools import repeat
from pathlib import Path
from typing import Any

import numpy as np

from annotator_gui.dataset.boxes import Boxes
from annotator_gui.dataset.fields import Fields
from annotator_gui.dataset.journal_state import JournalState
from annotator_gui.dataset.labels import Labels
from annotator_gui.errors import Problem

# A folder that holds this file was drawn by the demo generator.
SYNTHETIC_MARKER = "SYNTHETIC.md"
KEYWORD_FORMATS = ("xmp", "embedded")  # one source, in which a tag is known by its path


class Holds(IntFlag):
    """What label files have a place for, besides each image's tags."""

    NOES = auto()  # a no as against unknown
    SPLITS = auto()
    EXCLUSIONS = auto()
    UNCONFIRMED = auto()  # a mark on the answers that were accepted in bulk


@dataclass
class Imported:
    """What the user's label files say, before any edit."""

    labels: Labels
    format: str = "none"
    description: str = "no label file"  # for people: "tag lists in labels.csv"
    files: list[Path] = field(default_factory=list)  # the label files, unless one per image
    problems: list[Problem] = field(default_factory=list)
    folder: Path | None = None  # where the label files are, if there is one per image
    unmatched: int = 0  # names in the label files that led to no image, or to several
    # The rows of the images that the label files do not mention.
    unlisted_rows: np.ndarray = field(default_factory=lambda: np.zeros(0, np.int64))
    sidecars: str = ""  # see `sidecar_of`; as one text, they are quick to cache and to pickle
    separator: str | None = None  # of the tags in a sidecar's text
    # Of JSON sidecars: `Layout.as_plain`, or under "unwritable" why they have none.
    sidecar_layout: dict[str, Any] = field(default_factory=dict)
    read_at: float = 0  # a `time.time` from before the files were read
    holds: Holds = field(default_factory=lambda: Holds(0))
    outside: list[str] = field(default_factory=list)  # files and folders read beyond the dataset's
    fields: Fields = field(default_factory=Fields)  # the files' other columns and keys
    boxes: Boxes = field(default_factory=Boxes)
    assumed: list[str] = field(default_factory=list)  # for people: "spaces separate the tags"
    doubts: list[Problem] = field(default_factory=list)  # signs of a misreading; among `problems`
    unused: list[Problem] = field(default_factory=list)  # files that were not needed, and why
    encoding: str = ""  # the code page of the text, where that is not Unicode
    encoding_is_guessed: bool = False
    class_numbers: dict[str, str] = field(default_factory=dict)  # the tag that each stands for
    bookkeeping: list[str] = field(default_factory=list)  # a tool's own keywords, left out

    @property
    def unlisted(self) -> int:
        return len(self.unlisted_rows)

    @property
    def place(self) -> str:
        """For people: "labels.csv"."""
        names = [file.name for file in self.files]
        return " and ".join(names) if 0 < len(names) < 3 else "the label files"

    def sidecar_of(self) -> list[str]:
        """By row: the name of the file of its own that each image's labels came from, or ""."""
        return self.sidecars.split("\0") if self.sidecars else [""] * len(self.labels.complete)


@dataclass
class Dataset:
    root: Path
    names: list[str]  # one per row: relative to `root`, with forward slashes
    imported: Imported
    labels: Labels  # the imported labels with the journal's edits on top
    project_file: Path  # may not exist yet: it is made by the first edit
    problems: list[Problem] = field(default_factory=list)
    journal: JournalState = field(default_factory=JournalState)
    teacher: "Dataset | None" = None  # another dataset, for models to learn from in its place
    inputs: set[Path] = field(default_factory=set)  # other files in use, such as a model's scores
    fields: Fields = field(default_factory=Fields)  # the imported, and those derived so far
    asked: Any = None  # the `labels` that it was opened with
    given_tags: Sequence[str] = ()  # more vocabulary, from no label file
    edited_folders: Sequence[str] = ()  # sub-folders with edits that could be taken in
    group: str = ""  # a field: images with the same value are held out together

    # A million names are pickled five times sooner as one text.

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"names": "\0".join([*self.names, ""])}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, names=state["names"].split("\0")[:-1])

    def __len__(self) -> int:
        return len(self.names)

    def path(self, row: int) -> Path:
        return self.root / self.names[row]

    def file(self, row: int) -> str:
        """The path as text: a `Path` for each of 100,000 images takes half a second."""
        return f"{self.root}{os.sep}{self.names[row].replace('/', os.sep)}"

    def files(self) -> list[str]:
        folder = f"{self.root}{os.sep}"
        names = self.names if os.sep == "/" else [name.replace("/", os.sep) for name in self.names]
        return list(map(folder.__add__, names))

    def of_rows(self, rows: np.ndarray) -> "Dataset":
        """Some of its images with their labels, for what needs no more than their pictures."""
        names, labels = [self.names[row] for row in rows.tolist()], self.labels.take(rows)
        return Dataset(self.root, names, Imported(labels), labels, self.project_file)

    def rows_in(self, other: "Dataset") -> np.ndarray:
        """Each image's row in another reading of the folder, or -1 where that lacks it.

        A renamed file is known by its size and its time, if no other changed file has the same.
        """
        rows = np.arange(len(self))
        if other.names != self.names:
            row_of = dict(zip(other.names, range(len(other)), strict=True))
            rows = np.fromiter(map(row_of.get, self.names, repeat(-1)), np.intp, len(self))
        ours, theirs = self.journal.stamps[:, :2], other.journal.stamps[:, :2]
        stayed = (rows >= 0) & (ours == theirs[rows]).all(axis=1)
        left = _by_stamp(ours, np.flatnonzero(~stayed))
        came = _by_stamp(theirs, np.setdiff1d(np.arange(len(other)), rows[stayed], True))
        renamed = {left[stamp]: came[stamp] for stamp in left.keys() & came.keys()}
        rows[np.isin(rows, list(renamed.values()))] = -1  # their names are other pictures' now
        rows[list(renamed)] = list(renamed.values())
        return rows

    @property
    def synthetic(self) -> bool:
        return (self.root / SYNTHETIC_MARKER).exists()


def _by_stamp(stamps: np.ndarray, rows: np.ndarray) -> dict[bytes, int]:
    """Those of the rows whose stamp no other of them has."""
    found = list(map(bytes, stamps[rows]))
    counts = Counter(found)
    return {each: row for each, row in zip(found, rows.tolist(), strict=True) if counts[each] == 1}
