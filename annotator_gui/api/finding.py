"""Finding images: by filter, by likeness, and those whose labels deserve a look."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from annotator_gui.analysis.duplicates import Duplicates
from annotator_gui.analysis.filtering import Facts
from annotator_gui.analysis.suspects import Suspects
from annotator_gui.api.models import cluster, fit, predict
from annotator_gui.dataset.arguments import check_count
from annotator_gui.dataset.dataset import Dataset
from annotator_gui.dataset.field_catalog import FieldCatalog
from annotator_gui.errors import UserError
from annotator_gui.features.catalog import feature_names
from annotator_gui.features.encoders import weights
from annotator_gui.features.encoders.catalog import downloaded, require_text_model, text_encoder
from annotator_gui.features.grouping import grouped_vectors
from annotator_gui.features.store import compute_vectors
from annotator_gui.predictions import Predictions
from annotator_gui.progress import SILENT, Progress
from annotator_gui.taggers.catalog import alike_features, features_for
from annotator_gui.taggers.settings import Recipe


def facts_about(
    dataset: Dataset,
    predictions: Predictions | Callable[[], Predictions] | None = None,
    features: str | None = None,
    *,
    progress: Progress = SILENT,
) -> Facts:
    """What filters ask about. Each part is computed once, and only if a filter needs it."""

    @cache
    def scores() -> Predictions:
        given = predictions() if callable(predictions) else predictions
        return given or predict(dataset, features=features, progress=progress)

    alike = None if predictions and not features else alike_features(features)
    return Facts(
        dataset,
        lambda: scores().for_tags(dataset.labels.tags),
        cache(lambda: audit(dataset, scores(), alike, progress=progress)),
        cache(lambda: cluster(dataset, features, progress=progress).numbers),
        get_field=FieldCatalog(dataset, progress).get,
    )


def where(
    dataset: Dataset, query: str, predictions: Predictions | None = None, top: int | None = None
) -> np.ndarray:
    """The rows that match a filter. If it needs predictions and gets none, it uses `predict`'s."""
    check_count("top", top)
    return np.flatnonzero(replace(facts_about(dataset, predictions), top=top).matching(query))


def search(
    dataset: Dataset, text: str, features: str | None = None, *, progress: Progress = SILENT
) -> list[tuple[str, float]]:
    """Every image's name and its cosine to a description, best first.

    It needs SigLIP, which is downloaded only if `features` names it.
    """
    from annotator_gui.analysis.search import by_text

    encoder = text_encoder(features and "+".join(feature_names(features)))
    if features is not None and encoder not in feature_names(features):
        raise UserError(f"Only {' or '.join(weights.WITH_TEXT)} features can be searched by text.")
    if features is None or encoder in downloaded():
        require_text_model(encoder)
    return by_text(compute_vectors(dataset, encoder or "", progress), text, progress).named(dataset)


def more_like(
    dataset: Dataset,
    images: Sequence[str],
    features: str | None = None,
    *,
    progress: Progress = SILENT,
) -> list[tuple[str, float]]:
    """Every image's name and its cosine to the mean of the named `images`: those, then the best."""
    from annotator_gui.analysis.search import by_example, rows_named

    rows = rows_named(dataset, [images] if isinstance(images, str) else images)
    features = features_for(Recipe(features=features))
    progress.note(f"Using {features} features.")
    return by_example(compute_vectors(dataset, features, progress), rows).named(dataset)


def audit(
    dataset: Dataset,
    predictions: Predictions | None = None,
    features: str | None = None,
    *,
    progress: Progress = SILENT,
) -> Suspects:
    """The labels that are probably wrong or missing, by these predictions or by `ridge`'s.

    `features` say which images are alike. Given predictions alone, it goes by those.
    """
    from annotator_gui.analysis.suspects.finding import find_suspects

    if predictions is None:
        model = fit(dataset, features=features, progress=progress)
        return find_suspects(dataset, model.predict(progress), model.vectors, progress)
    vectors = grouped_vectors(dataset, features, progress) if features else None
    return find_suspects(dataset, predictions, vectors, progress)


def duplicates(dataset: Dataset, *, progress: Progress = SILENT) -> list[Duplicates]:
    """Groups of exact and near copies: first those that cross splits or differ in their tags."""
    from annotator_gui.analysis.duplicates import copies_in

    return copies_in(dataset, progress).to_review(dataset)
