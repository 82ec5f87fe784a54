"""Telling the user what a save leaves in the project alone."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np

from annotator_gui.dataset.dataset import Dataset, Holds
from annotator_gui.dataset.formats.savers.corrections import Corrections
from annotator_gui.dataset.formats.wording import counted, some_of
from annotator_gui.dataset.labels import IS_ANSWERED, IS_UNCONFIRMED, IS_YES
from annotator_gui.dataset.project import conflicts
from annotator_gui.dataset.project.differences import unheld


def left_out(corrections: Corrections) -> tuple[int, list[str]]:
    """How many images the saver could not finish, and its sentences."""
    names, rows, said = corrections.dataset.names, set(), []
    for cause, some in corrections.skipped.items():
        rows.update(some)
        shown = some_of([names[row] for row in dict.fromkeys(some)])
        said.append(f"{counted(len(set(some)), 'image')} ({shown}) cannot be saved: {cause}.")
    for cause, pairs in corrections.withheld.items():
        rows.update(row for row, _ in pairs)
        tags = some_of([f"“{tag}”" for tag in dict.fromkeys(tag for _, tag in pairs)])
        said.append(f"{tags} cannot be saved: {cause}.")
    return len(rows), [*said, *dict.fromkeys(corrections.remarks)]


def in_use_elsewhere(files: Iterable[Path]) -> list[str]:
    """Excel and LibreOffice each leave a file beside the one that they have open."""
    return [
        f"{file.name} is open in a spreadsheet. Load it again there, or saving it will undo this."
        for file in files
        if any(file.with_name(n).exists() for n in (f"~${file.name}", f".~lock.{file.name}#"))
    ]


def not_held(dataset: Dataset, written: np.ndarray) -> tuple[int, list[str]]:
    """How many images have an edit that the files have no place for, and sentences."""
    labels, holds, said = dataset.labels, dataset.imported.holds, []

    def say(count: int | np.integer, noun: str, fate: str) -> None:
        if count:
            said.append(f"{counted(int(count), noun)} {fate}.")

    splits, exclusions = unheld(dataset)
    say(splits.sum(), "change of split", "will stay in the project: the files have no place for it")
    say(exclusions.sum(), "excluded image", "will stay in the files, which cannot mark it so")
    if Holds.UNCONFIRMED not in holds:
        unseen = labels.count_per_image(IS_UNCONFIRMED, dataset.journal.touched).sum()
        say(unseen, "unconfirmed tag", "will be left out until you confirm it")
    if Holds.NOES not in holds:
        is_partial = labels.count_per_image(IS_ANSWERED, written) < len(labels.tags)
        partly = (is_partial & labels.has_any(IS_YES, written)).sum()
        fate = "with unanswered tags will look fully labelled to other programs, but not here"
        say(partly, "image", fate)
    say(len(conflicts(dataset)), "conflict", "will stay as the files have it until you choose")
    return int((splits | exclusions).sum()), said
