"""Saving to `.txt` and `.caption` sidecars, in which every byte outside the change stays."""

import json
import os
import re
from contextlib import suppress
from typing import NamedTuple

from annotator_gui.dataset.formats import captions
from annotator_gui.dataset.formats.files import (
    MAX_SIDECAR_BYTES,
    Decoder,
    UnreadableFile,
    as_unicode,
    code_page_name,
    read_bytes,
    read_text,
)
from annotator_gui.dataset.formats.savers.corrections import CannotHold, Corrections
from annotator_gui.dataset.formats.savers.list_change import ListChange
from annotator_gui.dataset.formats.savers.same_bytes import (
    byte_order_mark,
    encoded_like,
    marked_encoding,
)
from annotator_gui.dataset.formats.savers.sidecar_places import SidecarPlaces
from annotator_gui.dataset.formats.tag_lists import WHOLE, clean_tag, separator_name
from annotator_gui.dataset.formats.wording import counted, some_of
from annotator_gui.dataset.formats.writers.code_pages import (
    GARBLED,
    looks_garbled,
    remarks_on_guess,
)

SAMPLE_FILES = 500
MOST_VERSIONS = 20
_MORE_THAN_TAGS = re.compile(r"[0-9]\)|\|\|\||\n")


class Caption(NamedTuple):
    name: str
    data: bytes | None  # None if there is no such file yet
    encoding: str
    old: str
    new: str
    is_worth_keeping: bool  # the old text has more than Undo could make again from its tags


def save(corrections: Corrections) -> None:
    dataset, imported = corrections.dataset, corrections.dataset.imported
    places = SidecarPlaces(dataset, f".{imported.format}")
    separator = captions.COMMA if imported.separator is None else imported.separator
    edited: dict[int, Caption] = {}
    corrections.progress.stage("Preparing files", len(corrections.rows))
    for row in corrections.rows:
        corrections.progress.advance()
        try:
            caption = _edited(corrections, row, places, separator)
        except UnreadableFile as error:
            corrections.skip(row, f"the sidecar cannot be written, as {error}")
            continue
        if caption.new != caption.old:
            edited[row] = caption
    if separator != WHOLE:
        edited = _keeping_the_separator(corrections, edited, places, separator)
    converted = []
    for row, caption in edited.items():
        if (data := _encoded(caption)) is None:
            if looks_garbled(imported):
                corrections.skip(row, GARBLED)
                continue
            data = caption.new.encode()
            converted.append(caption.name)
        data = _earlier_version(corrections, row, caption, separator) or data
        corrections.put(dataset.root / caption.name, caption.data, data, [row])
        if caption.is_worth_keeping:
            corrections.worth_keeping.append(dataset.root / caption.name)
    if not all(file.new.isascii() for file in corrections.files.values()):
        corrections.remarks += remarks_on_guess(imported)
    if converted:
        corrections.remarks.append(
            f"{counted(len(converted), 'file')} will be in UTF-8, since the new text does not "
            f"fit {code_page_name(imported.encoding)}: {some_of(converted)}."
        )


def _edited(corrections: Corrections, row: int, places: SidecarPlaces, separator: str) -> Caption:
    dataset, change = corrections.dataset, corrections.change_of(row)
    name = places.read_for(row) or places.name_like_the_others(row)
    file = dataset.root / name
    data = read_bytes(file, MAX_SIDECAR_BYTES) if os.path.lexists(file) else None
    text, encoding = _decoded(data or b"", dataset.imported.encoding)
    if separator == WHOLE:
        change = _for_one_tag(corrections, row, change, text)
    is_merge = any(heir and heir in text for heir in change.replaced.values())
    is_rich = is_merge or bool(_MORE_THAN_TAGS.search(text.strip()))
    return Caption(name, data, encoding, text, captions.rewritten(text, change, separator), is_rich)


