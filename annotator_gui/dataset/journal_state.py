"""What an open dataset remembers of its journal, besides the labels themselves."""

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any, NamedTuple

import numpy as np

from annotator_gui.dataset.renames import Rename
from annotator_gui.dataset.snapshot import Snapshot

KEPT, DISMISSED, SETTLED, CHECKED = "kept", "dismissed", "settled", "checked"
DISPUTED, DISPUTED_SPLIT = "disputed", "disputed split"


class Played(NamedTuple):
    """A step that is in effect."""

    undo: Callable[[], object]
    rows: np.ndarray
    vocabulary: bool  # whether it changed the columns


class Succession(Enum):
    """How the tags of today stand to a name that the label files once gave."""

    RESPELT = auto()  # one tag, with the same images
    NAMESAKES = auto()  # each image has one or another: `Places|France|Paris`, `Places|USA|Paris`
    PARTS = auto()  # each image has them all: `moss` and `fern`. A program's own word has none.
    PERHAPS_PARTS = auto()  # its words are tags, but it may be one that the user typed

    @property
    def is_sure(self) -> bool:
        return self is not Succession.PERHAPS_PARTS


class Successors(NamedTuple):
    kind: Succession
    tags: tuple[str, ...]


@dataclass
class JournalState:
    project: str = ""  # tells one project file from another that has taken its place
    revision: int = 0  # counts every step, undo and redo
    steps: list[int] = field(default_factory=list)  # those in effect, oldest first
    renames: list[Rename] = field(default_factory=list)
    marks: set[tuple[str, frozenset[int], str]] = field(default_factory=set)  # kind, rows, tag
    touched: np.ndarray = field(default_factory=lambda: np.zeros(0, bool))  # by any edit, ever
    vouched: np.ndarray = field(default_factory=lambda: np.zeros(0, bool))  # given all its tags
    played: dict[int, Played] = field(default_factory=dict)  # the steps that are ready to undo

    start: Snapshot | None = None  # what the steps are played on
    baseline: list[Snapshot] = field(default_factory=list)  # what the label files last said
    # The `steps.Pending` that take in the files' news, by negative ids. The next write stores them.
    pending: dict[int, Any] = field(default_factory=dict)
    overruled: int = 0  # how many of the user's saved answers those steps change
    is_start_stored: bool = False
    is_baseline_stored: bool = False
    source_version: int = 0  # the `sources.version` that the baseline goes with
    read_after: int = 0  # the one from before the label files were read

    image_ids: np.ndarray = field(default_factory=lambda: np.zeros(0, np.int64))  # 0: none yet
    last_image_id: int = 0
    # The `cache.stamp` of each image's file when the dataset was opened, as the user then saw it.
    stamps: np.ndarray = field(default_factory=lambda: np.zeros((0, 3)))
    unverified: list[int] = field(default_factory=list)  # rows whose edits may be another picture's
    outdated: list[int] = field(default_factory=list)  # rows renamed or rewritten since recorded
    former_names: dict[int, str] = field(default_factory=dict)  # of the renamed among those
    successors: dict[str, Successors] = field(default_factory=dict)  # by a former tag's name
    said_before: dict[int, list[str]] = field(default_factory=dict)  # where it gave former tags

    @property
    def sizes(self) -> np.ndarray:
        return self.stamps[:, 0]

    def unmark(self, mark: tuple[str, frozenset[int], str]) -> None:
        self.marks = self.marks - {mark}

    def kept_pairs(self) -> set[tuple[int, str]]:
        """The (row, tag) pairs that the user has looked at and left as they were."""
        return {(row, tag) for kind, rows, tag in self.marks if kind == KEPT for row in rows}

    def dismissed_groups(self) -> set[frozenset[int]]:
        """The groups of rows that the user says are not duplicates."""
        return {rows for kind, rows, _ in self.marks if kind == DISMISSED}
