"""What readers produce: a label file's statements, before its names are matched to images."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from annotator_gui.dataset.boxes import Box
from annotator_gui.dataset.dataset import Holds
from annotator_gui.dataset.formats.layout import Layout
from annotator_gui.dataset.labels import Origin, Split
from annotator_gui.errors import Problem, UserError

NO_LABELS = "none"  # the format that opens a folder unlabelled, whatever is in it


@dataclass(frozen=True)
class LabelSource:
    """Where the labels are and how to read them. Whatever is left out is detected."""

    paths: tuple[Path, ...] = ()  # files or folders; by default the dataset's folder
    format: str = ""  # a name in `catalog.READERS`
    image_column: str = ""
    tag_columns: tuple[str, ...] = ()
    separator: str = ""  # a name in `tag_lists.SEPARATORS`
    encoding: str = ""  # of text that is not Unicode, by any name that Python knows

    @staticmethod
    def of(labels: "Path | LabelSource | None") -> "LabelSource":
        return LabelSource((labels,)) if isinstance(labels, Path) else labels or LabelSource()


@dataclass(slots=True)
class Entry:
    """What is said of one image. An image may have several entries, which add up."""

    image: str  # as the file spells it
    yes: Sequence[str] = ()
    complete: bool = False  # every tag that is not mentioned is "no"
    where: str | int = ""  # a line of the reading's file, or the name of a file of its own
    no: Sequence[str] = ()
    unknown: Sequence[str] = ()  # the exceptions to `complete`
    denies_the_rest: bool = False  # as `complete` does, but it is not labelled as a whole
    split: Split | None = None  # None leaves it to the names of files and folders
    origin: Origin = Origin.IMPORTED
    origins: Mapping[str, Origin] | None = None  # the exceptions to `origin`
    excluded: bool = False
    boxes: Sequence[Box] = ()


@dataclass
class Reading:
    """One label file, or one set of files with an image each, understood in one way."""

    kind: str  # for people: "tag lists"
    place: str  # the file, or the folder with its closing slash, relative to the dataset
    entries: list[Entry] = field(default_factory=list)
    vocabulary: Sequence[str] = ()  # where the format declares one
    split: Split = Split.NONE  # what the file's name suggests
    problems: list[Problem] = field(default_factory=list)
    how: LabelSource = LabelSource()  # the choices that tell it from other readings of the file
    guessed: bool = False  # nothing says that these are tags: use it only for want of better
    columns: tuple[str, ...] = ()  # the headings of a table
    # All else that it says of its images: by heading or key, a cell for each of `entries`.
    fields: dict[str, Sequence[str]] = field(default_factory=dict)
    assumed: list[str] = field(default_factory=list)  # for people: "spaces separate the tags"
    doubts: list[str] = field(default_factory=list)  # for people: why not to trust it
    parents: Mapping[str, str] = field(default_factory=dict)  # by tag, where tags form a tree
    class_numbers: dict[str, str] = field(default_factory=dict)  # the tag that each stands for
    bookkeeping: Sequence[str] = ()  # the words that a tool keeps among tags, which are left out
    holds: Holds = field(default_factory=lambda: Holds(0))
    separator: str | None = None  # of the tags in a sidecar's text
    layout: Layout | None = None  # of a table that Save can write
    unwritable: str = ""  # or else why it cannot

    @property
    def per_image(self) -> bool:
        return not self.place or self.place.endswith("/")

    def report(self, where: str | int, cause: str) -> None:
        self.problems.append(Problem(self.locate(where), cause))

    def locate(self, where: str | int) -> str:
        return f"{self.place}, line {where}" if isinstance(where, int) else where or self.place


class AmbiguousLabels(UserError):
    """Several candidates disagree. The message names the options that choose one."""
