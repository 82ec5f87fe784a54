"""What every lesson of the Lab asks of a worker."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from annotator_gui.dataset.fingerprints import fingerprints
from annotator_gui.dataset.images import UnreadableImage, load_image
from annotator_gui.dataset.labels import IS_ANSWERED, IS_YES, UNKNOWN, YES
from annotator_gui.errors import UserError
from annotator_gui.features.catalog import is_vector_file, make_extractors
from annotator_gui.features.extractor import Vectors
from annotator_gui.features.store import training_images
from annotator_gui.jobs.context import WorkerContext
from annotator_gui.progress import Progress
from annotator_gui.taggers.settings import Recipe, Value

if TYPE_CHECKING:
    from annotator_gui.taggers.model import Model

CANDIDATES = 150  # images tried for an example
ENOUGH_TRIED = 40  # after this many, a difference of one tag will do
STRIKING = 2  # true tags won or lost, at which the search stops at once


@dataclass(frozen=True)
class Question:
    """Which image to explain, by which model, and with which settings changed."""

    recipe: Recipe
    image: int | Path | None  # a row of the dataset, or a dropped photo
    settings: dict[str, Value] = field(default_factory=dict)  # the sliders that have been moved


@dataclass(frozen=True)
class Explained:
    """A tagger's explanation of one image, with what a view needs to draw it."""

    image: int | Path
    tags: list[str]  # the vocabulary that the explanation's columns refer to
    answers: np.ndarray  # (tags,): the image's own labels, all unknown for a dropped photo
    settings: dict[str, Value]  # all of the method's, as used
    explanation: Any

    def hits(self, columns: np.ndarray) -> int:
        """How many of these tags are true of the image."""
        return int(np.count_nonzero(self.answers[columns] == YES))


def own_model(context: WorkerContext, progress: Progress, question: Question) -> "Model":
    """The model that the tree, the route and the Lab draw: of this dataset, never of a teacher."""
    return context.model(question.recipe, progress, own_images=True)


def explain_image(
    context: WorkerContext, progress: Progress, model: "Model", image: int | Path, **options: Any
) -> Explained:
    """The tagger's account of an image of the dataset, held out, or of any other photo."""
    if model.advice:
        raise UserError(model.advice)
    found = _describe(context, progress, model.vectors, image) if isinstance(image, Path) else image
    if isinstance(found, np.ndarray):
        answers = np.full(len(model.tags), UNKNOWN, np.int8)
        explanation = model.tagger.explain(found, None, **options)
    else:
        answers = context.dataset.labels.answers(np.array([found]))[0]
        explanation = model.explain(found, **options)
    settings = model.tagger.get_params() | options.get("settings", {})
    return Explained(image, model.tags, answers, settings, explanation)


def find_example(
    context: WorkerContext,
    progress: Progress,
    gain: Callable[[WorkerContext, Progress, Question], int],
    question: Question,
    helps: bool,
    seed: int,
) -> int:
    """A labelled image on which the method wins true tags or, if not `helps`, loses them."""
    readable = own_model(context, progress, question).vectors.readable
    labels = context.dataset.labels
    labelled = labels.has_any(IS_YES & IS_ANSWERED) & ~labels.excluded & readable
    rows = np.random.default_rng(seed).permutation(np.flatnonzero(labelled))[:CANDIDATES].tolist()
    progress.stage("Looking for an example", len(rows))
    best, most = None, 0
    for tried, row in enumerate(rows):
        if row != question.image:
            won = gain(context, progress, replace(question, image=row)) * (1 if helps else -1)
            if won > most:
                best, most = row, won
        if most >= (STRIKING if tried < ENOUGH_TRIED else 1):
            break
        progress.advance()
    if best is None:
        raise UserError(
            f"The method {'wins' if helps else 'loses'} no true tag on any of the {len(rows)} "
            "images tried. Try again, or change a setting."
        )
    return best


def _describe(
    context: WorkerContext, progress: Progress, vectors: Vectors, photo: Path
) -> int | np.ndarray:
    """A photo's vector or, if it is a copy of an image of the dataset, that image's row."""
    if is_vector_file(vectors.features):
        raise UserError("Your own vectors do not cover a new photo. Choose other features.")
    digest = fingerprints([photo])[0]
    key = f"photo {digest} {vectors.key}"
    if key not in context.kept:
        try:
            context.kept[key] = _extract(context, progress, vectors.features, photo, digest)
        except UnreadableImage as error:
            raise UserError(f"{photo.name} cannot be read: {error}") from error
    found = context.kept[key]
    assert isinstance(found, int | np.ndarray)
    return found


def _extract(
    context: WorkerContext, progress: Progress, features: str, photo: Path, digest: str
) -> int | np.ndarray:
    dataset = context.dataset
    paths = [dataset.path(row) for row in range(len(dataset))]
    digests = fingerprints(paths, progress)
    if digest and digest in digests:
        return digests.index(digest)
    training = training_images(dataset, digests)
    return np.concatenate(
        [
            extractor.extract([load_image(photo, extractor.decode_size)])[0].astype(extractor.dtype)
            for extractor in make_extractors(features, training, progress)
        ]
    )
