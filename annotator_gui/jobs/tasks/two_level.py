"""The two-level tagger's clusters, one image's route, and the lesson on them."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from annotator_gui.dataset.images import load_image
from annotator_gui.features.extractor import columns_of
from annotator_gui.jobs.context import WorkerContext
from annotator_gui.jobs.tasks.lab import Explained, Question, explain_image, own_model
from annotator_gui.progress import Progress
from annotator_gui.taggers.settings import Recipe, Value
from annotator_gui.taggers.two_level.explanation import (
    ClusterCountCurve,
    Convergence,
    DescriptorScore,
    Overview,
)

METHOD = "two-level"
T = TypeVar("T")


@dataclass(frozen=True)
class DescriptorView:
    name: str
    values: np.ndarray  # the image's own
    used: int  # how many of them genetic selection kept
    weight: float
    portrait: np.ndarray | None  # RGB (height, width, 3), where there is a way to draw it


@dataclass(frozen=True)
class Walkthrough:
    """All that the two-level lesson draws. The slower parts are None unless they were asked for."""

    explained: Explained
    settings: dict[str, Value]  # with "auto" spelt out
    descriptors: list[DescriptorView]
    search: int  # which of the explanation's searches the lesson follows
    convergence: Convergence | None
    curves: tuple[ClusterCountCurve, ClusterCountCurve] | None
    scores: list[DescriptorScore] | None


def overview(context: WorkerContext, progress: Progress, recipe: Recipe, refit: bool) -> Overview:
    from annotator_gui.taggers.two_level.overview import overview_of

    model = context.model(recipe, progress, refit, own_images=True)
    return overview_of(model, context.dataset.labels, progress)


def route(context: WorkerContext, progress: Progress, question: Question) -> Explained:
    assert question.image is not None
    model = own_model(context, progress, question)
    return explain_image(context, progress, model, question.image, settings=question.settings)


def gain(context: WorkerContext, progress: Progress, question: Question) -> int:
    """How many more true tags the top 5 has through the clusters than from searching everything."""
    everywhere = replace(question, settings=question.settings | {"search_share": 1.0})
    routed, searched = (route(context, progress, each) for each in (question, everywhere))
    return routed.hits(routed.explanation.top) - searched.hits(searched.explanation.top)


def walk_through(
    context: WorkerContext, progress: Progress, question: Question, search: int | None, wanted: str
) -> Walkthrough:
    """`wanted` names the one slow part, if any, that is on show."""
    from annotator_gui.features.classic.picture import SHORT_SIDE
    from annotator_gui.features.classic.portraits import portraits
    from annotator_gui.taggers.two_level import study
    from annotator_gui.taggers.two_level.tagger import TwoLevel

    explained = route(context, progress, question)
    fitted = own_model(context, progress, question).tagger
    assert isinstance(fitted, TwoLevel)
    tagger = fitted.varied(question.settings)
    search = (
        search if search is not None and search < len(tagger.channels_) else tagger.main_channel
    )
    channel = tagger.channels_[search]

    def curves() -> tuple[ClusterCountCurve, ClusterCountCurve]:
        as_fitted = channel.curves if tagger.voting == fitted.voting else None
        return as_fitted or study.curves(tagger, channel, progress)

    def part(name: str, measure: Callable[[], T]) -> T | None:
        """Measured once for as long as the clusters and the voting stay as they are."""
        if name != wanted:
            return None
        kept: Any = context.kept.get(f"{METHOD} {name}")
        if not kept or kept[0] is not channel or kept[1] != tagger.voting:
            kept = context.kept[f"{METHOD} {name}"] = channel, tagger.voting, measure()
        return kept[2]

    image = explained.image
    path = image if isinstance(image, Path) else context.dataset.path(image)
    drawn = portraits(load_image(path, SHORT_SIDE))
    vector = explained.explanation.vector.astype(np.float32)
    descriptors = zip(columns_of(tagger.layout_), tagger.descriptors_, tagger.weights_, strict=True)
    counts = dict(zip(("visual_clusters", "semantic_clusters"), channel.counts, strict=True))
    return Walkthrough(
        explained,
        explained.settings | counts | {"k": tagger.voting.k},
        [
            DescriptorView(one.name, vector[span], len(one.columns), weight, drawn.get(one.name))
            for span, one, weight in descriptors
        ],
        search,
        part("convergence", lambda: study.convergence(channel)),
        part("curves", curves),
        part("scores", lambda: study.descriptor_scores(tagger, progress)),
    )
