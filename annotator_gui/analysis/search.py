"""The images in order of how well they match a description, or resemble some examples."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from annotator_gui.arrays import TINY, chunks, unit
from annotator_gui.dataset.dataset import Dataset
from annotator_gui.dataset.formats.names import ImageIndex
from annotator_gui.errors import UserError
from annotator_gui.features.encoders.catalog import encode_texts, text_block
from annotator_gui.features.extractor import Vectors, columns_of
from annotator_gui.features.sphere import Sphere
from annotator_gui.progress import SILENT, Progress

PHRASINGS = ("{}", "a photo of {}")
CENTRE_SAMPLE = 2000


@dataclass(frozen=True)
class Matches:
    """Every image that has a vector, best first."""

    rows: np.ndarray
    cosines: np.ndarray  # or, of a `CropSearch`, standard deviations

    def named(self, dataset: Dataset) -> list[tuple[str, float]]:
        """Without the images that the user has excluded."""
        pairs = zip(self.rows.tolist(), self.cosines.tolist(), strict=True)
        excluded = dataset.labels.excluded
        return [(dataset.names[row], cosine) for row, cosine in pairs if not excluded[row]]


def rows_named(dataset: Dataset, images: Sequence[str]) -> list[int]:
    index = ImageIndex(dataset.root, dataset.names)
    rows = index.match(images)
    for name, row in zip(images, rows, strict=True):
        if row < 0:
            raise UserError(f"In {dataset.root.name}, {index.why_not(name, row)}.")
    return rows


def by_text(vectors: Vectors, text: str, progress: Progress = SILENT) -> Matches:
    words = re.sub(r"[\s_/-]+", " ", text).strip()  # the tokenizer would run such words together
    if not any(map(str.isalnum, words)):
        raise UserError("Describe the picture in a few words, such as: red boat at dusk.")
    if not (block := text_block(vectors.layout)):
        raise UserError(f"The features {vectors.features} have no text model to search with.")
    encoder, columns = block
    phrases = encode_texts(encoder, [phrasing.format(words) for phrasing in PHRASINGS], progress)
    cosines = vectors.values[:, columns] @ unit(phrases.mean(axis=0, keepdims=True))[0]
    return ranked(vectors, cosines, cosines)


class Likeness:
    """The taggers' measure of likeness, ready for one question after another.

    A point on their sphere is, block by block, scale × vector − shift × centre. With those two
    numbers kept for each image, a question takes one product with the vectors as they are.
    """

    def __init__(self, vectors: Vectors) -> None:
        self.vectors, readable = vectors, np.flatnonzero(vectors.readable)
        sample = vectors.values[readable[:: 1 + len(readable) // CENTRE_SAMPLE]]
        self._sphere, self._blocks = Sphere(sample, vectors.layout), []
        for values, centre in zip(
            self._sphere.blocks(vectors.values), self._sphere.centres, strict=True
        ):
            lengths = np.sqrt(np.einsum("ij,ij->i", values, values)) + TINY
            squares = (lengths > 2 * TINY) - 2 * (values @ centre) / lengths + centre @ centre
            shift = 1 / np.sqrt(len(vectors.layout) * squares.clip(TINY))
            self._blocks.append((values, centre, shift / lengths, shift))

    def to(self, examples: Sequence[int] | np.ndarray) -> Matches:
        """Likeness to the mean of these rows. They lead the result."""
        vectors, rows = self.vectors, np.asarray(examples, int)
        rows = rows[vectors.readable[rows]]
        if not len(rows):
            raise UserError("That image has no features to compare. It may be unreadable.")
        totals = [self._sphere(vectors.values[rows[part]]).sum(0) for part in chunks(len(rows))]
        target = unit(np.sum(totals, axis=0, keepdims=True))[0]
        cosines = np.zeros(len(vectors.values), np.float32)
        for columns, block in zip(columns_of(vectors.layout), self._blocks, strict=True):
            values, centre, scale, shift = block
            cosines += scale * (values @ target[columns]) - shift * (centre @ target[columns])
        merit = cosines.copy()
        merit[rows] += 3
        return ranked(vectors, cosines, merit)


def by_example(vectors: Vectors, examples: Sequence[int] | np.ndarray) -> Matches:
    return Likeness(vectors).to(examples)


def ranked(vectors: Vectors, cosines: np.ndarray, merit: np.ndarray) -> Matches:
    order = np.argsort(-merit, kind="stable")
    order = order[vectors.readable[order]]
    return Matches(order, cosines[order])
