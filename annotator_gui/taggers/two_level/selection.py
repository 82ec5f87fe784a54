"""A genetic selection as plain data, and how the project keeps it."""

import io
import json
from dataclasses import asdict, dataclass, field
from typing import Self

import numpy as np

from annotator_gui.dataset.dataset import Dataset
from annotator_gui.dataset.labels import Split
from annotator_gui.dataset.project import keep, kept
from annotator_gui.errors import UserError
from annotator_gui.features.extractor import Vectors
from annotator_gui.progress import SILENT, Progress
from annotator_gui.taggers.settings import Setting

FINISHED, UNFINISHED = "selection", "unfinished selection"
PLAN_SETTINGS = (
    Setting("population", "Population", "Chromosomes in a generation.", int, 2, 500),
    Setting("generations", "Generations", "Generations for each descriptor.", int, 1, 5000),
    Setting("keep", "Most to keep", "The largest share of all dimensions to keep.", float, 0.01, 1),
    Setting("seed", "Seed", "The same seed gives the same selection.", int, 0, 10**9),
)


@dataclass(frozen=True)
class SelectionPlan:
    population: int = 20
    generations: int = 25
    keep: float = 0.21  # at most this share of all dimensions
    informed: bool = True  # start from the dimensions that vary with the tags
    seed: int = 0

    def __post_init__(self) -> None:
        for setting in PLAN_SETTINGS:
            name, low, high = setting.name, setting.low, setting.high
            if not low <= (value := getattr(self, name)) <= high:
                raise UserError(f"{name} cannot be {value}. It goes from {low} to {high}.")


PAPER_PLAN = SelectionPlan(keep=1.0, informed=False)


@dataclass(frozen=True)
class Lineage:
    """One descriptor's evolution so far."""

    descriptor: str
    baseline: float  # the fitness of all its dimensions
    population: np.ndarray  # (chromosomes, dimensions) bool, the fittest first
    fitness: np.ndarray  # (chromosomes,)
    history: np.ndarray  # (generations, 3): best fitness, mean fitness, the best one's dimensions


@dataclass
class Selection:
    plan: SelectionPlan
    features_key: str
    examples_digest: str  # a digest of the images and tags that it learns from
    images: list[str]  # their names
    lineages: list[Lineage] = field(default_factory=list)

    @property
    def identity(self) -> tuple[SelectionPlan, str, str]:
        """What must be the same for a run to carry on from this."""
        return self.plan, self.features_key, self.examples_digest

    @property
    def mask(self) -> np.ndarray:
        """Which columns are kept."""
        return np.concatenate([lineage.population[0] for lineage in self.lineages])

    @property
    def summary(self) -> str:
        mask = self.mask
        return f"{mask.sum():,} of {len(mask):,} dimensions kept ({1 - mask.mean():.0%} fewer)"

    def save(self, dataset: Dataset, features: str, slot: str) -> None:
        facts = {
            name: getattr(self, name) for name in ("features_key", "examples_digest", "images")
        }
        facts["plan"] = asdict(self.plan)
        arrays = {
            f"{index} {name}": value
            for index, lineage in enumerate(self.lineages)
            for name, value in vars(lineage).items()
        }
        file = io.BytesIO()
        np.savez_compressed(file, facts=json.dumps(facts).encode(), **arrays)
        keep(dataset, f"{slot}: {features}", file.getvalue())

    @classmethod
    def load(cls, dataset: Dataset, features: str, slot: str) -> Self | None:
        if not (data := kept(dataset, f"{slot}: {features}")):
            return None
        arrays = np.load(io.BytesIO(data))
        facts = json.loads(arrays["facts"].item())
        selection = cls(SelectionPlan(**facts.pop("plan")), **facts)
        while f"{(index := len(selection.lineages))} descriptor" in arrays:
            name, baseline, *rest = (arrays[f"{index} {part}"] for part in Lineage.__match_args__)
            selection.lineages.append(Lineage(str(name), float(baseline), *rest))
        return selection


def kept_selection(
    dataset: Dataset, vectors: Vectors, progress: Progress = SILENT
) -> Selection | None:
    """The project's finished selection for these vectors, if it may still be used."""
    selection = Selection.load(dataset, vectors.features, FINISHED)
    if selection is None:
        return None
    held_back = {dataset.names[row] for row in np.flatnonzero(dataset.labels.splits > Split.TRAIN)}
    if selection.features_key != vectors.key:
        cause = "the features have changed since"
    elif not held_back.isdisjoint(selection.images):
        cause = "it learnt from images that are now test or validation images"
    else:
        return selection
    progress.note(f"The genetic selection is not used, because {cause}. Run it again.")
    return None
