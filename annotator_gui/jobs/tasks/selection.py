"""Genetic selection. Each generation's `Lineage` is a partial result."""

from dataclasses import asdict, dataclass, replace

from annotator_gui.features.extractor import Layout
from annotator_gui.jobs.context import WorkerContext
from annotator_gui.jobs.tasks.lab import Question
from annotator_gui.progress import Progress
from annotator_gui.taggers.catalog import features_for
from annotator_gui.taggers.settings import Value
from annotator_gui.taggers.two_level.selection import (
    PAPER_PLAN,
    Selection,
    SelectionPlan,
    kept_selection,
)


@dataclass(frozen=True)
class EvolutionSetup:
    """What there is to evolve, and what the project already keeps."""

    features: str
    layout: Layout
    plan: SelectionPlan
    kept: Selection | None

    @property
    def settings(self) -> dict[str, Value]:
        return asdict(self.plan)


def evolution_setup(
    context: WorkerContext, progress: Progress, question: Question
) -> EvolutionSetup:
    vectors = context.vectors(features_for(question.recipe), progress)
    plan = PAPER_PLAN if question.recipe.settings.get("preset") == "paper" else SelectionPlan()
    plan = replace(plan, **question.settings)  # type: ignore[arg-type]
    return EvolutionSetup(
        vectors.features, vectors.layout, plan, kept_selection(context.dataset, vectors)
    )


def try_descriptor(
    context: WorkerContext, progress: Progress, features: str, plan: SelectionPlan, index: int
) -> None:
    """Evolve one descriptor to be watched. Nothing is kept."""
    from annotator_gui.taggers.two_level.evolution import Evolution

    evolution = Evolution(context.dataset, context.vectors(features, progress), plan, progress)
    progress.stage("Evolving", plan.generations)
    for lineage in evolution.generations(index, progress):
        progress.partial(lineage)


def select(
    context: WorkerContext, progress: Progress, features: str, plan: SelectionPlan
) -> Selection:
    from annotator_gui.taggers.two_level.evolution import select_dimensions

    return select_dimensions(context.dataset, context.vectors(features, progress), plan, progress)


def forget_models(context: WorkerContext, progress: Progress) -> None:
    context.forget_models()
