"""From the names that label files use to the images on disk."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cached_property, lru_cache
from itertools import compress, count, dropwhile, repeat
from operator import not_
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from annotator_gui.dataset.formats.splits import split_of_folder
from annotator_gui.dataset.labels import Split
from annotator_gui.dataset.picture_files import IMAGE_SUFFIXES

MISSING, AMBIGUOUS = -1, -2
MANY_NAMESAKES = 16  # more are looked up by their folders, and not tried one by one


def stem_of(name: str) -> str:
    """Without the extension, but with the folder."""
    stem, dot, extension = name.rpartition(".")
    return stem if dot and "/" not in extension else name


def folder_of(name: str) -> str:
    """With its closing slash, or empty."""
    return name[: name.rfind("/") + 1]


def fold(name: str) -> str:
    """Equal for names that differ in case or in how their accents are composed."""
    return unicodedata.normalize("NFC", name).casefold()


def is_file_name(name: str) -> bool:
    """Whether it has an image's extension."""
    return name.strip().lower().endswith(IMAGE_SUFFIXES)


class NameParts(NamedTuple):
    """All folded."""

    folders: tuple[str, ...]
    stem: str
    extension: str  # empty unless it is an image's


def parts_of(name: str) -> NameParts:
    if "://" in name:
        name = unquote(name.partition("?")[0])
    folder, _, file = fold(name).replace("\\", "/").rstrip("/ ").rpartition("/")
    stem, _, extension = _around_extension(file.strip())
    return NameParts(_steps(folder), stem, extension)


def _around_extension(file: str) -> tuple[str, str, str]:
    return file.rpartition(".") if file.endswith(IMAGE_SUFFIXES) else (file, "", "")


@lru_cache(maxsize=4096)
def _steps(folder: str) -> tuple[str, ...]:
    return tuple(step for step in map(str.strip, folder.split("/")) if step not in ("", ".", ".."))


