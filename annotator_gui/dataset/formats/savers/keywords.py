"""Saving keywords to XMP sidecars. The images themselves are never written."""

import codecs
import os

from annotator_gui.dataset.formats import xmp_packet
from annotator_gui.dataset.formats.files import (
    MAX_SIDECAR_BYTES,
    Decoder,
    UnreadableFile,
    read_bytes,
)
from annotator_gui.dataset.formats.keyword_sidecars import KeywordSidecars
from annotator_gui.dataset.formats.names import folder_of
from annotator_gui.dataset.formats.savers.corrections import Corrections
from annotator_gui.dataset.formats.savers.sidecar_places import SidecarPlaces
from annotator_gui.dataset.formats.wording import counted
from annotator_gui.dataset.formats.writers.code_pages import (
    GARBLED,
    looks_garbled,
    remarks_on_guess,
)

FORBIDDEN = "it has a character that XML forbids"


def save(corrections: Corrections) -> None:
    places = SidecarPlaces(corrections.dataset, ".xmp")
    sidecars = KeywordSidecars(
        corrections.dataset, corrections.wanted.vocabulary, corrections.new_names
    )
    corrections.progress.stage("Preparing files", len(corrections.rows))
    for row in corrections.rows:
        corrections.progress.advance()
        try:
            _save_image(corrections, row, _name_for(corrections, row, places, sidecars), sidecars)
        except UnreadableFile as error:
            corrections.skip(row, f"the sidecar cannot be written, as {error}")
    if not all(file.new.isascii() for file in corrections.files.values()):
        corrections.remarks += remarks_on_guess(corrections.dataset.imported)
    if new := sum(file.old is None for file in corrections.files.values()):
        corrections.remarks.append(
            f"The keywords of {counted(new, 'image')} will go in new XMP sidecars, since images "
            "are never changed. Lightroom reads sidecars only for RAW files."
        )


def _name_for(
    corrections: Corrections, row: int, places: SidecarPlaces, sidecars: KeywordSidecars
) -> str:
    """The image's own sidecar if it has one, and else `a.jpg.xmp`, which darktable needs."""
    root, image = corrections.dataset.root, corrections.dataset.names[row]
    name = places.read_for(row)
    if name and (name.startswith(image) or not sidecars.belongs_to_a_raw_file(name)):
        return name
    names = places.names_for(row)
    there = (name for name in names if os.path.lexists(root / name))
    return next(
        (n for n in there if n == names[0] or not sidecars.belongs_to_a_raw_file(n)), names[0]
    )


def _save_image(corrections: Corrections, row: int, name: str, sidecars: KeywordSidecars) -> None:
    dataset, change = corrections.dataset, corrections.change_of(row)
    imported, file = dataset.imported, dataset.root / name
    data = read_bytes(file, MAX_SIDECAR_BYTES) if os.path.lexists(file) else None
    old = None if data is None else Decoder(imported.encoding).decode(data)
    was_passed_over = old and imported.format == "embedded" and xmp_packet.noted_in(old) is None
    if was_passed_over and xmp_packet.keywords_in(old or "") is not None:
        corrections.skip(row, "the sidecar has keywords that were not read")
        return
    tags = corrections.wanted.ordered_tags_of(row)
    unfit = [tag for tag in tags if not sidecars.can_hold(tag)]
    if not change.added.keys() >= set(unfit):
        corrections.skip(row, "a tag has a character that XML forbids")
        return
    is_beside = folder_of(name) == folder_of(dataset.names[row])
    tags = [tag for tag in tags if tag not in unfit]
    new = sidecars.rewritten(row, old, tags, change.replaced, hides_the_image=is_beside)
    if looks_garbled(imported) and not new.isascii():
        corrections.skip(row, GARBLED)
        return
    for tag in unfit:
        corrections.withhold(row, tag, FORBIDDEN)
    if new != old:
        mark = codecs.BOM_UTF8 if (data or b"").startswith(codecs.BOM_UTF8) else b""
        corrections.put(file, data, mark + new.encode(), [row])
