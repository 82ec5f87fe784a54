"""Labels on their way in or out: previews to choose from, exports, and colleagues' changes."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from annotator_gui.dataset.formats.reading import LabelSource
from annotator_gui.dataset.labels import IS_YES
from annotator_gui.dataset.vocabulary import Vocabulary
from annotator_gui.errors import Problem, UserError
from annotator_gui.jobs.context import WorkerContext
from annotator_gui.progress import Progress

if TYPE_CHECKING:
    from annotator_gui.dataset.formats.candidates import Candidate
    from annotator_gui.dataset.formats.changes import ImportPlan
    from annotator_gui.dataset.formats.export import ExportPlan

SAMPLES = 20
COMPARED = 2000  # images searched for a difference between the candidates


@dataclass(frozen=True)
class LabelPreview:
    source: LabelSource
    description: str
    images: int
    labelled: int
    tags: int
    samples: list[tuple[str, list[str] | None]]  # an image's name and tags, or None if unlabelled
    problems: int
    columns: tuple[str, ...]  # of a table, any of which the user may prefer
    tag_columns: tuple[str, ...]  # those that were asked for, or that are each a tag
    options: tuple[str, ...]  # the attributes of `source` that its format obeys
    encoding: str  # the code page, where the text is not Unicode
    doubts: list[str]
    assumed: list[str]


@dataclass(frozen=True)
class ExportRequest:
    format: str
    target: Path
    rows: np.ndarray | None
    predicted: np.ndarray | None
    inputs: set[Path]  # the window's, some of which a worker's dataset has not heard of


@dataclass(frozen=True)
class ExportForecast:
    """What an export would write and lose, in words for the dialog."""

    summary: str
    overwrites: str
    losses: list[str]
    files: int


def preview_labels(
    context: WorkerContext, progress: Progress, root: Path, source: LabelSource
) -> tuple[list[LabelPreview], list[Problem]]:
    from annotator_gui.dataset.formats.detection import find_candidates, options_of
    from annotator_gui.dataset.listing import list_files
    from annotator_gui.dataset.masks import without_masks

    listing = without_masks(list_files(root, progress))
    found, problems = find_candidates(listing, source, progress)
    rows = _telling_rows(found) if found else []
    previews = []
    for candidate in found:
        imported, labelled = candidate.imported, candidate.labelled
        samples = [
            (listing.images[row], imported.labels.ordered_tags_of(row) if labelled[row] else None)
            for row in rows
        ]
        previews.append(
            LabelPreview(
                source=candidate.source,
                description=imported.description,
                images=len(labelled),
                labelled=int(labelled.sum()),
                tags=len(imported.labels.tags),
                samples=samples,
                problems=len(imported.problems),
                columns=candidate.columns,
                tag_columns=candidate.source.tag_columns
                or tuple(filter(imported.labels.vocabulary.__contains__, candidate.columns)),
                options=options_of(candidate.source.format),
                encoding=imported.encoding,
                doubts=[doubt.cause for doubt in imported.doubts],
                assumed=imported.assumed,
            )
        )
    return previews, problems


def _telling_rows(found: list["Candidate"]) -> list[int]:
    """The same images for every candidate, those on which they differ first."""

    def versions(row: int) -> int:
        return len(
            {frozenset(tags) for each in found if (tags := each.imported.labels.tags_of(row))}
        )

    rows = np.flatnonzero(np.any([candidate.labelled for candidate in found], axis=0))
    # Neighbours are often of one class, so the images are taken from all over.
    rows = np.random.default_rng(0).permutation(rows)
    rows = rows[np.argsort(~_disputed(found)[rows], stable=True)][:COMPARED]
    return sorted(rows.tolist(), key=versions, reverse=True)[:SAMPLES]


def _disputed(found: list["Candidate"]) -> np.ndarray:
    """(images,) bool: whether the two likeliest candidates both label it, with other tags."""
    if len(found) < 2:
        return np.zeros(len(found[0].labelled), bool)
    first, second = (candidate.imported.labels for candidate in found[:2])
    tags = Vocabulary.of(list(dict.fromkeys(first.tags + second.tags)))
    differing = first.in_vocabulary(tags).differs_from(second.in_vocabulary(tags), IS_YES)
    return differing & found[0].labelled & found[1].labelled


def look_ahead(
    context: WorkerContext, progress: Progress, request: ExportRequest
) -> ExportForecast:
    plan = _plan(context, progress, request)
    return ExportForecast(plan.summary(), plan.overwrites(), plan.losses, len(plan.files))


def export(
    context: WorkerContext, progress: Progress, request: ExportRequest, told: ExportForecast
) -> None:
    from annotator_gui.dataset.formats.export import write_export

    plan = _plan(context, progress, request)
    if plan.overwrites() != told.overwrites:
        raise UserError("The files there have changed meanwhile, so nothing was written.")
    write_export(plan, progress)


def _plan(context: WorkerContext, progress: Progress, request: ExportRequest) -> "ExportPlan":
    from annotator_gui.dataset.formats.export import plan_export

    context.dataset.inputs |= request.inputs
    return plan_export(
        context.own_copy(),
        request.format,
        request.target,
        request.rows,
        request.predicted,
        progress,
    )


def read_changes(context: WorkerContext, progress: Progress, file: Path) -> "ImportPlan":
    from annotator_gui.dataset.opening import plan_import

    progress.stage("Comparing changes")
    return plan_import(context.dataset, file)
