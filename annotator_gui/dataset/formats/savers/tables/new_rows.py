"""Which table an image without a row joins, and the name by which that table would know it."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from os.path import commonprefix

import numpy as np

from annotator_gui.dataset.formats.assembly import Matched
from annotator_gui.dataset.formats.candidates import Candidate
from annotator_gui.dataset.formats.names import ImageIndex, folder_of, is_file_name, stem_of
from annotator_gui.dataset.formats.savers.corrections import Corrections


class NewRows:
    def __init__(self, corrections: Corrections, found: Candidate) -> None:
        self._dataset, self._splits = corrections.dataset, corrections.wanted.splits
        self._names: dict[str, dict[int, str | None]] = defaultdict(dict)
        if not (rows := np.intersect1d(corrections.rows, found.imported.unlisted_rows).tolist()):
            return
        self._index = ImageIndex(self._dataset.root, self._dataset.names)
        self._folders = list(map(folder_of, self._dataset.names))
        # For each file, one entry for each folder of images that it speaks of.
        self._neighbours = {
            part.reading.place: {self._folders[r]: n for n, r in enumerate(part.rows.tolist())}
            for part in found.parts
        }
        for row in rows:
            part = max(found.parts, key=partial(self._merit, row))
            self._names[part.reading.place][row] = self._name(row, part)

    def joining(self, part: Matched) -> dict[int, str | None]:
        """The edited images that are to join a file, each with its name there, if any fits."""
        return self._names[part.reading.place]

    def _merit(self, row: int, part: Matched) -> tuple[bool, bool, int]:
        """The file of its split, or else of its folder. It is held out only for want of another."""
        split, is_near = (
            part.reading.split,
            self._folders[row] in self._neighbours[part.reading.place],
        )
        return bool(split and split == self._splits[row]), is_near, -split

    def _name(self, row: int, part: Matched) -> str | None:
        """The first that leads back to the image, when it is read beside the file's others."""
        names, reading = self._dataset.names, part.reading
        if re.search("[\ud800-\udfff]", names[row]):  # the name is not valid Unicode
            return None
        entry = self._neighbours[reading.place].get(self._folders[row], -1)
        example, base = part.entries[entry].image.strip(), folder_of(reading.place)
        for form in _forms(names[row], example, names[part.rows[entry]], base):
            matched = self._index.match([example, form], base, [reading.split] * 2)
            if matched == [part.rows[entry], row]:
                return form
        return None


def _forms(name: str, written: str, meant: str, base: str) -> Iterator[str]:
    """Ways to write `name`, in a table that has `written` for the image `meant`."""
    slash = "\\" if "\\" in written else "/"
    folder, own_folder = folder_of(written.replace("\\", "/")), folder_of(meant)
    # What comes before the folders that both have is the table's prefix, or is left out by it.
    steps = [f"/{each}".split("/")[::-1] for each in (folder, own_folder)]
    shared = len("/".join(commonprefix(steps)).strip("/"))  # noqa: RUF071 (of whole steps)
    prefix, omitted = (each[: len(each) - shared - bool(shared)] for each in (folder, own_folder))
    paths = [prefix + name.removeprefix(omitted)] if name.startswith(omitted) else []
    paths += [name.rpartition("/")[2]] if not folder else []
    for path in [*paths, name.removeprefix(base), name]:
        if not is_file_name(written):
            yield stem_of(path).replace("/", slash)
        yield path.replace("/", slash)
