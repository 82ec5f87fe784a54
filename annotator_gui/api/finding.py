"""Finding images: by filter, by likeness, and those whose labels deserve a look."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from typing import cast

import numpy as np

from annotator_gui.analysis.duplicates import Duplicates
from annotator_gui.analysis.filtering import Facts
from annotator_gui.analysis.locating import Crop, CropSearch, Location, locations
from annotator_gui.analysis.suspects import Suspects
from annotator_gui.api.models import cluster, fit, predict
from annotator_gui.dataset.arguments import check_count
from annotator_gui.dataset.dataset import Dataset
from annotator_gui.dataset.field_catalog import FieldCatalog
from annotator_gui.dataset.query import parse
from annotator_gui.errors import UserError
from annotator_gui.features.catalog import feature_names, parts_of
from annotator_gui.features.encoders import weights
from annotator_gui.features.encoders.catalog import downloaded, require_text_model, text_encoder
from annotator_gui.features.grouping import grouped_vectors
from annotator_gui.features.store import compute_vectors
from annotator_gui.predictions import TOP, Predictions
from annotator_gui.progress import SILENT, Progress
from annotator_gui.taggers.catalog import alike_features, features_for
from annotator_gui.taggers.regions.heatmap import NEEDS_ENCODER, Sides
from annotator_gui.taggers.settings import Recipe, Value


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
    box: Sequence[float] | None = None,
    progress: Progress = SILENT,
) -> list[tuple[str, float]]:
    """Every image's name and its cosine to the mean of the named `images`: those, then the best.

    Given the left, top, right and bottom of a `box` in one image, from 0 to 1, it seeks that part
    anywhere in the others. The scores are then in standard deviations.
    """
    from annotator_gui.analysis.search import by_example, rows_named

    rows = rows_named(dataset, [images] if isinstance(images, str) else images)
    if box is not None and len(rows) != 1:
        raise UserError(f"A box is a part of one image, and {len(rows)} were given.")
    crop = None if box is None else Crop(rows[0], cast("Sides", tuple(box)))
    features = features_for(Recipe(features=features))
    progress.note(f"Using {features} features.")
    vectors = compute_vectors(dataset, features, progress)
    matches = CropSearch(vectors, crop).matches(progress) if crop else by_example(vectors, rows)
    return matches.named(dataset)


def locate(
    dataset: Dataset,
    top: int | None = TOP,
    where: str = "",
    features: str | None = None,
    settings: dict[str, Value] | None = None,
    *,
    progress: Progress = SILENT,
) -> list[Location]:
    """Where the `top` likeliest tags, or with None all, are in each image that matches a filter.

    It needs SigLIP. An image's places owe nothing to its own labels.
    """
    check_count("top", top)
    recipe = Recipe(features=features, settings=settings or {})
    return list(each_location(dataset, recipe, top, where, progress)[1])


def each_location(
    dataset: Dataset, recipe: Recipe, top: int | None, where: str, progress: Progress
) -> tuple[int, Iterator[Location]]:
    """How many images `locate` covers, and its results one by one."""
    features = features_for(recipe)
    if recipe.method != "ridge" or text_encoder(features) not in parts_of(features):
        download = "" if text_encoder() else " To get them: annotator encoders --download siglip2"
        raise UserError(NEEDS_ENCODER + download)
    if not dataset.labels.tags:
        raise UserError("There are no tags to locate. Their names alone are enough: see --tags.")
    parse(where)
    model = fit(dataset, recipe.method, features, recipe.settings, progress=progress)
    if model.why_no_heatmaps:
        raise UserError(model.why_no_heatmaps)
    predictions = model.predict(progress)
    matching = facts_about(dataset, predictions, features, progress=progress).matching(where)
    rows, top = np.flatnonzero(predictions.ready & matching), top or len(predictions.tags)
    return len(rows), locations(dataset, model, predictions, rows, top, progress)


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
