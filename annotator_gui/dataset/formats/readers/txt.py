"""A `.txt` or `.caption` file of tags for each image, as image generators' training tools use."""

from collections.abc import Iterator

from annotator_gui.dataset.formats.captions import COMMA, parse_tags, separators_in
from annotator_gui.dataset.formats.files import MAX_SIDECAR_BYTES, UnreadableFile, read_text
from annotator_gui.dataset.formats.reading import Entry, LabelSource, Reading
from annotator_gui.dataset.formats.search import Search
from annotator_gui.dataset.formats.sidecars import sidecar_reading, sidecars_in
from annotator_gui.dataset.formats.tag_lists import SEPARATORS, separator_name
from annotator_gui.errors import Problem


def read(search: Search, suffix: str = ".txt") -> Iterator[Reading]:
    images, texts = sidecars_in(search, suffix), {}
    for number, name in enumerate(images):
        if not number % 1000:
            search.progress.advance(0)
        try:
            texts[name] = read_text(search.path(name), MAX_SIDECAR_BYTES, search.decoder)
        except UnreadableFile as error:
            search.damaged.append(Problem(name, str(error)))
    if not texts:
        return
    asked = search.source.separator
    separators = [SEPARATORS[asked]] if asked else separators_in(texts.values())
    for separator in separators:
        entries = [
            Entry(images[name], tags, bool(tags), name)
            for name, text in texts.items()
            for tags in [list(dict.fromkeys(parse_tags(text, separator)))]  # a repeat has no place
        ]
        reading = sidecar_reading(f"tags in {suffix} files", search, entries)
        reading.separator = separator
        if separators[1:]:
            reading.how = LabelSource(separator=separator_name(separator))
        if separator == " ":
            reading.kind += " (split at spaces)"
        if separator != COMMA and not asked:
            marks = "spaces separate" if separator == " " else f"“{separator}” separates"
            reading.assumed.append(f"{marks} the tags")
        yield reading


def read_captions(search: Search) -> Iterator[Reading]:
    return read(search, ".caption")
