"""A `.txt` file of tags for each image."""

from annotator_gui.dataset.formats.files import (
    UnreadableFile,
    split_lines,
)
from annotator_gui.dataset.formats.readers.txt import format_tags, parse_tags
from annotator_gui.dataset.formats.readers.yolo import holds_boxes
from annotator_gui.dataset.formats.sidecars import sidecar_names
from annotator_gui.dataset.formats.tag_lists import clean_tag
from annotator_gui.dataset.formats.wording import some_of
from annotator_gui.dataset.formats.writers.draft import Draft
from annotator_gui.dataset.formats.writers.sidecars import (
    are_same,
    in_order,
    our_tags,
    write_sidecars,
)


def write_txt(draft: Draft) -> None:
    ours, dropped = our_tags(draft), set()

    def rewrite(text: str | None, tags: list[str]) -> str | None:
        changed = _rewrite_txt(text or "", tags)
        dropped.update(set(map(clean_tag, parse_tags(text or ""))) - ours)
        return changed

    write_sidecars(draft, sidecar_names(draft.dataset.names, ".txt"), rewrite, prefers_stem=True)
    fate = f"in those files, but not in this dataset, will be removed: {some_of(sorted(dropped))}"
    draft.warn(len(dropped), "tag", fate)


def _rewrite_txt(text: str, tags: list[str]) -> str | None:
    lines = split_lines(text.strip())
    if holds_boxes(lines):
        raise UnreadableFile("it holds YOLO boxes")
    old = parse_tags(text)
    if text and are_same(old, tags):
        return None
    line_end = "\r\n" if "\r\n" in text else "\n"
    separator = line_end if len(lines) == len(old) > 1 else ", "
    ending = line_end if tags and (not text or text.endswith("\n")) else ""
    return format_tags(in_order(old, tags), separator) + ending