def _earlier_version(
    corrections: Corrections, row: int, caption: Caption, separator: str
) -> bytes | None:
    """After an undo, the caption as it was, with the weights of the tags that have come back."""
    data, wanted = caption.data, corrections.wanted.ordered_tags_of(row)
    for _ in range(MOST_VERSIONS):
        if not (data := data and corrections.before(data)):
            break
        tags = captions.parse_tags(
            _decoded(data, corrections.dataset.imported.encoding)[0], separator
        )
        if list(dict.fromkeys(map(clean_tag, tags))) == wanted:
            return data
    return None


def _for_one_tag(corrections: Corrections, row: int, change: ListChange, text: str) -> ListChange:
    slots = change.slots(captions.parse_tags(text, WHOLE))
    slots.sort(key=lambda slot: slot[0] is None)
    for _, tag in slots[1:]:
        corrections.withhold(row, tag, "each sidecar is read as one tag")
    return ListChange(change.replaced, {tag: None for place, tag in slots[:1] if place is None})


def _keeping_the_separator(
    corrections: Corrections, edited: dict[int, Caption], places: SidecarPlaces, separator: str
) -> dict[int, Caption]:
    """The separator is judged from all the files together, so a few edits can tip it."""
    if not edited or (separator == captions.COMMA and all("," in c.new for c in edited.values())):
        return edited
    others = _sample_of_others(corrections, edited, places)

    def judged(some: dict[int, Caption]) -> list[str]:
        return captions.separators_in([*others, *(caption.new for caption in some.values())])

    if judged(edited) == [separator]:
        return edited
    before = captions.separators_in([*others, *(c.old for c in edited.values() if c.data)])
    if before != [separator]:  # the user has named it, and will again
        return edited
    shown = {
        row: caption._replace(new=captions.with_separator_shown(caption.new, separator))
        for row, caption in edited.items()
    }
    if judged(shown) == [separator]:
        return shown
    fault = "the sidecars would no longer show what separates their tags"
    option = f"--tag-separator '{separator_name(separator)}'"
    if not corrections.read().source.separator:
        raise CannotHold(f"{fault}, unless the folder is opened with {option}")
    corrections.remarks.append(f"{fault.capitalize()}: from now on, open them with {option}.")
    return edited


def _sample_of_others(
    corrections: Corrections, edited: dict[int, Caption], places: SidecarPlaces
) -> list[str]:
    """The texts of the sidecars that are not edited: all of a small folder's."""
    dataset, texts = corrections.dataset, []
    decoder = Decoder(dataset.imported.encoding)
    rows = [row for row in places.rows if row not in edited]
    for row in rows[:: len(rows) // max(SAMPLE_FILES, len(edited)) + 1]:
        with suppress(UnreadableFile):
            file = dataset.root / places.read_for(row)
            texts.append(read_text(file, MAX_SIDECAR_BYTES, decoder))
    return texts


def _decoded(data: bytes, code_page: str) -> tuple[str, str]:
    """The text as the reader has it, and its encoding. Plain ASCII is in the others' code page."""
    decoder = Decoder(code_page)
    text = decoder.decode(data)
    if marked := marked_encoding(data):
        return text, marked
    if as_unicode(data) is None:
        return text, next(iter(decoder.used.values()), "utf-8")
    encoding = json.detect_encoding(data)
    return text, code_page if code_page and data.isascii() and encoding == "utf-8" else encoding


def _encoded(caption: Caption) -> bytes | None:
    """None if the file's code page cannot hold the new text."""
    mark = byte_order_mark(caption.data or b"")
    data, encoding = (caption.data or b"").removeprefix(mark), caption.encoding
    try:
        new = encoded_like(caption.new, caption.old, data, encoding)
    except UnicodeEncodeError:
        return None
    # A few bytes of a code page may happen to be valid UTF-8, and would be read as that.
    is_misread = not encoding.startswith("utf") and as_unicode(new) not in (None, caption.new)
    return None if is_misread else mark + new
