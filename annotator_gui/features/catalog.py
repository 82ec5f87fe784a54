"""The kinds of features by name. Each is imported only when used, since some are slow to load."""

from dataclasses import dataclass
from pkgutil import resolve_name

from annotator_gui.errors import UserError
from annotator_gui.features.extractor import Extractor, TrainingImages
from annotator_gui.progress import Progress


@dataclass(frozen=True)
class FeatureKind:
    title: str
    factory: str  # a function (TrainingImages, Progress) -> list[Extractor]


FEATURES = {
    "builtin": FeatureKind("Built-in colour and texture", "classic:builtin"),
    "descriptors": FeatureKind("The 15 classic descriptors", "classic:descriptors"),
    "regions": FeatureKind("A grid of regions", "regions:extractors"),
    "miniatures": FeatureKind("Raw pixels", "miniatures:extractors"),
    "siglip2": FeatureKind("SigLIP 2 encoder", "encoders.catalog:siglip2"),
    "siglip": FeatureKind("SigLIP encoder", "encoders.catalog:siglip"),
    "dinov2": FeatureKind("DINOv2 encoder", "encoders.catalog:dinov2"),
}


def is_vector_file(features: str) -> bool:
    return features.lower().endswith(".npz")


def parts_of(features: str) -> list[str]:
    """The parts of a choice such as "siglip+dinov2". A file of vectors is one part."""
    if is_vector_file(features):
        return [features]
    return list(dict.fromkeys(name.strip().lower() for name in features.split("+")))


def feature_names(features: str) -> list[str]:
    """As `parts_of`, but each must be one of the `FEATURES`."""
    for name in (names := parts_of(features)):
        if name not in FEATURES:
            raise UserError(
                f"Unknown features '{name}'. Choose from {', '.join(FEATURES)}, "
                "several joined by +, or a .npz file."
            )
    return names


def make_extractors(features: str, training: TrainingImages, progress: Progress) -> list[Extractor]:
    factories = [FEATURES[name].factory for name in feature_names(features)]
    return [
        extractor
        for factory in factories
        for extractor in resolve_name(f"annotator_gui.features.{factory}")(training, progress)
    ]
