"""Knowing our own results in a dataset's folder: they are no labels, and may be written again.

What `predict`, `audit` and `locate` write is known by its headings, wherever it has been copied.
The rest, such as the window's tables and figures, is noted with its digest when it is saved.
"""

import hashlib
import json
from collections.abc import Iterable
from pathlib import Path

from annotator_gui.locations import replacing

PREDICTIONS_HEADINGS = ("image", "rank", "tag", "score")
SUSPECTS_HEADINGS = ("image", "tag", "problem", "score")
LOCATIONS_HEADINGS = ("image", "tag", "score", "x", "y")
RECORD = Path(".annotator", "results.json")
LONGEST_HEADINGS = 200  # bytes


def are_result_headings(headings: Iterable[str]) -> bool:
    return tuple(headings) in (PREDICTIONS_HEADINGS, SUSPECTS_HEADINGS, LOCATIONS_HEADINGS)


def is_own_result(root: Path, file: Path) -> bool:
    """Whether the file is a result that was written for the dataset in `root`."""
    try:
        with file.open("rb") as content:
            first_line = content.readline(LONGEST_HEADINGS).decode("utf-8-sig", "replace")
    except OSError:
        return False
    if are_result_headings(first_line.strip().split(",")):
        return True
    return any(file.samefile(root / name) for name in recorded_results(root))


def recorded_results(root: Path) -> list[str]:
    """The names of those that are still as they were saved."""
    return list(_unchanged(root))


def record_result(root: Path, name: str) -> None:
    digests = _unchanged(root) | {name: _digest(root / name)}
    (root / RECORD).parent.mkdir(exist_ok=True)
    with replacing(root / RECORD) as draft:
        draft.write_text(json.dumps(digests, indent=1), "ascii")


def _unchanged(root: Path) -> dict[str, str]:
    try:
        digests = json.loads((root / RECORD).read_bytes())
        return {name: was for name, was in digests.items() if was and was == _digest(root / name)}
    except (OSError, ValueError, AttributeError):
        return {}


def _digest(file: Path) -> str:
    """Empty if the file is gone."""
    if not file.is_file():
        return ""
    with file.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()
