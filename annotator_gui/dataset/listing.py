"""One walk over a dataset's folder, which everything else works from."""

import os
import re
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from pathlib import Path

import numpy as np

from annotator_gui.dataset.picture_files import IMAGE_SUFFIXES
from annotator_gui.errors import Problem, UserError
from annotator_gui.progress import SILENT, Progress

# What file managers, archivers and network drives leave among photos. Names that begin with a
# dot are skipped too.
LITTER = frozenset({"__MACOSX", "@eaDir", "$RECYCLE.BIN", "Thumbs.db", "desktop.ini"})
SLOW_TO_OPEN = 20_000  # images
SCREENFUL = 200
FILES_AT_A_TIME = 5000
NUMBER_WIDTH = 20  # digits; longer numbers are ordered as text

_DIGITS = re.compile(r"([0-9]+)")
_IS_IMAGE = frozenset(IMAGE_SUFFIXES)
# What follows the last dot of `1.2.840.7` or `photo.jpg?w=300` says nothing of the file's kind.
_TELLING_SUFFIX = re.compile(r"\.[0-9]?[a-z][a-z0-9]{0,9}")
_PICTURE_START = re.compile(
    rb"\xff\xd8\xff|\x89PNG|GIF8[79]a|II\*\0|MM\0\*|RIFF.{4}WEBP|BM.{4}\0{4}|.{4}ftyp(hei|avi|mif)",
    re.DOTALL,
)


@dataclass
class Listing:
    """Names are relative to `root`, with forward slashes."""

    root: Path
    images: list[str] = field(default_factory=list)  # in natural order: 2.jpg before 10.jpg
    others: list[str] = field(default_factory=list)  # every other file, in no set order
    problems: list[Problem] = field(default_factory=list)

    @cached_property
    def others_by_suffix(self) -> dict[str, list[str]]:
        return by_suffix(self.others)


@dataclass(frozen=True)
class FirstImages:
    """Something to look at while a large folder is being opened."""

    paths: list[Path]
    total: int  # 0 until all have been found

    @classmethod
    def of(cls, listing: Listing, total: int) -> "FirstImages":
        first = in_natural_order(listing.images[:SLOW_TO_OPEN])[:SCREENFUL]
        return cls([listing.root / name for name in first], total)


def list_files(root: Path, progress: Progress = SILENT, show_first: bool = False) -> Listing:
    """Every file under `root`. Links are followed, but no folder is listed twice.

    With `show_first`, a large folder's `FirstImages` are sent early, and again at the end.
    """
    if not root.is_dir():
        raise UserError(f"{root} is not a folder" if root.exists() else f"{root} does not exist")
    progress.stage("Finding images")
    listing, shown = Listing(root), False
    for names in files_under(root, listing.problems):
        for name in names:
            is_image = name[name.rfind(".") :].lower() in _IS_IMAGE
            (listing.images if is_image else listing.others).append(name)
        if show_first and not shown and len(listing.images) >= SLOW_TO_OPEN:
            progress.partial(FirstImages.of(listing, 0))
            shown = True
        progress.advance()
    if unnamed := _pictures_without_suffix(listing, progress):
        others = [name for name in listing.others if name not in unnamed]
        listing = Listing(root, [*listing.images, *unnamed], others, listing.problems)
    listing.images = in_natural_order(listing.images)
    if shown:
        progress.partial(FirstImages.of(listing, len(listing.images)))
    return listing


def files_under(root: Path, problems: list[Problem]) -> Iterator[list[str]]:
    """The names of files, some thousands at a time, with the folders in natural order."""
    seen: dict[str, str] = {}
    # Links wait at the far end, so that a folder is listed under its own name where it has one.
    waiting = deque([""])
    while waiting:
        folder = waiting.popleft()
        first = seen.setdefault(os.path.realpath(root / folder), folder)
        if first != folder:
            cause = f"skipped: it links to {first or './'}, which is listed already"
            problems.append(Problem(folder, cause))
            continue
        is_link: dict[str, bool] = {}
        try:
            with os.scandir(root / folder) as entries:
                while some := list(islice(entries, FILES_AT_A_TIME)):
                    yield _files_among(some, folder, is_link, problems)
        except OSError as error:
            if not folder:
                raise UserError(f"Cannot read {root}: {error.strerror}") from error
            problems.append(Problem(folder, str(error.strerror)))
        inner = sorted(is_link, key=natural_order)
        waiting.extendleft(name for name in reversed(inner) if not is_link[name])
        waiting.extend(name for name in inner if is_link[name])


def _files_among(
    entries: list[os.DirEntry[str]], folder: str, is_link: dict[str, bool], problems: list[Problem]
) -> list[str]:
    """The names of the files. Folders go into `is_link`."""
    files = []
    for entry in entries:
        name = entry.name
        if name[0] == "." or name in LITTER:
            continue
        try:
            if entry.is_file():
                files.append(folder + name)
            elif entry.is_dir():
                is_link[f"{folder}{name}/"] = entry.is_symlink()
            elif entry.is_symlink():
                problems.append(Problem(folder + name, "the link leads to no file"))
        except OSError as error:
            problems.append(Problem(folder + name, str(error.strerror)))
    return files


def _pictures_without_suffix(listing: Listing, progress: Progress) -> set[str]:
    """Those that are known by their first bytes, as downloaders and caches leave them."""
    pictures = set()
    for suffix, names in listing.others_by_suffix.items():
        for name in () if _TELLING_SUFFIX.fullmatch(suffix) else names:
            progress.advance(0)
            try:
                with open(f"{listing.root}/{name}", "rb", buffering=0) as file:  # noqa: PTH123
                    if _PICTURE_START.match(file.read(16)):
                        pictures.add(name)
            except OSError as error:
                listing.problems.append(Problem(name, str(error.strerror)))
    return pictures


def by_suffix(names: Iterable[str]) -> dict[str, list[str]]:
    """The names by their suffix in lower case, which is "" for those without one."""
    groups = defaultdict(list)
    for name in names:
        suffix = name[name.rfind(".") :]
        groups[suffix.lower() if suffix[0] == "." and "/" not in suffix else ""].append(name)
    return dict(groups)


def natural_order(name: str) -> str:
    """A sort key that ignores case and counts numbers by value."""
    parts = _DIGITS.split(name.lower())
    parts[1::2] = [number.zfill(NUMBER_WIDTH) for number in parts[1::2]]
    parts += "\0", name  # ties, such as 7 and 007, must not depend on the order on disk
    return "".join(parts)


def in_natural_order(files: list[str]) -> list[str]:
    """As sorting by `natural_order`, but quicker: all the numbers are padded in one array."""
    names = sorted(files)  # which settles the ties
    text = np.frombuffer("\0".join(names).lower().encode(errors="surrogatepass"), np.uint8)
    is_digit = (text >= ord("0")) & (text <= ord("9"))
    starts, ends = np.flatnonzero(np.diff(is_digit, prepend=False, append=False)).reshape(-1, 2).T
    digits = np.minimum(ends - starts, NUMBER_WIDTH)
    padded = np.insert(text, starts.repeat(digits.max(initial=0) - digits), ord("0"))
    keys = padded.tobytes().split(b"\0")
    return [names[place] for place in sorted(range(len(names)), key=keys.__getitem__)]
