"""What the subcommands share: progress and problems on stderr, and the way to a dataset."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from annotator_gui.cache import trim_cache
from annotator_gui.errors import Problem, UserError
from annotator_gui.options import PATH, Inputs
from annotator_gui.progress import Progress

if TYPE_CHECKING:
    from annotator_gui.dataset.dataset import Dataset
    from annotator_gui.predictions import Predictions

PROBLEMS_SHOWN = 10
BAR_DELAY = 0.5  # seconds: quick stages print nothing

path_argument = click.argument("path", type=PATH)


class Bars(Progress):
    def __init__(self) -> None:
        self._bar: Any = None
        self._said: set[str] = set()

    def stage(self, title: str, total: int = 0) -> None:
        from tqdm import tqdm

        self.close()
        on_terminal = sys.stderr.isatty()
        self._bar = tqdm(
            desc=title,
            total=total or None,
            unit="",
            leave=False,
            delay=BAR_DELAY if on_terminal else 5,
            mininterval=0.1 if on_terminal else 5,
            bar_format=None if total else "{desc}… {elapsed}",
        )

    def advance(self, steps: int = 1) -> None:
        if self._bar is not None:
            self._bar.update(steps)

    def note(self, message: str) -> None:
        if message in self._said:
            return
        self._said.add(message)
        if self._bar is not None and self._bar.last_print_t > self._bar.start_t:  # it is showing
            self._bar.clear()
        click.echo(message, err=True)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()
        self._bar = None


@contextmanager
def progress_bars() -> Iterator[Progress]:
    bars = Bars()
    try:
        yield bars
    finally:
        bars.close()


@contextmanager
def opened(inputs: Inputs, warn: bool = True) -> Iterator[tuple["Dataset", Progress]]:
    """The dataset and a progress bar. Afterwards, warns of whatever had to be skipped."""
    from annotator_gui.dataset.opening import open_dataset

    with progress_bars() as progress:
        dataset = open_dataset(inputs.path, **inputs.opening(), progress=progress)
        try:
            yield dataset, progress
            trim_cache()
        finally:
            for problem in dataset.problems[: PROBLEMS_SHOWN * warn]:
                progress.note(f"Warning: {problem}")
            if warn and (more := len(dataset.problems) - PROBLEMS_SHOWN) > 0:
                progress.note(f"Warning: {more:,} more problems; `annotator info` lists them.")


def predictions_for(inputs: Inputs, dataset: "Dataset", progress: Progress) -> "Predictions":
    """The predictions that the model options ask for."""
    from annotator_gui import api

    if inputs.predictions:
        return own_predictions(inputs.predictions, dataset, progress)[0]
    recipe = inputs.recipe()
    predictions = api.predict(
        dataset, recipe.method, recipe.features, recipe.settings, progress=progress
    )
    if not predictions.ready.any():
        raise UserError(predictions.advice or "No image could be scored.")
    return predictions


def own_predictions(
    file: Path, dataset: "Dataset", progress: Progress
) -> tuple["Predictions", list[Problem]]:
    """A user's predictions file, with a warning of what did not match."""
    from annotator_gui.api import read_predictions

    predictions, problems = read_predictions(file, dataset)
    progress.note(f"Using {predictions.source} for {predictions.ready.sum():,} images.")
    for problem in problems[:PROBLEMS_SHOWN]:
        progress.note(f"Warning: {problem}")
    if (more := len(problems) - PROBLEMS_SHOWN) > 0:
        progress.note(f"Warning: {more:,} more; `annotator evaluate --json` lists them.")
    return predictions, problems
