"""An image's tags as the keywords of its XMP sidecar. Save and Export both write them so."""

import os
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress

from annotator_gui.dataset.dataset import Dataset
from annotator_gui.dataset.formats import xmp_packet
from annotator_gui.dataset.formats.files import Decoder, UnreadableFile
from annotator_gui.dataset.formats.image_keywords import keywords_inside
from annotator_gui.dataset.formats.keyword_tree import (
    Keyword,
    following_the_image,
    is_bookkeeping,
    key_of,
    levels_of,
    merged,
)
from annotator_gui.dataset.formats.names import fold, folder_of
from annotator_gui.dataset.formats.readers.keywords import raw_sidecars
from annotator_gui.dataset.formats.tag_lists import clean_tag
from annotator_gui.dataset.vocabulary import LEVEL_MARK, Vocabulary


class KeywordSidecars:
    def __init__(
        self, dataset: Dataset, vocabulary: Vocabulary, former_tags: Iterable[str]
    ) -> None:
        self._dataset, self._vocabulary = dataset, vocabulary
        self._decoder = Decoder(dataset.imported.encoding)
        self._of_raws: dict[str, set[str]] = {}  # by folder
        self._ours = _endings([*vocabulary.names, *dataset.imported.labels.tags, *former_tags])

    def belongs_to_a_raw_file(self, name: str) -> bool:
        """Whether it is `a.xmp` beside `a.CR2`."""
        if (folder := folder_of(name)) not in self._of_raws:
            self._of_raws[folder] = set()
            with suppress(OSError):
                # Paths are slow in bulk.
                self._of_raws[folder] = raw_sidecars(os.listdir(self._dataset.root / folder))  # noqa: PTH208
        return fold(name.removeprefix(folder)) in self._of_raws[folder]

    def rewritten(
        self,
        row: int,
        packet: str | None,
        tags: Sequence[str],
        former_tags: Collection[str] = (),
        hides_the_image: bool = True,
    ) -> str:
        """The sidecar with these tags, and the keywords of which the dataset knows nothing.

        A sidecar that `hides_the_image` takes over its keywords, with a note of what they were.
        """
        old, noted, inside = None, None, None
        if packet is not None:
            old, noted = xmp_packet.keywords_in(packet), xmp_packet.noted_in(packet)
        if hides_the_image and (old is None or noted is not None):
            inside = self._keywords_inside(row)
            old = following_the_image(old or (), noted or (), inside)
        old, former = old or [], _endings(former_tags)
        wanted = list(map(self._keyword, tags))
        if not self._vocabulary.relations:
            # The dataset knows nothing of the file's tree, so a tag stays where that has it.
            paths = {k[-1]: k for k in old if not (isinstance(k, str) or is_bookkeeping(k))}
            wanted = [paths.get(levels_of(keyword)[-1], keyword) for keyword in wanted]
        for keyword in old:
            name = levels_of(keyword)[-1]
            is_theirs = name not in self._ours and name not in former
            if is_bookkeeping(keyword) or (
                is_theirs and not xmp_packet.NOT_IN_XML.search(key_of(keyword))
            ):
                wanted.append(keyword)
        return xmp_packet.with_keywords(packet or xmp_packet.EMPTY_PACKET, wanted, inside)

    def can_hold(self, tag: str) -> bool:
        return not xmp_packet.NOT_IN_XML.search(tag)

    def _keyword(self, tag: str) -> Keyword:
        """The tag's path, where the dataset has a tree and XMP can hold it."""
        path = self._vocabulary.path(tag)
        fits = all(LEVEL_MARK not in level and self.can_hold(level) for level in path)
        return path if self._vocabulary.relations and fits else tag

    def _keywords_inside(self, row: int) -> list[Keyword]:
        inside = keywords_inside(self._dataset.path(row))
        with suppress(UnreadableFile):  # then they are left out in reading too
            words = (clean_tag(self._decoder.decode(word)) for word in inside.legacy)
            inside.keywords += list(filter(None, words))
        return merged(inside.keywords)


def _endings(tags: Iterable[str]) -> set[str]:
    """Each name, and the last level of one that is a path."""
    return {name for tag in tags for name in (tag, tag.rpartition(LEVEL_MARK)[2])}
