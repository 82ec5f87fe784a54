"""The part of a merge that concerns the vocabulary: the tags that files have gained and lost."""

from collections.abc import Iterator, Sequence

import numpy as np

from annotator_gui.dataset.labels import IS_YES, Labels
from annotator_gui.dataset.project.differences import translated
from annotator_gui.dataset.project.edits import AddTag, Edit, ForgetTag, SetParent
from annotator_gui.dataset.project.merging import IS_OWN
from annotator_gui.dataset.renames import Rename, followed, translation
from annotator_gui.dataset.snapshot import Snapshot


class TagNews:
    """All names are as the journal's `renames` leave them. Apply each edit before the next."""

    def __init__(self, said: Sequence[Snapshot], says: Snapshot, renames: Sequence[Rename]) -> None:
        self._renames, no_images = renames, np.zeros(0, np.int64)
        *earlier, self._now = (
            translated(s.at(no_images), renames).vocabulary for s in (*said, says)
        )
        self._before, had = earlier[-1], {tag for each in earlier for tag in each.names}
        self.gained = [tag for tag in self._now.names if tag not in had]
        self.lost = [tag for tag in self._before.names if tag not in self._now]

    @property
    def denied_by_lists(self) -> list[str]:
        """The gained tags, but for branches, which are unknown on the images beneath them."""
        branches = {up for tag in self._now.names for up in self._now.ancestors(tag)}
        return [tag for tag in self.gained if tag not in branches]

    def additions(self, labels: Labels, is_other_source: bool) -> Iterator[Edit]:
        now, before = self._now, self._before
        wanted = now.names if is_other_source else self.gained
        added = [tag for tag in wanted if tag not in labels.vocabulary]
        yield from map(AddTag, added)
        new = {*self.gained, *added}
        for tag in now.names if now.relations or before.relations else ():
            parent, ours = now.ancestors(tag)[:1], labels.vocabulary
            is_moved = tag in new or (tag in before and parent != before.ancestors(tag)[:1])
            if is_moved and tag in ours and ours.ancestors(tag)[:1] != parent:
                yield SetParent(tag, next(iter(parent), None))

    def removals(self, labels: Labels, said: Sequence[Snapshot]) -> Iterator[Edit]:
        """Of the tags that images had only by the word of files which no longer have them."""
        gone: set[str | None] = set()
        for snapshot in said:
            pending = translation(snapshot.renames, self._renames)
            names = [followed(tag, pending) for tag in snapshot.labels.tags]
            if set(names).difference(self._now.names):
                used = np.flatnonzero(snapshot.labels.count_per_tag(IS_YES)).tolist()
                gone.update(names[column] for column in used)
        if gone := gone.difference(self._now.names):
            uses = labels.count_per_tag(IS_YES | IS_OWN)
            unused = [tag for tag, count in zip(labels.tags, uses, strict=True) if not count]
            yield from (ForgetTag(tag) for tag in unused if tag in gone)
