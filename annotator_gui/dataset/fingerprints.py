"""Names for images by their content, which key every cache and reveal exact copies."""

import hashlib
import os
from collections.abc import Sequence
from pathlib import Path

from annotator_gui.cache import CachedTable, is_settled, stamp
from annotator_gui.progress import SILENT, Progress

UNREADABLE = ""
BATCH = 500


def fingerprints(paths: Sequence[Path | str], progress: Progress = SILENT) -> list[str]:
    """A digest of each file, or `UNREADABLE`. A file is read again only if it has changed."""
    progress.stage("Checking files", len(paths))
    digests = []
    for start in range(0, len(paths), BATCH):
        digests += _of_batch(paths[start : start + BATCH], progress)
    return digests


def _of_batch(paths: Sequence[Path | str], progress: Progress) -> list[str]:
    table = CachedTable("fingerprints")  # from a path to its stamp and its digest
    keys = list(map(os.fsencode, paths))
    stamps = dict(zip(keys, map(stamp, paths), strict=True))
    digests, fresh = {}, {}
    for key, entry in table.read(keys):
        stamp_then, _, digest = entry.decode().rpartition(" ")
        if stamp_then == stamps[key]:
            digests[key] = digest
    progress.advance(sum(key in digests for key in keys))
    for key in [key for key in keys if key not in digests]:
        settled = is_settled(stamps[key])
        digests[key] = _digest(key)
        if settled and digests[key] != UNREADABLE:
            fresh[key] = f"{stamps[key]} {digests[key]}".encode()
        progress.advance()
    table.write(fresh)
    return [digests[key] for key in keys]


def _digest(path: bytes) -> str:
    try:
        with open(path, "rb", buffering=0) as file:  # noqa: PTH123
            return hashlib.file_digest(file, "sha256").hexdigest()[:32]
    except OSError:
        return UNREADABLE
