"""What a writer is given, and what it fills in. Writers never write to the disk themselves."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import compress, pairwise
from pathlib import Path

import numpy as np

from annotator_gui.dataset.dataset import Dataset
from annotator_gui.dataset.fields import Field
from annotator_gui.dataset.formats.files import Decoder
from annotator_gui.dataset.formats.savers.list_change import ListChange
from annotator_gui.dataset.formats.tables.columns import FULL, NONE, PARTIAL
from annotator_gui.dataset.formats.tables.table import FIELD_PREFIX
from annotator_gui.dataset.formats.wording import counted, some_of
from annotator_gui.dataset.labels import (
    ALL,
    IS_KNOWN,
    IS_NO,
    IS_UNCONFIRMED,
    IS_YES,
    UNKNOWN,
    Labels,
)
from annotator_gui.dataset.project.differences import list_changes
from annotator_gui.progress import Progress

PREDICTED = "predicted_tags"


@dataclass
class Draft:
    dataset: Dataset
    rows: np.ndarray  # (images,) in the dataset
    labels: Labels  # of those rows alone
    target: Path  # the file, or the folder for files with an image each
    predicted: list[list[str]] | None  # for each image, if they were asked for
    progress: Progress
    files: dict[Path, bytes] = field(default_factory=dict)
    rows_by_file: dict[Path, list[int]] = field(default_factory=dict)  # for sidecars
    losses: list[str] = field(default_factory=list)  # what the format cannot hold, as sentences

    @cached_property
    def decoder(self) -> Decoder:
        """For the files that are there, which are read as the dataset's were."""
        return Decoder(self.dataset.imported.encoding)

    @property
    def names(self) -> list[str]:
        return [self.dataset.names[row] for row in self.rows.tolist()]

    def tag_lists(self) -> list[list[str]]:
        """Each image's tags, in its own order."""
        return self._lists(*self.labels.ordered_yeses())

    def lists_of(self, kind: np.ndarray, chosen: np.ndarray) -> list[list[str]]:
        """Each image's tags whose answer is of a kind. Only the `chosen`, a mask, have any."""
        places, columns = self.labels.pairs(kind, chosen)
        return self._lists(np.flatnonzero(chosen)[places], columns)

    def _lists(self, rows: np.ndarray, columns: np.ndarray) -> list[list[str]]:
        tags = np.array(self.labels.tags, object)[columns].tolist()
        starts = rows.searchsorted(np.arange(len(self.rows) + 1)).tolist()
        return [tags[start:end] for start, end in pairwise(starts)]

    def other_columns(self, ours: Iterable[str]) -> Iterator[tuple[str, Field]]:
        """The label files' fields, under headings that are neither among `ours` nor a tag."""
        taken = {name.casefold() for name in (*ours, PREDICTED, *self.labels.tags)}
        for name, each in self.dataset.imported.fields.items():
            clashes = name.casefold() in taken or name.startswith(FIELD_PREFIX)
            yield FIELD_PREFIX + name if clashes else name, each

    @cached_property
    def change_of(self) -> Callable[[int], ListChange]:
        """How the list of a row of the dataset differs from the one in its label file."""
        return list_changes(self.dataset, self.dataset.labels)

    def extents(self) -> np.ndarray:
        """(images,): `FULL`, `PARTIAL` or `NONE`."""
        known = self.labels.count_per_image(IS_KNOWN)
        full = self.labels.complete & (known == len(self.labels.tags))
        return np.where(full, FULL, np.where(known > 0, PARTIAL, NONE))

    def put_text(self, text: str) -> None:
        """The whole export, for a format of one file."""
        try:
            self.files[self.target] = text.encode()
        except UnicodeEncodeError:
            self.files[self.target] = text.encode(errors="backslashreplace")
            self.losses.append("Some file names are not valid Unicode, and will not match again.")

    def warn(self, count: int | np.integer, noun: str, fate: str) -> None:
        if count:
            self.losses.append(f"{counted(int(count), noun)} {fate}.")

    def take_out_unconfirmed(self, fate: str = "will be left out") -> None:
        """Make them unknown, so that none passes for a person's answer."""
        counts = self.labels.count_per_image(IS_UNCONFIRMED)
        self.warn(counts.sum(), "label", f"accepted in bulk and not confirmed {fate}")
        if counts.any():
            self.labels.fill(np.flatnonzero(counts), ALL, IS_UNCONFIRMED, UNKNOWN)

    def warn_of_apostrophes(self, guarded: list[str]) -> None:
        fate = (
            "that a spreadsheet would run as a formula will begin with an apostrophe, which "
            f"Annotator drops in reading but pandas keeps: {some_of(list(dict.fromkeys(guarded)))}"
        )
        self.warn(len(guarded), "cell", fate)

    def warn_of_unused_tags(self, holds_paths: bool = False, named: Iterable[str] = ()) -> None:
        """Where the format `holds_paths`, the levels above a tag are written with it."""
        used = {*compress(self.labels.tags, self.labels.count_per_tag(IS_YES).tolist()), *named}
        if holds_paths:
            used |= {above for tag in used for above in self.labels.vocabulary.ancestors(tag)}
        unused = [tag for tag in self.labels.tags if tag not in used]
        self.warn(len(unused), "tag", f"on none of these images will not appear: {some_of(unused)}")

    def warn_of_bare_lists(self, holds_paths: bool = False) -> None:
        """For formats that hold each image's tags and nothing else."""
        extents, tagged = self.extents(), self.labels.has_any(IS_YES)
        partly = np.count_nonzero((extents == PARTIAL) & tagged)
        self.warn(partly, "image", "only partly labelled will look fully labelled")
        tagless = np.count_nonzero(self.labels.has_any(IS_NO) & ~tagged)
        self.warn(tagless, "image", "labelled with no tags will look unlabelled")
        self.warn(np.count_nonzero(self.labels.splits), "image", "in a split will not say which")
        self.warn_of_unused_tags(holds_paths)
