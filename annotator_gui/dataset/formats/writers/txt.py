"""A `.txt` file of tags for each image."""

from collections import Counter
from contextlib import suppress

from annotator_gui.dataset.formats.captions import (
    COMMA,
    parse_tags,
    rewritten,
    separators_in,
    with_separator_shown,
)
from annotator_gui.dataset.formats.files import (
    MAX_SIDECAR_BYTES,
    UnreadableFile,
    as_unicode,
    read_text,
)
from annotator_gui.dataset.formats.savers.list_change import ListChange
from annotator_gui.dataset.formats.sidecars import sidecar_names
from annotator_gui.dataset.formats.tag_lists import clean_tag
from annotator_gui.dataset.formats.wording import some_of
from annotator_gui.dataset.formats.writers.draft import Draft
from annotator_gui.dataset.formats.writers.sidecars import our_tags, write_sidecars

SEPARATORS = (COMMA, " ", "|", ";", "\n")
SAMPLE_FILES = 200


def write_txt(draft: Draft) -> None:
    ours, dropped = our_tags(draft.dataset), set()
    names = sidecar_names(draft.dataset.names, ".txt")
    separator = _separator_in_use(draft, names, ours)

    def rewrite(row: int, text: str | None, tags: list[str]) -> str | None:
        old = list(dict.fromkeys(map(clean_tag, parse_tags(text or "", separator))))
        successors = draft.change_of(row).replaced if set(old) != set(tags) else {}
        # The file need not be the one that the labels came from, so it may lack any of them.
        new = rewritten(text or "", ListChange.between(old, tags, successors), separator)
        dropped.update(set(old) - ours)
        return None if text and new == text else new or "\n"

    write_sidecars(draft, names, rewrite, prefers_stem=True)
    draft.warn_of_bare_lists()
    _keep_the_separator(draft, separator)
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


def _keep_the_separator(draft: Draft, separator: str) -> None:
    """`red fox`, `red hat` and `big hat` with no comma among them would be read as six tags."""
    texts = {file: text for file, data in draft.files.items() if (text := as_unicode(data))}
    if separator != "\n" and separators_in(texts.values()) != [separator]:
        for file, text in texts.items():
            if text.strip() and (shown := with_separator_shown(text, separator)) != text:
                draft.files[file] = shown.encode()
