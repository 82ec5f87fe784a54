"""Names for images by their content, which key every cache and reveal exact copies."""

import hashlib
import os
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from annotator_gui.arrays import chunks
from annotator_gui.cache import CachedTable, are_settled, stamps_of
from annotator_gui.dataset import findings
from annotator_gui.dataset.dataset import Dataset
from annotator_gui.progress import SILENT, Progress

UNREADABLE = ""
BATCH = 2000
READ_BYTES = 100_000


def fingerprints(paths: Sequence[Path | str], progress: Progress = SILENT) -> list[str]:
    """A digest of each file, or `UNREADABLE`. A file is read again only if it has changed."""
    return _looked_up(paths, None, progress)


def image_fingerprints(dataset: Dataset, progress: Progress = SILENT) -> list[str]:
    """As `fingerprints`, of every image. A large folder's are also kept as one, for speed."""
    files = dataset.files()
    if len(files) < findings.LARGE:
        return fingerprints(files, progress)
    progress.stage("Checking files")
    stamps = stamps_of(files)
    finding = findings.Finding("fingerprints", dataset.root, stamps, findings.joined(files))
    if found := finding.recall():
        return found[0].split(" ")
    digests = _looked_up(files, stamps, progress)
    if UNREADABLE not in digests:  # a drive may come back, with no change to any stamp
        finding.keep(" ".join(digests), {})
    return digests


def _looked_up(
    paths: Sequence[Path | str], stamps: np.ndarray | None, progress: Progress
) -> list[str]:
    progress.stage("Checking files", len(paths))
    digests = []
    for part in chunks(len(paths), BATCH):
        their_stamps = stamps_of(paths[part]) if stamps is None else stamps[part]
        digests += _of_batch(paths[part], their_stamps, progress)
    return digests


def _of_batch(paths: Sequence[Path | str], stamps: np.ndarray, progress: Progress) -> list[str]:
    table = CachedTable("digests")  # from a path to its stamp and its digest
    keys = list(map(os.fsencode, paths))
    entries, fresh, digests = dict(table.read(keys)), {}, []
    for key, stamp, settled in zip(keys, map(bytes, stamps), are_settled(stamps), strict=True):
        if entries.get(key, b"").startswith(stamp):
            digests.append(entries[key].removeprefix(stamp).decode())
        else:
            digests.append(digest := _digest(key))
            if settled and digest != UNREADABLE:
                fresh[key] = stamp + digest.encode()
        progress.advance()
    table.write(fresh)
    return digests


def _digest(path: bytes) -> str:
    try:
        with open(path, "rb", buffering=0) as file:  # noqa: PTH123
            digest = hashlib.sha256()
            while part := file.read(READ_BYTES):  # `file_digest` clears a buffer for each file
                digest.update(part)
            return digest.hexdigest()[:32]
    except OSError:
        return UNREADABLE
