"""Which tags the label files merely spell otherwise than they did.

That happens in another code page, once classes have names, and when a second `Paris` enters a
keyword tree or leaves it.
"""

from collections import Counter

import numpy as np

from annotator_gui.dataset.dataset import Imported
from annotator_gui.dataset.formats.tag_lists import clean_tag
from annotator_gui.dataset.renames import Rename
from annotator_gui.dataset.snapshot import Snapshot


def respellings(said: Snapshot, says: Snapshot, imported: Imported) -> list[Rename]:
    """In an order in which each new name is free."""
    old, new = said.labels.vocabulary, says.labels.vocabulary
    named_at = dict(zip(new.paths, new.names, strict=True))
    heirs = {tag: named_at.get(path) for tag, path in zip(old.names, old.paths, strict=True)}
    lost = [tag for tag, heir in heirs.items() if heir is None and tag not in new]
    gained = [tag for tag in new.names if tag not in old]
    by_images = _by_images(says.at(said.rows), gained) if lost and imported.encoding else {}
    heirs |= {tag: by_images.get(images) for images, tag in _by_images(said, lost).items()}
    for tag in set(lost).intersection(imported.class_numbers):
        heirs[tag] = clean_tag(imported.class_numbers[tag])
    renames = [Rename(tag, heir, True) for tag, heir in heirs.items() if heir and heir != tag]
    return sorted(renames, key=lambda rename: (rename.new or "") in old)


def _by_images(snapshot: Snapshot, tags: list[str]) -> dict[bytes, str]:
    """Those of the tags that a code page could garble, by the images that have them."""
    labels = snapshot.labels
    if not (tags := [tag for tag in tags if not tag.isascii()]):
        return {}
    rows, columns, _ = labels.yeses(labels.vocabulary.columns(tags))
    order = np.argsort(columns, stable=True)
    used, starts = np.unique(columns[order], return_index=True)
    images = [each.tobytes() for each in np.split(rows[order], starts[1:])]
    uses = Counter(images)
    return {key: labels.tags[c] for key, c in zip(images, used, strict=False) if uses[key] == 1}
