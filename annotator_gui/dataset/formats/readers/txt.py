"""A `.txt` file of tags for each image, as image generators' training tools use."""

import re
from collections.abc import Iterator

from annotator_gui.dataset.formats.files import (
    MAX_SIDECAR_BYTES,
    UnreadableFile,
    read_text,
    split_lines,
)
from annotator_gui.dataset.formats.readers.yolo import holds_boxes
from annotator_gui.dataset.formats.reading import Entry, Reading
from annotator_gui.dataset.formats.search import Search
from annotator_gui.dataset.formats.sidecars import sidecar_reading, sidecars_in
from annotator_gui.dataset.formats.tag_lists import is_one_name
from annotator_gui.errors import Problem

_TAG = re.compile(r'\s*+(?:"((?:[^"]|"")*+)"[ \t]*+(?=[,\r\n]|\Z)|([^,\r\n]++))')


def read(search: Search) -> Iterator[Reading]:
    entries = []
    for number, (name, image) in enumerate(sidecars_in(search, ".txt").items()):
        if not number % 1000:
            search.progress.advance(0)
        try:
            tags = parse_tags(read_text(search.path(name), MAX_SIDECAR_BYTES))
            entries.append(Entry(image, tags, bool(tags), name))
        except UnreadableFile as error:
            search.damaged.append(Problem(name, str(error)))
    if entries:
        yield sidecar_reading("tags in .txt files", search, entries)


def parse_tags(text: str) -> list[str]:
    """Tags are parted by commas or line ends. One that holds either is in double quotes."""
    text = text.strip()
    if '"' in text:
        pieces = [quoted.replace('""', '"') or plain for quoted, plain in _TAG.findall(text)]
    elif "\n" in text or "\r" in text:
        lines = split_lines(text)
        listed = any("," not in line for line in lines if line.strip())
        pieces = [p for x in lines for p in ([x] if listed and is_one_name(x) else x.split(","))]
    else:
        pieces = text.split(",")
    return list(filter(None, map(str.strip, pieces)))


def format_tags(tags: list[str], separator: str) -> str:
    return separator.join(map(_quoted_if_needed, tags))


def _quoted_if_needed(tag: str) -> str:
    is_plain = not (re.search(r'^"|[,\r\n]', tag) or holds_boxes([tag]))
    return tag if is_plain else '"' + tag.replace('"', '""') + '"'
