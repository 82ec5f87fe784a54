"""What the rest of the app asks of the encoders. Quick to import; the rest loads when used."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from annotator_gui.errors import UserError
from annotator_gui.features.encoders import weights
from annotator_gui.features.extractor import Extractor, TrainingImages
from annotator_gui.progress import SILENT, Progress

if TYPE_CHECKING:
    from annotator_gui.features.encoders.image_tower import ImageTower


def downloaded() -> list[str]:
    """The encoders that can run without the network, the more accurate first."""
    return [name for name, checkpoint in weights.CHECKPOINTS.items() if weights.find(checkpoint)]


def siglip(training: TrainingImages, progress: Progress) -> list[Extractor]:
    from annotator_gui.features.encoders.siglip import SiglipImages

    return _extractors(SiglipImages(fetch(weights.SIGLIP, progress)), progress)


def dinov2(training: TrainingImages, progress: Progress) -> list[Extractor]:
    from annotator_gui.features.encoders.dinov2 import Dinov2

    return _extractors(Dinov2(fetch(weights.DINOV2, progress)), progress)


def encode_texts(texts: Sequence[str], progress: Progress = SILENT) -> np.ndarray:
    """Unit vectors, (texts, width), to compare with the block named "siglip". Never downloads."""
    from annotator_gui.features.encoders.texts import text_vectors

    if not weights.find(weights.SIGLIP):
        raise UserError(
            "Matching words to pictures needs the SigLIP encoder, which is not downloaded."
        )
    return text_vectors(fetch(weights.SIGLIP), texts, progress)


def fetch(checkpoint: weights.Checkpoint, progress: Progress = SILENT) -> Path:
    """The checkpoint's folder, downloaded if need be. Call it only for what the user named."""
    if folder := weights.chosen_folder(checkpoint):
        return folder
    if (folder := weights.downloaded_folder(checkpoint)) is None:
        from annotator_gui.features.encoders.download import download

        folder = download(checkpoint, progress)
    weights.verify(checkpoint, folder)
    return folder


def _extractors(tower: "ImageTower", progress: Progress) -> list[Extractor]:
    from annotator_gui.features.encoders.image_tower import ImageEncoder

    return [ImageEncoder(tower, tower.best_precision(progress))]
