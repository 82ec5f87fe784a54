"""Writing a file for each image. What such a file holds already is kept where it can be."""

from collections.abc import Callable

from annotator_gui.dataset.formats.files import (
    MAX_SIDECAR_BYTES,
    UnreadableFile,
    read_bytes,
)
from annotator_gui.dataset.formats.tables.columns import NONE
from annotator_gui.dataset.formats.tag_lists import clean_tag
from annotator_gui.dataset.formats.wording import some_of
from annotator_gui.dataset.formats.writers.draft import Draft

# From a file's present text, if any, and the image's tags: the new text, or None to keep it.
Rewrite = Callable[[str | None, list[str]], str | None]


def our_tags(draft: Draft) -> set[str]:
    """Those that the dataset has, or once had."""
    dataset = draft.dataset
    former = (old for old, _ in dataset.journal.renames)
    return {*dataset.labels.tags, *dataset.imported.labels.tags, *former}


def are_same(old: list[str], tags: list[str]) -> bool:
    return set(map(clean_tag, old)) == set(tags)


def in_order(old: list[str], tags: list[str]) -> list[str]:
    """The order matters to those who train on these files: new tags go last."""
    return list(dict.fromkeys([*(tag for tag in map(clean_tag, old) if tag in tags), *tags]))


def write_sidecars(
    draft: Draft, choices: list[list[str]], rewrite: Rewrite, prefers_stem: bool
) -> None:
    """`choices` are the names that each image's sidecar may have, as `sidecar_names` gives them."""
    root, target = draft.dataset.root, draft.target
    imported = draft.dataset.imported.labels
    refused = []
    draft.progress.stage("Preparing files", len(draft.rows))
    for row, tags, extent in zip(draft.rows, draft.tag_lists(), draft.extents(), strict=True):
        draft.progress.advance()
        names = choices[row]
        there = next((name for name in names if (target / name).is_file()), None)
        if extent == NONE and not imported.complete[row]:
            continue
        # An export to another folder starts from the image's own sidecar.
        own = None if target == root else next((n for n in names if (root / n).is_file()), None)
        name = there or own or names[-1 if prefers_stem else 0]
        try:
            start = (target if there else root) / name
            data = read_bytes(start, MAX_SIDECAR_BYTES) if there or own else None
            text = rewrite(None if data is None else draft.decoder.decode(data), tags)
        except UnreadableFile as error:
            if there:
                refused.append(f"{name} ({error})")
                continue
            text = rewrite(None, tags)
        draft.files[target / name] = (data or b"") if text is None else text.encode()
    fate = f"will be left out, so as not to harm the file that is there: {some_of(refused)}"
    draft.warn(len(refused), "image", fate)
