"""Gathers the findings and fills the template in `resources/report`."""

import base64
import io
from datetime import date
from functools import cache, partial
from pathlib import Path

import numpy as np
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from PIL import ImageOps

from annotator_gui.analysis import causes, confusions, figures, weak_spots
from annotator_gui.analysis.comparison import compare
from annotator_gui.analysis.embedding import Embedding
from annotator_gui.analysis.evaluation import GRADES, Scope, evaluate, labels_in
from annotator_gui.analysis.report import charts
from annotator_gui.analysis.suspects.finding import find_suspects
from annotator_gui.dataset.dataset import Dataset
from annotator_gui.dataset.images import UnreadableImage, load_image
from annotator_gui.dataset.outputs import save_result
from annotator_gui.dataset.project.differences import teachers_labels
from annotator_gui.features.grouping import copy_groups
from annotator_gui.locations import resource
from annotator_gui.predictions import Predictions
from annotator_gui.progress import SILENT, Progress

PICTURE_SIZE = (240, 180)
COSTLIEST_TAGS = 4


def write_report(
    target: Path,
    dataset: Dataset,
    predictions: Predictions,
    embedding: Embedding,
    scope: Scope,
    baseline: Predictions | None = None,
    progress: Progress = SILENT,
) -> None:
    """`baseline` adds a comparison with another model."""
    labels = labels_in(dataset, scope)
    evaluation = evaluate(
        labels,
        predictions,
        scope,
        copies=partial(copy_groups, dataset, progress),
        teacher=teachers_labels(dataset),
    )
    comparison = baseline and compare(labels, baseline, predictions, scope)
    appearance = embedding.appearance(labels.may_train() & labels.complete, progress)
    places = embedding.places(progress)
    suspects = find_suspects(dataset, evaluation.predictions, embedding.vectors, progress)
    progress.stage("Writing the report")
    confused = confusions.find_confusions(evaluation)
    per_tag = evaluation.scores.per_tag
    errors = per_tag.wrong + per_tag.missed
    environment = Environment(
        loader=FileSystemLoader(resource("report")),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["number"] = "{:,}".format
    environment.globals.update(
        dataset=dataset,
        evaluation=evaluation,
        tags=evaluation.tags,
        figures=figures,
        grades=GRADES,
        picture=cache(partial(_picture, dataset)),
    )
    page = environment.get_template("page.html").render(
        today=date.today().isoformat(),
        causes=causes.find_causes(evaluation, suspects, appearance),
        cause_rule=causes.RULE,
        errors=int(errors.sum()),
        confusions=confused,
        confused_rows=partial(confusions.confused_rows, evaluation),
        confusion_rule=confusions.RULE,
        heat_map=charts.heat_map(confused),
        spots=weak_spots.find_weak_spots(evaluation, appearance),
        spot_rule=weak_spots.RULE,
        frequency=charts.f1_by_frequency(evaluation),
        map=charts.error_map(evaluation, places),
        costliest=[c for c in np.argsort(-errors, kind="stable")[:COSTLIEST_TAGS] if errors[c]],
        tag_order=[c for c in np.argsort(-per_tag.support, kind="stable") if per_tag.support[c]],
        comparison=comparison,
    )
    save_result(target, [page.encode(errors="replace")], dataset)


def _picture(dataset: Dataset, row: int) -> str:
    """A data address, or nothing for an unreadable image. Re-encoding leaves out its metadata."""
    try:
        image = load_image(dataset.path(row), PICTURE_SIZE[0])
    except UnreadableImage:
        return ""
    encoded = io.BytesIO()
    ImageOps.fit(image, PICTURE_SIZE).save(encoded, "JPEG", quality=72, comment=b"")
    return "data:image/jpeg;base64," + base64.b64encode(encoded.getvalue()).decode()
