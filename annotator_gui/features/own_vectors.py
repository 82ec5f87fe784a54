"""The user's own vectors: an `.npz` file with the arrays `images` and `vectors`."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from annotator_gui.dataset.formats.files import UnreadableFile
from annotator_gui.dataset.formats.names import ImageIndex
from annotator_gui.dataset.formats.npz import read_npz, texts_of
from annotator_gui.errors import Problem, UserError

LARGEST = 1e15  # beyond it, a sum of squares could overflow float32


def load_vectors(file: Path, names: Sequence[str]) -> tuple[np.ndarray, np.ndarray, list[Problem]]:
    """Vectors (images, columns) in the order of `names`, which have one, and what was skipped."""
    try:
        listed, vectors = _arrays(file)
    except UnreadableFile as error:
        raise UserError(f"{file}: {error}.") from error
    index = ImageIndex(Path(), names)
    rows = index.match(listed)
    if max(rows) < 0:
        raise UserError(
            f"{file}: no name in `images` matches an image. It begins with '{listed[0]}', "
            f"and the dataset with '{names[0]}'."
        )

    usable = (vectors.max(axis=1) < LARGEST) & (vectors.min(axis=1) > -LARGEST)  # NaN fails both
    problems = []
    entries = np.full(len(names), -1)
    causes: dict[int, str] = {}
    for entry, (name, row) in enumerate(zip(listed, rows, strict=True)):
        if row < 0:
            problems.append(Problem(f"{file.name}, entry {entry + 1}", index.why_not(name, row)))
        elif not usable[entry]:
            causes[row] = f"its vector in {file.name} holds NaN, infinity or a huge number"
        elif entries[row] >= 0 and not np.array_equal(vectors[entries[row]], vectors[entry]):
            causes[row] = f"{file.name} gives it two different vectors"
        else:
            entries[row] = entry
    entries[list(causes)] = -1
    found = entries >= 0
    if not found.any():
        row, cause = next(iter(causes.items()))
        raise UserError(f"No image has a usable vector. For {names[row]}, {cause}.")
    for row in np.flatnonzero(~found).tolist():
        problems.append(Problem(names[row], causes.get(row, f"{file.name} has no vector for it")))
    in_order = np.array_equal(entries, np.arange(len(vectors)))
    values = vectors if in_order else vectors[entries]  # a copy may be gigabytes
    values[~found] = 0
    return values, found, problems


def _arrays(file: Path) -> tuple[list[str], np.ndarray]:
    arrays = read_npz(file)
    if not {"images", "vectors"} <= arrays.keys():
        has = ", ".join(list(arrays)[:6]) or "none"
        raise UnreadableFile(f"it needs the arrays `images` and `vectors`, but has {has}")
    images, vectors = arrays["images"], arrays["vectors"]
    if images.ndim != 1 or not len(images):
        raise UnreadableFile(f"`images` must be a list of names, but has the shape {images.shape}")
    if vectors.dtype.kind not in "biuf":
        raise UnreadableFile(f"`vectors` must hold real numbers, not {vectors.dtype.name}")
    if vectors.ndim != 2 or len(vectors) != len(images) or not vectors.size:
        raise UnreadableFile(
            f"`vectors` must have one row for each of the {len(images):,} names in `images`, "
            f"but has the shape {vectors.shape}"
        )
    with np.errstate(over="ignore"):
        return texts_of(images), vectors.astype(np.float32, copy=False)
