"""Opening a dataset, which for a large folder takes too long for the window to wait on."""

from pathlib import Path
from typing import Any

from annotator_gui.dataset.dataset import Dataset
from annotator_gui.errors import Problem
from annotator_gui.jobs.context import WorkerContext
from annotator_gui.locations import data_folder
from annotator_gui.progress import Progress


def open_folder(
    context: WorkerContext, progress: Progress, path: Path, options: dict[str, Any]
) -> Dataset:
    from annotator_gui.dataset.opening import open_dataset

    return open_dataset(path, **options, progress=progress)


def open_demo(context: WorkerContext, progress: Progress, options: dict[str, Any]) -> Dataset:
    """The demo lives with the user's data, not in the cache, because its edits are kept in it."""
    from annotator_gui.demo import draw_demo

    folder = draw_demo(data_folder() / "demo", progress=progress)
    return open_folder(context, progress, folder, options)


def unpack_pictures(
    context: WorkerContext, progress: Progress, source: Path, target: Path
) -> list[Problem]:
    from annotator_gui.dataset.formats.unpacking import unpack

    return unpack(source, target, progress=progress).problems
