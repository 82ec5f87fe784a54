"""What a saver is given, and what it fills in. Savers never write to the disk themselves."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np

from annotator_gui.dataset.dataset import Dataset
from annotator_gui.dataset.formats.candidates import Candidate
from annotator_gui.dataset.formats.savers.list_change import ListChange
from annotator_gui.dataset.labels import Labels
from annotator_gui.errors import UserError
from annotator_gui.progress import Progress


class CannotHold(UserError):
    """The label files can take none of the edits. A saver's message is the cause alone."""


class NoLabelFiles(UserError):
    """There is nothing to save into, until a format is chosen."""


class Rewritten(NamedTuple):
    old: bytes | None  # what the new content was made from; None if there was no such file
    new: bytes
    rows: list[int]  # every image that the file speaks of


@dataclass
class Corrections:
    dataset: Dataset
    rows: list[int]  # the images that are not as the files have them
    # What the files are to say of every image, in the dataset's vocabulary. In place of an answer
    # that is in dispute, or is unconfirmed and cannot be marked so, it has the files' own.
    wanted: Labels
    new_names: dict[str, str | None]  # the files' tags that have been renamed, merged or deleted
    change_of: Callable[[int], ListChange]  # for a row's list of tags
    read: Callable[[], Candidate]  # the files as they are now, with each entry's place in them
    progress: Progress
    # What a file held before a save gave it this content, if that was kept in `worth_keeping`.
    before: Callable[[bytes], bytes | None] = lambda content: None

    files: dict[Path, Rewritten] = field(default_factory=dict)
    worth_keeping: list[Path] = field(default_factory=list)  # Undo could not make these again
    # By cause: the rows that are left just as they were, and the tags that a row is to lack.
    skipped: dict[str, list[int]] = field(default_factory=lambda: defaultdict(list))
    withheld: dict[str, list[tuple[int, str]]] = field(default_factory=lambda: defaultdict(list))
    remarks: list[str] = field(default_factory=list)  # what else the user must know, as sentences

    def put(self, file: Path, old: bytes | None, new: bytes, rows: Iterable[int]) -> None:
        if new != old:
            self.files[file] = Rewritten(old, new, np.fromiter(rows, np.int64).tolist())

    def skip(self, row: int, cause: str) -> None:
        """`cause` completes "3 images cannot be saved: …"."""
        self.skipped[cause].append(row)

    def withhold(self, row: int, tag: str, cause: str) -> None:
        """The row is saved without an added tag. `cause` completes "“tag” cannot be saved: …".

        A tag that replaces another cannot be withheld, as a yes would be lost: skip the row.
        """
        self.withheld[cause].append((row, tag))
