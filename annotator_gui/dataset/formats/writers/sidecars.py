"""Writing a file for each image. What such a file holds already is kept where it can be."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from annotator_gui.dataset.dataset import Dataset
from annotator_gui.dataset.formats.files import (
    MAX_SIDECAR_BYTES,
    UnreadableFile,
    read_bytes,
)
from annotator_gui.dataset.formats.tables.columns import NONE
from annotator_gui.dataset.formats.wording import some_of
from annotator_gui.dataset.formats.writers.draft import Draft

# From an image's row, its file's text, if any, and its tags: the new text, or None to keep it.
Rewrite = Callable[[int, str | None, list[str]], str | None]


def our_tags(dataset: Dataset) -> set[str]:
    """Those that the dataset has, or once had."""
    former = (old for old, *_ in dataset.journal.renames)
    return {*dataset.labels.tags, *dataset.imported.labels.tags, *former}


def write_sidecars(
    draft: Draft, choices: list[list[str]], rewrite: Rewrite, prefers_stem: bool
) -> None:
    """`choices` are the names that each image's sidecar may have, as `sidecar_names` gives them."""
    root, target = draft.dataset.root, draft.target
    imported = draft.dataset.imported.labels
    refused = []
    draft.take_out_unconfirmed()
    draft.progress.stage("Preparing files", len(draft.rows))
    images = draft.rows.tolist(), draft.tag_lists(), draft.extents()
    for row, tags, extent in zip(*images, strict=True):
        draft.progress.advance()
        names = choices[row]
        there = next((name for name in names if (target / name).is_file()), None)
        if extent == NONE and not imported.complete[row]:
            continue
        # An export to another folder starts from the image's own sidecar.
        own = None if target == root else next((n for n in names if (root / n).is_file()), None)
        name = there or own or names[-1 if prefers_stem else 0]
        draft.rows_by_file[target / name] = [row]
        start = (target if there else root) / name if there or own else None
        try:
            draft.files[target / name] = _content(draft, start, row, tags, rewrite)
        except UnreadableFile as error:
            if start and not there:
                with suppress(UnreadableFile):
                    draft.files[target / name] = _content(draft, None, row, tags, rewrite)
                    continue
            refused.append(f"{name} ({error})")
    fate = f"will be left out, so as not to harm the file that is there: {some_of(refused)}"
    draft.warn(len(refused), "image", fate)


def _content(
    draft: Draft, start: Path | None, row: int, tags: list[str], rewrite: Rewrite
) -> bytes:
    data = read_bytes(start, MAX_SIDECAR_BYTES) if start else None
    text = rewrite(row, None if data is None else draft.decoder.decode(data), tags)
    return (data or b"") if text is None else text.encode()
