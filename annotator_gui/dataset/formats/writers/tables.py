"""CSV, with a list of tags for each image or with a column for each tag."""

from pathlib import Path

import numpy as np

from annotator_gui.dataset.formats import partial_rows
from annotator_gui.dataset.formats.spreadsheet import csv_text
from annotator_gui.dataset.formats.tables.columns import PARTIAL
from annotator_gui.dataset.formats.tables.table import LIST_HEADINGS, ONE_HOT_HEADINGS
from annotator_gui.dataset.formats.tag_lists import join_tags
from annotator_gui.dataset.formats.writers.draft import PREDICTED, Draft
from annotator_gui.dataset.labels import Split
from annotator_gui.dataset.outputs.writing import is_stream

_MARKS = bytes.maketrans(b"\0\1", b"01")  # unknown is the byte 255, which is dropped


def write_lists(draft: Draft) -> None:
    headings, extents = list(LIST_HEADINGS), draft.extents()
    columns = [draft.names, map(join_tags, draft.tag_lists()), _splits(draft), extents.tolist()]
    if draft.predicted is not None:
        headings.append(PREDICTED)
        columns.append(map(join_tags, draft.predicted))
    draft.put_text(csv_text([headings, *zip(*columns, strict=True)]))
    partial, beside = extents == PARTIAL, Path(f"{draft.target}{partial_rows.SUFFIX}")
    noes = partial_rows.written(draft.labels, draft.names, partial)
    if is_stream(draft.target):
        fate = ", but each no on them will be left out; JSON Lines keeps those"
    else:
        fate = f", and each no goes in {beside.name}: keep it beside the table"
        if noes or beside.exists():
            draft.files[beside] = noes or b"{}"  # an earlier export's must not pass for this one's
    fate = fate if noes else ""
    draft.warn(np.count_nonzero(partial), "image", f"only partly labelled will be marked so{fate}")
    draft.warn_of_origins()
    draft.warn_of_unused_tags()


def write_one_hot(draft: Draft) -> None:
    starts = zip(draft.names, _splits(draft), draft.extents().tolist(), strict=True)
    cells = np.full((len(draft.labels.tags), 2), ord(","), np.int8)

    def line(start: tuple[str, ...], answers: np.ndarray) -> str:
        """The answers need no quoting, and are too many to go through the CSV writer."""
        cells[:, 1] = answers
        marks = cells.tobytes().translate(_MARKS, b"\xff").decode()
        return csv_text([start]).removesuffix("\r\n") + marks + "\r\n"

    headings = csv_text([[*ONE_HOT_HEADINGS, *draft.labels.tags]])
    draft.put_text("".join([headings, *map(line, starts, draft.labels.each_row())]))
    draft.warn_of_origins()


def _splits(draft: Draft) -> list[str]:
    return [Split(split).word for split in draft.labels.splits.tolist()]
