"""Label Studio's habits, which show in its CSV and JSON-MIN exports as in its full JSON."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any
from urllib.parse import unquote

from annotator_gui.dataset.formats.names import ImageIndex
from annotator_gui.dataset.formats.tables.columns import answer_in
from annotator_gui.dataset.formats.tables.grid import Grid
from annotator_gui.dataset.formats.tag_lists import WHOLE
from annotator_gui.dataset.formats.wording import counted
from annotator_gui.dataset.labels import YES

# What the server puts before a file's own name: a local path's address, or an upload's id.
_SERVED = re.compile(r".*?/data/(local-files/?\?d=|upload/(\d+/)?(?P<id>[0-9a-f]{8}-)?)")
_HEADINGS = {"id", "annotation_id", "annotator"}


def precedence(annotation: Mapping[str, Any]) -> tuple[bool, str]:
    """A sort key: of a task's annotations the ground truth counts, or else the latest."""
    is_truth = answer_in(str(annotation.get("ground_truth"))) == YES
    return is_truth, str(annotation.get("updated_at") or annotation.get("created_at") or "")


def several_annotations(tasks: int) -> list[str]:
    """What is assumed of so many tasks, for `Reading.assumed`."""
    which = "the ground truth or else the latest annotation counts"
    return [f"{which}, in {counted(tasks, 'task')} with several"] if tasks else []


def tidied(grid: Grid, index: ImageIndex) -> Grid:
    """With files' own names in place of the server's, and one row for each task."""
    for column in grid.columns:
        if any("/data/" in cell and _SERVED.match(cell) for cell in set(column.sample)):
            column.cells = [_own_name(cell, index) for cell in column.cells]
            del column.sample
    cells = {column.heading: column.cells for column in grid.columns}
    if not cells.keys() >= _HEADINGS:
        return grid
    times = cells.keys() & {"ground_truth", "updated_at", "created_at"}
    rows = sorted(
        range(len(grid.lines)), key=lambda row: precedence({key: cells[key][row] for key in times})
    )
    tasks = [task or row for row, task in enumerate(cells["id"])]
    counting = {tasks[row]: row for row in rows}
    disputed = {task for row, task in enumerate(tasks) if counting[task] != row}
    # A cell that is not JSON is a single choice, whatever it holds.
    grid = replace(grid, separator=WHOLE, assumed=several_annotations(len(disputed)))
    grid.unwritable = "they are Label Studio's annotations, each with its author and time"
    return grid.with_rows(sorted(counting.values()))


def _own_name(address: str, index: ImageIndex) -> str:
    if not (served := _SERVED.match(address)):
        return address
    name = unquote(address[served.end() :])
    # A media folder that was copied whole still has the ids in its names.
    uploaded = (served["id"] or "") + name
    return uploaded if index.knows(uploaded) else name