class ImageIndex:
    """Finds the rows of images. A name never reaches the file system, so it leads nowhere else."""

    def __init__(self, root: Path, images: Sequence[str]) -> None:
        self.images = images
        self._top = fold(root.name)
        stems = list(map(stem_of, images))
        self._exact = dict(zip(stems, range(len(images)), strict=True))
        if len(self._exact) < len(images):
            self._exact |= {stem: AMBIGUOUS for stem, uses in Counter(stems).items() if uses > 1}
        self._exact.update(zip(images, range(len(images)), strict=True))
        self._by_folder: dict[str, dict[str, list[int]]] = {}  # for the stems that many share

    def exactly(self, name: str) -> int:
        """The row for a path from the root, with or without its extension."""
        return self._exact.get(name, MISSING)

    def knows(self, name: str) -> bool:
        """Whether any image, in any folder, might be meant."""
        if name in self._exact:
            return True
        return (stem := parts_of(name).stem) in self._distinct_stems or stem in self._by_number

    def match(
        self, names: Sequence[str], base: str = "", splits: Sequence[Split] | None = None
    ) -> list[int]:
        """The row of each name in one label file, or `MISSING`, or `AMBIGUOUS`.

        `base` is the file's folder. `splits` help to tell `train/1.jpg` from `test/1.jpg`.
        Names are judged together: how most of them match says how the rest are meant.
        """
        rows = list(map(self._exact.get, names, repeat(MISSING)))
        scope = ""
        if base:
            nearby = [self.exactly(base + name) for name in names]
            if nearby.count(MISSING) <= min(rows.count(MISSING), len(names) - 1):
                rows, scope = nearby, base
        if not rows or min(rows) >= 0:
            return rows
        asked = list(zip(names, splits or repeat(Split.NONE), strict=False))
        rows = self._fill(rows, asked, scope, loosely=False)
        # Folders or extensions that fit no image at all date from before a move or a conversion.
        return self._fill(rows, asked, scope, loosely=True) if max(rows) == MISSING else rows

    def fitting(self, name: str) -> list[int]:
        """The rows of all the images whose paths agree with the name, as far as it goes."""
        return self._fitting(*parts_of(name))

    @property
    def has_namesakes(self) -> bool:
        return len(self._distinct_stems) < len(self.images)

    def why_not(self, name: str, row: int) -> str:
        """For people: why `match` gave no row."""
        if row == MISSING:
            return f"there is no image {name}"
        rows = self.fitting(name) or self._namesakes(parts_of(name).stem)
        if len(rows) < 2:
            return f"{name} is ambiguous: another entry may mean the same image"
        some = " or ".join(self.images[row] for row in rows[:3]) + ("…" if rows[3:] else "")
        return f"{name} is ambiguous: it could be {some}"

    def _fill(
        self, rows: list[int], asked: list[tuple[str, Split]], scope: str, loosely: bool
    ) -> list[int]:
        """Look again for the unmatched names. An image is given to one name only."""
        unmatched = dict.fromkeys(ask for ask, row in zip(asked, rows, strict=True) if row < 0)
        owners = defaultdict(set)
        found = {}
        for name, split in unmatched:
            folders, stem, _ = parsed = parts_of(name)
            found[name, split] = row = self._find(*parsed, split, scope, loosely)
            owners[row].add((folders, stem))
        for (name, _), row in zip(asked, rows, strict=True):
            if row >= 0 and row in owners:
                owners[row].add(parts_of(name)[:2])
        contested = {row for row, names in owners.items() if row >= 0 and len(names) > 1}
        return [
            row if row >= 0 else AMBIGUOUS if found[ask] in contested else found[ask]
            for ask, row in zip(asked, rows, strict=True)
        ]

    def _find(
        self,
        folders: tuple[str, ...],
        stem: str,
        extension: str,
        split: Split,
        scope: str,
        loosely: bool,
    ) -> int:
        rows = self._near(stem, folders) if loosely else self._fitting(folders, stem, extension)
        rows = [row for row in rows if self.images[row].startswith(scope)]
        if loosely:
            rows = self._nearest(rows, folders)
        if len(rows) > 1 and split:
            rows = [row for row in rows if self._split(row) == split] or rows
        return MISSING if not rows else rows[0] if len(rows) == 1 else AMBIGUOUS

    def _fitting(self, folders: tuple[str, ...], stem: str, extension: str) -> list[int]:
        return [row for row in self._near(stem, folders) if self._fits(row, folders, extension)]

    def _near(self, stem: str, folders: tuple[str, ...]) -> list[int]:
        """The namesakes. If every patient has a `view1.jpg`, those in the most telling folder."""
        rows = self._namesakes(stem)
        if len(rows) <= MANY_NAMESAKES or not folders:
            return rows
        if stem not in self._by_folder:
            by_folder = self._by_folder[stem] = defaultdict(list)
            for row in rows:
                for folder in {*self._parsed[row].folders} or {self._top}:
                    by_folder[folder].append(row)
        # Folders before the first that is known lie above the dataset. One after it is missing.
        inside = dropwhile(not_, (self._by_folder[stem].get(folder, []) for folder in folders))
        return min(inside, key=len, default=[])

    def _fits(self, row: int, folders: tuple[str, ...], extension: str) -> bool:
        """Whether one path is the end of the other."""
        own, _, own_extension = self._parsed[row]
        if extension and extension != own_extension:
            return False
        whole = (self._top, *own)
        return (
            not folders
            or whole[-len(folders) :] == folders
            or folders[-len(own or whole) :] == (own or whole)
        )

    def _nearest(self, rows: list[int], folders: tuple[str, ...]) -> list[int]:
        """Those that share most folders with a name, unless it plainly means another place."""
        if split := split_of_folder("/".join(folders[-2:])):
            rows = [row for row in rows if self._split(row) in (split, Split.NONE)]
        if folders and folders[-1] in self._folders:
            rows = [row for row in rows if folders[-1] in self._parsed[row][0]]
        shared = {row: len(set(folders) & set(self._parsed[row][0])) for row in rows}
        most = max(shared.values(), default=0)
        return [row for row in rows if shared[row] == most]

    def _split(self, row: int) -> Split:
        return split_of_folder(folder_of(self.images[row]))

    def _namesakes(self, stem: str) -> list[int]:
        # A spreadsheet turns the id 007 into 7.
        return self._by_stem.get(stem) or self._by_number.get(stem, [])

    @cached_property
    def _parsed(self) -> list[NameParts]:
        return [parts_of(name) for name in self.images]

    @cached_property
    def _folders(self) -> set[str]:
        return {folders[-1] for folders, _, _ in self._parsed if folders}

    @cached_property
    def _stems(self) -> list[str]:
        """As `_parsed` has them, but several times quicker: most tables need nothing more."""
        names = fold("\0".join(self.images)).replace("\\", "/").split("\0") if self.images else []
        return [_around_extension(name.rpartition("/")[2].strip())[0] for name in names]

    @cached_property
    def _distinct_stems(self) -> set[str]:
        return set(self._stems)

    @cached_property
    def _by_stem(self) -> dict[str, list[int]]:
        rows = defaultdict(list)
        for row, stem in enumerate(self._stems):
            rows[stem].append(row)
        return rows

    @cached_property
    def _by_number(self) -> dict[str, list[int]]:
        rows = defaultdict(list)
        for row in compress(count(), map(str.isdigit, self._stems)):
            rows[self._stems[row].lstrip("0") or "0"].append(row)
        return rows
