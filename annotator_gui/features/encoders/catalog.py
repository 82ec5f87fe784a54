"""What the rest of the app asks of the encoders. Quick to import; the rest loads when used."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING

import numpy as np

from annotator_gui.errors import UserError
from annotator_gui.features.catalog import parts_of
from annotator_gui.features.encoders import weights
from annotator_gui.features.extractor import Extractor, Layout, TrainingImages, columns_of
from annotator_gui.progress import SILENT, Progress

if TYPE_CHECKING:
    from annotator_gui.features.encoders.image_tower import ImageTower

ENCODING = "Encoding with"  # how the title of that stage begins
_IMAGE_TOWERS = {
    "siglip": "siglip:SiglipImages",
    "siglip2": "siglip:Siglip2Images",
    "dinov2": "dinov2:Dinov2",
}


def downloaded() -> list[str]:
    """The encoders that can run without the network, the more accurate first."""
    return [name for name, checkpoint in weights.CHECKPOINTS.items() if weights.find(checkpoint)]


def unprepared(features: str) -> bool:
    """Whether this is an encoder that has yet to be downloaded, or checked on this processor."""
    if features not in weights.CHECKPOINTS:
        return False
    folder = weights.find(weights.CHECKPOINTS[features])
    return folder is None or _tower(features, folder).known_precision() is None


def siglip(training: TrainingImages, progress: Progress) -> list[Extractor]:
    return _extractors(weights.SIGLIP, progress)


def siglip2(training: TrainingImages, progress: Progress) -> list[Extractor]:
    return _extractors(weights.SIGLIP2, progress)


def dinov2(training: TrainingImages, progress: Progress) -> list[Extractor]:
    return _extractors(weights.DINOV2, progress)


def text_encoder(features: str | None = None) -> str | None:
    """The encoder to match words with: one among `features`, or else the best that is here."""
    named = [name for name in weights.WITH_TEXT if name in parts_of(features or "")]
    return next((name for name in [*named, *downloaded()] if name in weights.WITH_TEXT), None)


def text_block(layout: Layout) -> tuple[str, slice] | None:
    """The encoder and the columns that can be compared with texts, if the features have any."""
    columns = {block.name: at for block, at in zip(layout, columns_of(layout), strict=True)}
    return next(((name, columns[name]) for name in weights.WITH_TEXT if name in columns), None)


def require_text_model(encoder: str | None) -> None:
    checkpoint = weights.CHECKPOINTS[encoder or weights.WITH_TEXT[0]]
    command = f"annotator encoders --download {checkpoint.name}"
    if not (folder := weights.find(checkpoint)):
        raise UserError(
            f"Matching words to pictures needs the {checkpoint.title} encoder "
            f"({checkpoint.megabytes:,} MB). To get it, run: {command}"
        )
    if not weights.reads_text(folder):
        raise UserError(
            f"The {checkpoint.title} weights in {folder} have no text model, so they cannot match "
            f"words to pictures. To go back to the published ones, run: {command}"
        )


def encode_texts(encoder: str, texts: Sequence[str], progress: Progress = SILENT) -> np.ndarray:
    """Unit vectors, (texts, width), to compare with the encoder's `text_block`. No download."""
    from annotator_gui.features.encoders.texts import text_vectors

    require_text_model(encoder)
    return text_vectors(encoder, fetch(weights.CHECKPOINTS[encoder]), texts, progress)


def get_ready_for_texts(features: str) -> None:
    """Start loading the tokenizer on a thread. SigLIP 2's takes a second, without the GIL."""
    from annotator_gui.features.encoders.texts import load_tokenizer

    encoder = text_encoder(features)
    if encoder and (folder := weights.find(weights.CHECKPOINTS[encoder])):
        beside = ThreadPoolExecutor(1)
        beside.submit(load_tokenizer, encoder, folder)  # any failure recurs when a text is read
        beside.shutdown(wait=False)


def fetch(checkpoint: weights.Checkpoint, progress: Progress = SILENT) -> Path:
    """The checkpoint's folder, downloaded if need be. Call it only for what the user named."""
    return weights.chosen_folder(checkpoint) or fetch_published(checkpoint, progress)


def fetch_published(checkpoint: weights.Checkpoint, progress: Progress = SILENT) -> Path:
    if (folder := weights.downloaded_folder(checkpoint)) is None:
        from annotator_gui.features.encoders.download import download

        folder = download(checkpoint, progress)
    weights.verify(checkpoint, folder)
    return folder


def _tower(name: str, folder: Path) -> "ImageTower":
    return resolve_name(f"annotator_gui.features.encoders.{_IMAGE_TOWERS[name]}")(folder)


def _extractors(checkpoint: weights.Checkpoint, progress: Progress) -> list[Extractor]:
    from annotator_gui.features.encoders.image_tower import ImageEncoder

    tower = _tower(checkpoint.name, fetch(checkpoint, progress))
    return [ImageEncoder(tower, tower.best_precision(progress))]
