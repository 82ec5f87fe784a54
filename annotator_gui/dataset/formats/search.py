"""The files among which readers look for labels."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element

from annotator_gui.dataset.formats import partial_rows
from annotator_gui.dataset.formats.files import (
    Decoder,
    UnreadableFile,
    parse_json,
    parse_xml,
    read_json_lines,
    read_text,
)
from annotator_gui.dataset.formats.names import MISSING, ImageIndex, folder_of, stem_of
from annotator_gui.dataset.formats.reading import LabelSource, Reading
from annotator_gui.dataset.formats.spreadsheet import Spreadsheet, read_sheet
from annotator_gui.dataset.listing import Listing, by_suffix, list_files, natural_order
from annotator_gui.errors import Problem, UserError
from annotator_gui.progress import Progress

# Read only on request: a model's tags, Kaggle's made-up sample, Excel's lock file, and the part
# of our own export that is read with its table.
DECOY = re.compile(
    rf"(submission|prediction|preds)[^/]*$|(^|/)~\$|{re.escape(partial_rows.SUFFIX)}$",
    re.IGNORECASE,
)


class HoldsNoTags(UnreadableFile):
    """The file is sound, but of another kind. It is a problem only where no labels are found."""


class Search:
    """Readers go through it in turn, and each takes the files that it knows.

    Files are named as images are, or by their whole path if they lie outside the dataset.
    """

    def __init__(
        self, listing: Listing, index: ImageIndex, source: LabelSource, progress: Progress
    ) -> None:
        self.root, self.index, self.source, self.progress = listing.root, index, source, progress
        self.damaged: list[Problem] = []
        self.passed_over: list[Problem] = []
        self.unused: list[Problem] = []  # what is only listed, even where no labels are found
        self.fields_only: list[Reading] = []  # of tables that may hold no tags
        self.folders: list[str] = []
        self.named: list[str] = []  # the files that the user gave one by one
        self.stand_ins: dict[str, str] = {}  # by name: the path that is read in its place
        self._reached: set[str] = set()  # the paths outside the dataset that readers asked for
        self._prefix = os.path.join(listing.root, "")  # noqa: PTH118 (paths are slow in bulk)
        self._parsed: dict[str, Any] = {}
        self._companions: dict[tuple[str, re.Pattern[str]], list[str]] = {}
        self._waiting: dict[str, dict[str, None]] = defaultdict(dict)
        self._searched: dict[str, list[str]] = defaultdict(list)  # taken or not
        self.decoder = Decoder(source.encoding, lambda end: map(self.path, self._searched[end]))
        self.listing = listing
        for path in source.paths or [listing.root]:
            self.add_path(path)

    def add_path(self, path: Path) -> None:
        if path.is_file():
            self.named.append(self.name(path))
            self._add("", by_suffix(self.named[-1:]))
        elif not path.is_dir():
            raise UserError(f"There is no label file or folder at {path}.")
        else:
            self.folders.append(folder := self.folder(path))
            listing = list_files(path, self.progress) if folder else self.listing
            self._add(folder, listing.others_by_suffix)

    def _add(self, folder: str, groups: dict[str, list[str]]) -> None:
        for suffix, names in groups.items():
            self._searched[suffix] += (whole := list(map(folder.__add__, names)))
            self._waiting[suffix] |= dict.fromkeys(whole)

    def files(self, *suffixes: str) -> list[str]:
        """Those that no reader has taken yet. The suffix "" is for names without one."""
        return [name for suffix in suffixes for name in self._waiting[suffix]]

    def suffixes(self) -> set[str]:
        """Those of the files that no reader has taken yet."""
        return {suffix for suffix, names in self._waiting.items() if names}

    def has(self, name: str) -> bool:
        return any(name in waiting for waiting in self._waiting.values())

    def take(self, *names: str) -> None:
        for files in (*self._waiting.values(), self._parsed):
            for name in files.keys() & names if files else ():
                del files[name]

    def pass_over(self, names: Iterable[str], cause: str) -> None:
        """Take files that are sound but give no labels, so that they are listed with the cause."""
        problems = [Problem(name, cause) for name in names]
        self.passed_over += problems
        self.take(*(problem.where for problem in problems))

    def path(self, name: str) -> str:
        if name in self.stand_ins:
            return self.stand_ins[name]
        is_whole = name[:1] == "/" or (name[1:3] == ":/" and os.name == "nt")
        if not is_whole:
            return self._prefix + name
        self._reached.add(name)
        return name

    def outside(self) -> list[str]:
        """The folders searched beyond the dataset's, and other files read there, as class lists."""
        folders = tuple(folder for folder in self.folders if Path(folder).is_absolute())
        files = (name for name in self._reached if not name.startswith(folders))
        return [*folders, *sorted(name for name in files if not name.endswith("/"))]

    def name(self, path: Path) -> str:
        path = Path(os.path.abspath(path))  # noqa: PTH100 (a linked file keeps its own name)
        for whole in (path, path.parent.resolve() / path.name, path.resolve()):
            if whole.is_relative_to(self.root):
                return whole.relative_to(self.root).as_posix()
        return path.as_posix()

    def folder(self, path: Path) -> str:
        name = self.name(path)
        return "" if name == "." else name.rstrip("/") + "/"

    def inner(self, name: str) -> str:
        """A file's name from the folder that was searched, which mirrors the dataset's."""
        folder = next((folder for folder in self.folders if name.startswith(folder)), None)
        return name.removeprefix(folder_of(name) if folder is None else folder)

    def beside(self, name: str) -> list[str]:
        """The files in the same folder, searched or not, such as the list of a format's classes."""
        folder = folder_of(name)
        try:
            with os.scandir(self.path(folder)) as entries:
                names = [entry.name for entry in entries if entry.is_file()]
        except OSError:
            return []
        return [folder + name for name in sorted(names, key=natural_order) if name[0] != "."]

    def companions(self, name: str, pattern: re.Pattern[str]) -> list[str]:
        """Those `beside` it whose own names fit, without a walk through the folder's images."""
        if (key := (folder := folder_of(name), pattern)) not in self._companions:
            near = self.beside(name) if Path(folder).is_absolute() else self._by_folder[folder]
            fitting = (other for other in near if pattern.fullmatch(other, len(folder)))
            self._companions[key] = [other for other in fitting if not self.is_sidecar(other)]
        return [other for other in self._companions[key] if other != name]

    @cached_property
    def _by_folder(self) -> dict[str, list[str]]:
        names = defaultdict(list)
        for name in self.listing.others:
            names[folder_of(name)].append(name)
        return names

    @contextmanager
    def trying(self, name: str, layout: str = "its format") -> Iterator[None]:
        """One bad file is reported and taken, and does not stop the rest."""
        try:
            yield
            return
        except HoldsNoTags as error:
            self.passed_over.append(Problem(name, str(error)))
        except UnreadableFile as error:
            self.damaged.append(Problem(name, str(error)))
        except (LookupError, TypeError, AttributeError, ValueError, RecursionError) as error:
            fault = f"{error} is missing" if isinstance(error, KeyError) else error
            self.damaged.append(Problem(name, f"it is not laid out as {layout} should be: {fault}"))
        self.take(name)

    # Several readers look at the same file, so each is parsed once and kept until it is taken.

    def sheet(self, name: str) -> Spreadsheet:
        if name not in self._parsed:
            path, knows = Path(self.path(name)), self.index.knows
            self._parsed[name] = read_sheet(path, knows, squeeze=True, decoder=self.decoder)
        return self._parsed[name]

    def xml(self, name: str) -> Element:
        if name not in self._parsed:
            self._parsed[name] = parse_xml(read_text(self.path(name), decoder=self.decoder))
        return self._parsed[name]

    def json(self, name: str) -> Any:
        """A file of one value, or of one value on each line, which is given as a list."""
        if name not in self._parsed:
            try:
                self._parsed[name] = parse_json(read_text(self.path(name), decoder=self.decoder))
            except UnreadableFile as error:
                lines = "Extra data" in str(error) or not name.lower().endswith(".json")
                path = Path(self.path(name))
                values, faults = read_json_lines(path, self.decoder) if lines else ({}, {})
                if len(values) <= len(faults) / 2:
                    raise
                self.damaged += [Problem(f"{name}, line {n}", why) for n, why in faults.items()]
                self._parsed[name] = list(values.values())
        return self._parsed[name]

    def json_files(self) -> list[str]:
        """Without those named after an image, which downloaders and editors leave by the 1,000."""
        files = self.files(".json", ".jsonl", ".ndjson")
        return [n for n in files if n in self.named or not (self.is_sidecar(n) or DECOY.search(n))]

    def is_sidecar(self, name: str) -> bool:
        return self.index.exactly(stem_of(name)) != MISSING


def common_folder(names: Iterable[str]) -> str:
    return folder_of(os.path.commonprefix(list(names)))  # noqa: RUF071 (cut back to a folder)
