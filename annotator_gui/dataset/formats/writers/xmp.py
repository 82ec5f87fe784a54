"""An XMP sidecar for each image, in which all but the keywords stays as it is."""

from annotator_gui.dataset.formats.keyword_sidecars import KeywordSidecars
from annotator_gui.dataset.formats.sidecars import sidecar_names
from annotator_gui.dataset.formats.wording import some_of
from annotator_gui.dataset.formats.writers.draft import Draft
from annotator_gui.dataset.formats.writers.sidecars import our_tags, write_sidecars


def write_xmp(draft: Draft) -> None:
    sidecars = KeywordSidecars(draft.dataset, draft.labels.vocabulary, our_tags(draft.dataset))

    def rewrite(row: int, packet: str | None, tags: list[str]) -> str | None:
        new = sidecars.rewritten(row, packet, list(filter(sidecars.can_hold, tags)))
        return None if new == packet else new

    choices = [
        [whole, *(name for name in short if not sidecars.belongs_to_a_raw_file(name))]
        for whole, *short in sidecar_names(draft.dataset.names, ".xmp")
    ]
    # `photo.jpg.xmp` is what darktable and digiKam look for.
    write_sidecars(draft, choices, rewrite, prefers_stem=False)
    draft.warn_of_bare_lists(holds_paths=True)
    unfit = [ascii(tag) for tag in draft.labels.tags if not sidecars.can_hold(tag)]
    fate = f"with characters that XML forbids will be left out: {some_of(unfit)}"
    draft.warn(len(unfit), "tag", fate)
