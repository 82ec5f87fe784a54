"""A `.txt` or XMP file for each image. What such a file holds already is kept where it can be."""

from collections.abc import Callable

from annotator_gui.dataset.formats import xmp_packet
from annotator_gui.dataset.formats.columns import NONE
from annotator_gui.dataset.formats.files import (
    MAX_SIDECAR_BYTES,
    UnreadableFile,
    decode,
    read_bytes,
    split_lines,
)
from annotator_gui.dataset.formats.readers.txt import format_tags, parse_tags
from annotator_gui.dataset.formats.readers.yolo import holds_boxes
from annotator_gui.dataset.formats.sidecars import sidecar_names
from annotator_gui.dataset.formats.tag_lists import clean_tag
from annotator_gui.dataset.formats.wording import some_of
from annotator_gui.dataset.formats.writers.draft import Draft

# From a file's present text, if any, and the image's tags: the new text, or None to keep it.
Rewrite = Callable[[str | None, list[str]], str | None]


def write_txt(draft: Draft) -> None:
    ours, dropped = _our_tags(draft), set()

    def rewrite(text: str | None, tags: list[str]) -> str | None:
        changed = _rewrite_txt(text or "", tags)
        dropped.update(set(map(clean_tag, parse_tags(text or ""))) - ours)
        return changed

    _write(draft, ".txt", rewrite, prefers_stem=True)
    fate = f"in those files, but not in this dataset, will be removed: {some_of(sorted(dropped))}"
    draft.warn(len(dropped), "tag", fate)


def write_xmp(draft: Draft) -> None:
    unfit = [tag for tag in draft.labels.tags if xmp_packet.NOT_IN_XML.search(tag)]
    ours, lingering = _our_tags(draft), set()

    def rewrite(packet: str | None, tags: list[str]) -> str | None:
        old = None if packet is None else xmp_packet.keywords_in(packet)
        # Keywords of which the dataset knows nothing are the photographer's own.
        theirs = [tag for tag in map(clean_tag, old or ()) if tag not in ours]
        tags = [tag for tag in tags if tag not in unfit] + theirs
        if old is not None and _same(old, tags):
            return None
        if packet and old:
            in_tree = set(xmp_packet.tree_keywords_in(packet)).intersection(old)
            lingering.update(set(map(clean_tag, in_tree)).difference(tags))
        return xmp_packet.with_keywords(
            packet or xmp_packet.EMPTY_PACKET, _ordered(old or [], tags)
        )

    # `photo.jpg.xmp` is what darktable and digiKam look for.
    _write(draft, ".xmp", rewrite, prefers_stem=False)
    shown = some_of([ascii(tag) for tag in unfit])
    draft.warn(len(unfit), "tag", f"with characters that XML forbids will be left out: {shown}")
    fate = "will stay in a keyword hierarchy, from which a photo manager may restore it"
    draft.warn(len(lingering), "removed tag", f"{fate}: {some_of(sorted(lingering))}")


def _our_tags(draft: Draft) -> set[str]:
    """Those that the dataset has, or once had."""
    dataset = draft.dataset
    former = (old for old, _ in dataset.journal.renames)
    return {*dataset.labels.tags, *dataset.imported.labels.tags, *former}


def _rewrite_txt(text: str, tags: list[str]) -> str | None:
    lines = split_lines(text.strip())
    if holds_boxes(lines):
        raise UnreadableFile("it holds YOLO boxes")
    old = parse_tags(text)
    if text and _same(old, tags):
        return None
    line_end = "\r\n" if "\r\n" in text else "\n"
    separator = line_end if len(lines) == len(old) > 1 else ", "
    ending = line_end if tags and (not text or text.endswith("\n")) else ""
    return format_tags(_ordered(old, tags), separator) + ending


def _same(old: list[str], tags: list[str]) -> bool:
    return set(map(clean_tag, old)) == set(tags)


def _ordered(old: list[str], tags: list[str]) -> list[str]:
    """The order matters to those who train on these files: new tags go last."""
    return list(dict.fromkeys([*(tag for tag in map(clean_tag, old) if tag in tags), *tags]))


def _write(draft: Draft, suffix: str, rewrite: Rewrite, prefers_stem: bool) -> None:
    root, target = draft.dataset.root, draft.target
    choices = sidecar_names(draft.dataset.names, suffix)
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
            text = rewrite(None if data is None else decode(data), tags)
        except UnreadableFile as error:
            if there:
                refused.append(f"{name} ({error})")
                continue
            text = rewrite(None, tags)
        draft.files[target / name] = (data or b"") if text is None else text.encode()
    fate = f"will be left out, so as not to harm the file that is there: {some_of(refused)}"
    draft.warn(len(refused), "image", fate)
    draft.warn_of_bare_lists()
