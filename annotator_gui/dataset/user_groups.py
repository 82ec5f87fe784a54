"""The field whose equal values, such as a patient's or a video's, keep images together."""

import json
from dataclasses import replace

import numpy as np

from annotator_gui.dataset.dataset import Dataset
from annotator_gui.dataset.field_catalog import FieldCatalog, field_named
from annotator_gui.dataset.fields import NO_VALUE, Field, FieldType
from annotator_gui.dataset.formats.wording import counted
from annotator_gui.errors import Problem, UserError
from annotator_gui.locations import choice_file, replacing
from annotator_gui.progress import SILENT, Progress

NO_GROUP = "none"


def use_group(dataset: Dataset, name: str | None, progress: Progress) -> None:
    """Set `Dataset.group` to a field, to `NO_GROUP`, or with None to the window's last choice."""
    asked = _chosen_group(dataset) if name is None else name
    if asked.lower() in ("", NO_GROUP):
        return
    try:
        dataset.group = FieldCatalog(dataset).find(asked).name
    except UserError:
        if name is not None:
            raise
        cause = "this field is gone, so images are no longer held out together by it"
        dataset.problems.append(Problem(asked, cause))
    if name is None and dataset.group:
        progress.note(f"Grouping by {dataset.group}, as was chosen for this folder in the window.")


def remember_group(dataset: Dataset, name: str) -> None:
    """Keep a choice for later openings and commands. It lies with the user's data."""
    with replacing(choice_file("group", dataset.root)) as draft:
        draft.write_text(json.dumps(name), "ascii")


def group_field(dataset: Dataset, progress: Progress = SILENT) -> Field | None:
    """The values that images are grouped by, if they are. Dates count by their day."""
    if not dataset.group:
        return None
    field = field_named(dataset, dataset.group, progress)
    rows = np.flatnonzero(field.codes != NO_VALUE)
    if lacking := len(dataset) - len(rows):
        progress.note(f"Warning: {dataset.group} is missing on {counted(lacking, 'image')}.")
    if field.type is not FieldType.DATE:
        return field
    days = field.values.astype("datetime64[D]").astype(field.values.dtype)
    return Field.of_values(len(dataset), rows, days[field.codes[rows]])


def group_field_with_teacher(dataset: Dataset, progress: Progress) -> Field | None:
    """As `group_field`, over the dataset's images and then its teacher's, if that has the field."""
    if not (dataset.teacher and (ours := group_field(dataset, progress))):
        return None
    try:
        theirs = group_field(replace(dataset.teacher, group=dataset.group), progress)
    except UserError:
        progress.note(f"Warning: {dataset.teacher.root.name} has no field {dataset.group}.")
        return None
    fields = filter(None, (ours, theirs))
    return Field.of_texts([each.text(code) for each in fields for code in each.codes.tolist()])


def _chosen_group(dataset: Dataset) -> str:
    try:
        return str(json.loads(choice_file("group", dataset.root).read_bytes()))
    except (OSError, ValueError):
        return ""
