"""An XMP sidecar for each image, in which all but the keywords stays as it is."""

from annotator_gui.dataset.formats import xmp_packet
from annotator_gui.dataset.formats.keyword_tree import Keyword, is_bookkeeping, key_of, levels_of
from annotator_gui.dataset.formats.names import fold
from annotator_gui.dataset.formats.readers.keywords import raw_sidecars
from annotator_gui.dataset.formats.sidecars import sidecar_names
from annotator_gui.dataset.formats.wording import some_of
from annotator_gui.dataset.formats.writers.draft import Draft
from annotator_gui.dataset.formats.writers.sidecars import our_tags, write_sidecars
from annotator_gui.dataset.listing import list_files
from annotator_gui.dataset.vocabulary import LEVEL_MARK, Vocabulary


def write_xmp(draft: Draft) -> None:
    vocabulary, ours = draft.labels.vocabulary, our_tags(draft.dataset)
    unfit = [tag for tag in vocabulary.names if xmp_packet.NOT_IN_XML.search(tag)]
    keyword_of = {tag: _keyword(vocabulary, tag) for tag in set(vocabulary.names) - set(unfit)}
    ours |= {level for keyword in keyword_of.values() for level in levels_of(keyword)}
    imported = draft.dataset.imported.labels.vocabulary
    ours |= set(map(imported.last_part, imported.names))

    def is_theirs(keyword: Keyword) -> bool:
        """Keywords of which the dataset knows nothing are the photographer's, or a program's."""
        return is_bookkeeping(keyword) or levels_of(keyword)[-1] not in ours

    def rewrite(row: int, packet: str | None, tags: list[str]) -> str | None:
        old = None if packet is None else xmp_packet.keywords_in(packet)
        wanted = [keyword_of[tag] for tag in tags if tag in keyword_of]
        if not vocabulary.relations:
            # The dataset knows nothing of the file's tree, so a tag stays where that has it.
            paths = {k[-1]: k for k in old or () if not (isinstance(k, str) or is_bookkeeping(k))}
            wanted = [paths.get(levels_of(keyword)[-1], keyword) for keyword in wanted]
        wanted += filter(is_theirs, old or ())
        # A plain word may stand for the tag of that name, wherever in the tree that is.
        said = (keyword_of.get(k, k) if isinstance(k, str) else k for k in old or ())
        if old is not None and set(map(key_of, said)) == set(map(key_of, wanted)):
            return None
        return xmp_packet.with_keywords(packet or xmp_packet.EMPTY_PACKET, wanted)

    of_raws = raw_sidecars(list_files(draft.dataset.root))
    choices = [
        [name for name in names if fold(name) not in of_raws] or names
        for names in sidecar_names(draft.dataset.names, ".xmp")
    ]
    # `photo.jpg.xmp` is what darktable and digiKam look for.
    write_sidecars(draft, choices, rewrite, prefers_stem=False)
    draft.warn_of_bare_lists(holds_paths=True)
    shown = some_of([ascii(tag) for tag in unfit])
    draft.warn(len(unfit), "tag", f"with characters that XML forbids will be left out: {shown}")


def _keyword(vocabulary: Vocabulary, tag: str) -> Keyword:
    """The tag's path, where the dataset has a tree and XMP can hold it."""
    path = vocabulary.path(tag)
    fits = not any(LEVEL_MARK in level or xmp_packet.NOT_IN_XML.search(level) for level in path)
    return path if vocabulary.relations and fits else tag
