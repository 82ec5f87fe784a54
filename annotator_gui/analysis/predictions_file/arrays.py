"""Predictions as numpy arrays: `images`, `tags` and `scores` (images, tags)."""

from pathlib import Path

from annotator_gui.analysis.predictions_file.collector import Collector
from annotator_gui.analysis.predictions_file.fields import IMAGE, SCORE, TAG, named
from annotator_gui.dataset.formats.files import UnreadableFile
from annotator_gui.dataset.formats.npz import read_npz, texts_of


def read_arrays(path: Path, collector: Collector) -> None:
    arrays = read_npz(path)

    def find(title: str, words: tuple[str, ...], dimensions: int, kinds: str) -> str:
        for name in named(arrays, words):
            if arrays[name].ndim == dimensions and arrays[name].dtype.kind in kinds:
                return name
        has = ", ".join(f"{name} {array.shape}" for name, array in arrays.items()) or "none"
        raise UnreadableFile(f"it needs a {dimensions}-D array called {title}; its arrays: {has}")

    images = texts_of(arrays[find("images", IMAGE, 1, "USiu")])
    tags = texts_of(arrays[find("tags", TAG, 1, "USiu")])
    name = find("scores", SCORE + TAG[:5], 2, "fiub")
    if (shape := arrays[name].shape) != (len(images), len(tags)):
        raise UnreadableFile(f"{name} is {shape} for {len(images):,} images and {len(tags):,} tags")
    collector.scores_are_called(name)
    collector.add_matrix(images, tags, arrays[name])
