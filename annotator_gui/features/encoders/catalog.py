"""What the rest of the app asks of the encoders. Quick to import; the rest loads when used."""

from collections.abc import Sequence
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING

import numpy as np

from annotator_gui.errors import UserError
from annotator_gui.features.encoders import weights
from annotator_gui.features.extractor import Extractor, TrainingImages
from annotator_gui.progress import SILENT, Progress

if TYPE_CHECKING:
    from annotator_gui.features.encoders.image_tower import ImageTower

_IMAGE_TOWERS = {"siglip": "siglip:SiglipImages", "dinov2": "dinov2:Dinov2"}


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


def dinov2(training: TrainingImages, progress: Progress) -> list[Extractor]:
    return _extractors(weights.DINOV2, progress)


def require_text_model() -> None:
    if not (folder := weights.find(weights.SIGLIP)):
        raise UserError(
            f"Matching words to pictures needs the SigLIP encoder ({weights.SIGLIP.megabytes} MB). "
            "To get it, run: annotator encoders --download siglip"
        )
    if not weights.reads_text(folder):
        raise UserError(
            f"The SigLIP weights in {folder} have no text model, so they cannot match words to "
            "pictures. To go back to the published ones, run: annotator encoders --download siglip"
        )


def encode_texts(texts: Sequence[str], progress: Progress = SILENT) -> np.ndarray:
    """Unit vectors, (texts, width), to compare with the block named "siglip". Never downloads."""
    from annotator_gui.features.encoders.texts import text_vectors

    require_text_model()
    return text_vectors(fetch(weights.SIGLIP), texts, progress)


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
