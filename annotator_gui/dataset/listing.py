"""One walk over a dataset's folder, which everything else works from."""

import os
import re
from collections import deque
from dataclasses import dataclass, field
from pathlib import Path

from annotator_gui.errors import Problem, UserError
from annotator_gui.progress import SILENT, Progress

IMAGE_SUFFIXES = (
    *(".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".webp", ".tif", ".tiff"),
    *(".gif", ".bmp", ".heic", ".heif", ".avif"),
)
# What file managers, archivers and network drives leave among photos. Names that begin with a
# dot are skipped too.
LITTER = frozenset({"__MACOSX", "@eaDir", "$RECYCLE.BIN", "Thumbs.db", "desktop.ini"})

_DIGITS = re.compile(r"([0-9]+)")


@dataclass
class Listing:
    """Names are relative to `root`, with forward slashes."""

    root: Path
    images: list[str] = field(default_factory=list)  # in natural order: 2.jpg before 10.jpg
    others: list[str] = field(default_factory=list)  # every other file, in no set order
    problems: list[Problem] = field(default_factory=list)


@dataclass(frozen=True)
class FirstImages:
    """Something to look at while a large folder is being opened."""

    paths: list[Path]
    total: int


def list_files(root: Path, progress: Progress = SILENT) -> Listing:
    """Every file under `root`. Links are followed, but no folder is listed twice."""
    if not root.is_dir():
        raise UserError(f"{root} is not a folder" if root.exists() else f"{root} does not exist")
    progress.stage("Finding images")
    listing = Listing(root)
    seen: dict[str, str] = {}
    # Links wait at the far end, so that a folder is listed under its own name where it has one.
    waiting = deque([""])
    while waiting:
        folder = waiting.pop()
        first = seen.setdefault(os.path.realpath(root / folder), folder)
        if first != folder:
            cause = f"skipped: it links to {first or './'}, which is listed already"
            listing.problems.append(Problem(folder, cause))
            continue
        try:
            _list_folder(listing, folder, waiting)
        except OSError as error:
            if not folder:
                raise UserError(f"Cannot read {root}: {error.strerror}") from error
            listing.problems.append(Problem(folder, str(error.strerror)))
        progress.advance()
    listing.images.sort(key=natural_order)
    return listing


def _list_folder(listing: Listing, folder: str, waiting: deque[str]) -> None:
    with os.scandir(listing.root / folder) as entries:
        for entry in entries:
            if entry.name[0] == "." or entry.name in LITTER:
                continue
            name = folder + entry.name
            try:
                if entry.is_file():
                    is_image = entry.name.lower().endswith(IMAGE_SUFFIXES)
                    (listing.images if is_image else listing.others).append(name)
                elif entry.is_dir():
                    (waiting.appendleft if entry.is_symlink() else waiting.append)(name + "/")
                elif entry.is_symlink():
                    listing.problems.append(Problem(name, "the link leads to no file"))
            except OSError as error:
                listing.problems.append(Problem(name, str(error.strerror)))


def natural_order(name: str) -> str:
    """A sort key that ignores case and counts numbers by value."""
    parts = _DIGITS.split(name.lower())
    parts[1::2] = [number.zfill(20) for number in parts[1::2]]
    parts += "\0", name  # ties, such as 7 and 007, must not depend on the order on disk
    return "".join(parts)
