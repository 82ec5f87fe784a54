"""An XMP sidecar for each image, in which all but the keywords stays as it is."""

from annotator_gui.dataset.formats import xmp_packet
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


def write_xmp(draft: Draft) -> None:
    unfit = [tag for tag in draft.labels.tags if xmp_packet.NOT_IN_XML.search(tag)]
    ours, lingering = our_tags(draft), set()

    def rewrite(packet: str | None, tags: list[str]) -> str | None:
        old = None if packet is None else xmp_packet.keywords_in(packet)
        # Keywords of which the dataset knows nothing are the photographer's own.
        theirs = [tag for tag in map(clean_tag, old or ()) if tag not in ours]
        tags = [tag for tag in tags if tag not in unfit] + theirs
        if old is not None and are_same(old, tags):
            return None
        if packet and old:
            in_tree = set(xmp_packet.tree_keywords_in(packet)).intersection(old)
            lingering.update(set(map(clean_tag, in_tree)).difference(tags))
        return xmp_packet.with_keywords(
            packet or xmp_packet.EMPTY_PACKET, in_order(old or [], tags)
        )

    # `photo.jpg.xmp` is what darktable and digiKam look for.
    write_sidecars(draft, sidecar_names(draft.dataset.names, ".xmp"), rewrite, prefers_stem=False)
    shown = some_of([ascii(tag) for tag in unfit])
    draft.warn(len(unfit), "tag", f"with characters that XML forbids will be left out: {shown}")
    fate = "will stay in a keyword hierarchy, from which a photo manager may restore it"
    draft.warn(len(lingering), "removed tag", f"{fate}: {some_of(sorted(lingering))}")
