"""A `.txt` file of tags for each image."""

from collections import Counter
from contextlib import suppress

from annotator_gui.dataset.formats.captions import (
    COMMA,
    parse_tags,
    quoted,
    rewritten,
    separators_in,
)
from annotator_gui.dataset.formats.files import (
    MAX_SIDECAR_BYTES,
    UnreadableFile,
    as_unicode,
    read_text,
    split_lines,
)
from annotator_gui.dataset.formats.readers.yolo import holds_boxes
from annotator_gui.dataset.formats.sidecars import sidecar_names
from annotator_gui.dataset.formats.tag_lists import clean_tag
from annotator_gui.dataset.formats.wording import some_of
from annotator_gui.dataset.formats.writers.draft import Draft
from annotator_gui.dataset.formats.writers.sidecars import are_same, our_tags, write_sidecars

SEPARATORS = (COMMA, " ", "|", ";", "\n")
SAMPLE_FILES = 200


def write_txt(draft: Draft) -> None:
    ours, dropped = our_tags(draft), set()
    names = sidecar_names(draft.dataset.names, ".txt")
    separator = _separator_in_use(draft, names, ours)

    def rewrite(text: str | None, tags: list[str]) -> str | None:
        if holds_boxes(split_lines((text := text or "").strip())):
            raise UnreadableFile("it holds YOLO boxes")
        old = parse_tags(text, separator)
        dropped.update(set(map(clean_tag, old)) - ours)
        if text and are_same(old, tags):
            return None
        new = rewritten(text, tags, separator)
        # A tag must not make its file pass for another format's.
        first = split_lines(new)[0]
        return new.replace(first, quoted(first), 1) if holds_boxes([first]) else new

    write_sidecars(draft, names, rewrite, prefers_stem=True)
    draft.warn_of_bare_lists()
    if separator == COMMA:
        _keep_lone_tags_whole(draft)
    fate = f"in those files, but not in this dataset, will be removed: {some_of(sorted(dropped))}"
    draft.warn(len(dropped), "tag", fate)


def _separator_in_use(draft: Draft, names: list[list[str]], ours: set[str]) -> str:
    """The one at which the images' own sidecars come apart into the dataset's tags."""
    votes = Counter({COMMA: 0})
    for choices in names[:: len(names) // SAMPLE_FILES + 1]:
        for file in (draft.dataset.root / name for name in choices):
            with suppress(UnreadableFile):
                text = read_text(file, MAX_SIDECAR_BYTES, draft.decoder)
                fitting = (
                    m for m in SEPARATORS if ours >= set(map(clean_tag, parse_tags(text, m)))
                )
                if (mark := next(fitting, None)) and parse_tags(text, mark)[1:]:
                    votes[mark] += 1
    return votes.most_common(1)[0][0]


def _keep_lone_tags_whole(draft: Draft) -> None:
    """`red fox`, `red hat` and `big hat` with no comma among them would be read as six tags."""
    texts = {file: text for file, data in draft.files.items() if (text := as_unicode(data))}
    if separators_in(texts.values()) != [COMMA]:
        for file, text in texts.items():
            if (line := text.strip()) and COMMA not in line:
                draft.files[file] = text.replace(line, line + COMMA, 1).encode()
