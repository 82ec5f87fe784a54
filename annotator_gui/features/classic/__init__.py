"""Descriptors of colour, texture and shape, which need no download."""

from annotator_gui.features.extractor import Extractor, TrainingImages
from annotator_gui.progress import Progress


def builtin(training: TrainingImages, progress: Progress) -> list[Extractor]:
    from annotator_gui.features.classic.compact import CompactFeatures

    return [CompactFeatures()]


def descriptors(training: TrainingImages, progress: Progress) -> list[Extractor]:
    from annotator_gui.features.classic.codebooks import codebooks_for
    from annotator_gui.features.classic.fifteen import GistAndColours, VisualWords

    return [VisualWords(codebooks_for(training, progress)), GistAndColours()]
