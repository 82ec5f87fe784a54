"""Gathers the findings and fills the template in `resources/report`."""

import base64
import io
from dataclasses import dataclass
from datetime import date
from functools import cache, partial
from pathlib import Path

import numpy as np
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from PIL import ImageOps

from annotator_gui.analysis import causes, confusions, figures, weak_spots
from annotator_gui.analysis.appearance import Appearance
from annotator_gui.analysis.causes import Pairs
from annotator_gui.analysis.comparison import Comparison
from annotator_gui.analysis.evaluation import GRADES, Evaluation
from annotator_gui.analysis.report import charts
from annotator_gui.analysis.verdicts import Verdict
from annotator_gui.dataset.dataset import Dataset
from annotator_gui.dataset.images import UnreadableImage, load_image
from annotator_gui.errors import UserError
from annotator_gui.locations import replacing, resource
from annotator_gui.progress import SILENT, Progress

PICTURE_SIZE = (240, 180)
COSTLIEST_TAGS = 4


@dataclass(frozen=True)
class Findings:
    """The report says so where a section lacks one of these."""

    evaluation: Evaluation
    suspects: Pairs | None = None
    appearance: Appearance | None = None
    places: np.ndarray | None = None  # (rows of the dataset, 2)
    comparison: Comparison | None = None
    labels_name: str = "current"  # which labels were scored against, such as "imported"


def write_report(
    dataset: Dataset, findings: Findings, target: Path, progress: Progress = SILENT
) -> None:
    progress.stage("Writing the report")
    evaluation, appearance, places = findings.evaluation, findings.appearance, findings.places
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
        chips=_chips,
    )
    page = environment.get_template("page.html").render(
        today=date.today().isoformat(),
        causes=causes.find_causes(evaluation, findings.suspects, appearance),
        cause_rule=causes.RULE,
        errors=int(errors.sum()),
        confusions=confused,
        confused_rows=partial(confusions.confused_rows, evaluation),
        confusion_rule=confusions.RULE,
        heat_map=charts.heat_map(confused),
        spots=None if appearance is None else weak_spots.find_weak_spots(evaluation, appearance),
        spot_rule=weak_spots.RULE,
        frequency=charts.f1_by_frequency(evaluation),
        map=None if places is None else charts.error_map(evaluation, places),
        costliest=[c for c in np.argsort(-errors, kind="stable")[:COSTLIEST_TAGS] if errors[c]],
        tag_order=[c for c in np.argsort(-per_tag.support, kind="stable") if per_tag.support[c]],
        comparison=findings.comparison,
        labels_name=findings.labels_name,
    )
    try:
        with replacing(target) as draft:
            draft.write_text(page, encoding="utf-8", errors="replace")
    except OSError as error:
        raise UserError(f"Cannot write {target}: {error.strerror}.") from error


def _picture(dataset: Dataset, row: int) -> str:
    """A data address, or nothing for an unreadable image. Re-encoding leaves out its metadata."""
    try:
        image = load_image(dataset.path(row), PICTURE_SIZE[0])
    except UnreadableImage:
        return ""
    encoded = io.BytesIO()
    ImageOps.fit(image, PICTURE_SIZE).save(encoded, "JPEG", quality=72, comment=b"")
    return "data:image/jpeg;base64," + base64.b64encode(encoded.getvalue()).decode()


def _chips(evaluation: Evaluation, row: int) -> list[tuple[str, str]]:
    """(tag, verdict) for one scored image."""
    position = np.searchsorted(evaluation.rows, row)
    return [
        (evaluation.tags[column], verdict.value)
        for verdict in (Verdict.CORRECT, Verdict.MISSED, Verdict.WRONG)
        for column in np.flatnonzero(getattr(evaluation.outcomes, verdict.value)[position])
    ]
