"""Vectors of texts, each computed once and kept."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from pathlib import Path

import numpy as np

from annotator_gui.arrays import unit
from annotator_gui.cache import CachedTable
from annotator_gui.dataset.fingerprints import fingerprints
from annotator_gui.features.batches import CORES
from annotator_gui.features.encoders.siglip import Siglip2Texts, SiglipTexts
from annotator_gui.features.encoders.weights import SIGLIP2, WEIGHTS
from annotator_gui.progress import Progress

LONGEST = 1000  # characters; far more than the model reads
_FEW = 8  # so many take no time worth a progress bar


@lru_cache(maxsize=1)
def _tower(encoder: str, folder: Path, digest: str) -> SiglipTexts:
    """Kept loaded while its weights stay the same, so that a new tag costs only its own run."""
    return (Siglip2Texts if encoder == SIGLIP2.name else SiglipTexts)(folder)


def load_tokenizer(encoder: str, folder: Path) -> None:
    _tower(encoder, folder, fingerprints([folder / WEIGHTS])[0]).feed("")


def text_vectors(
    encoder: str, folder: Path, texts: Sequence[str], progress: Progress
) -> np.ndarray:
    """Unit vectors, (texts, width), from an encoder's weights in `folder`."""
    tower = _tower(encoder, folder, fingerprints([folder / WEIGHTS])[0])
    precision = tower.best_precision(progress)
    # Tags can come from file names that are not valid Unicode.
    texts = [text[:LONGEST].encode(errors="replace").decode() for text in texts]

    def encode(text: str) -> np.ndarray:
        return unit(tower.run(tower.feed(text), precision).ravel())

    table = CachedTable(tower.key(precision))
    known = {
        text.decode(): np.frombuffer(vector, np.float32)
        for text, vector in table.read(map(str.encode, texts))
    }
    missing = [text for text in dict.fromkeys(texts) if text not in known]
    if many := len(missing) > _FEW:
        progress.stage("Reading the tag names", len(missing))
    pool = ThreadPoolExecutor(CORES)
    try:
        for text, vector in zip(missing, pool.map(encode, missing), strict=True):
            known[text] = vector
            table.write({text.encode(): vector.tobytes()})
            progress.advance(int(many))
    finally:
        pool.shutdown(cancel_futures=True)
    return np.array([known[text] for text in texts], np.float32).reshape(-1, tower.width)
