"""Predictions as numpy arrays: `images`, `tags` and `scores` (images, tags)."""

from pathlib import Path

from annotator_gui.analysis.predictions_file.collector import Collector
from annotator_gui.analysis.predictions_file.score_columns import (
    ScoreColumn,
    best_of,
    score_merit,
)
from annotator_gui.dataset.formats.files import UnreadableFile
from annotator_gui.dataset.formats.npz import read_npz, texts_of
from annotator_gui.dataset.formats.tables.columns import SAMPLE
from annotator_gui.dataset.formats.tables.headings import (
    SCORE_WORDS,
    TAG_WORDS,
    Says,
    among,
    image_headings,
    is_made_of,
    says,
)


def read_arrays(path: Path, collector: Collector) -> None:
    arrays = read_npz(path)

    def fitting(title: str, names: list[str], dimensions: int, kinds: str) -> list[str]:
        found = [n for n in names if arrays[n].ndim == dimensions and arrays[n].dtype.kind in kinds]
        if not found:
            has = ", ".join(f"{name} {array.shape}" for name, array in arrays.items()) or "none"
            raise UnreadableFile(
                f"it needs a {dimensions}-D array called {title}; its arrays: {has}"
            )
        return found

    images = texts_of(arrays[fitting("images", image_headings(arrays), 1, "USiu")[0]])
    # `labels` comes last among these names, as it may hold each image's true class.
    tags = texts_of(arrays[fitting("tags", among(arrays, TAG_WORDS), 1, "USiu")[0]])
    models = [
        name
        for name in arrays
        if is_made_of(name, TAG_WORDS + SCORE_WORDS) and says(name) > Says.NOTHING
    ]
    rivals = [
        ScoreColumn(name, arrays[name].flat[:: arrays[name].size // SAMPLE + 1].tolist())
        for name in fitting("scores", models, 2, "fiub")
    ]
    name = best_of(rivals, score_merit, lambda column: column.heading).heading
    if (shape := arrays[name].shape) != (len(images), len(tags)):
        raise UnreadableFile(f"{name} is {shape} for {len(images):,} images and {len(tags):,} tags")
    collector.scores_are_called(name)
    collector.add_matrix(images, tags, arrays[name])
