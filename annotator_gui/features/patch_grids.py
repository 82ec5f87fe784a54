"""What an encoder sees in each patch of each picture, in 38 kB a picture.

They are too many to hold, so they lie in a table of the cache and are read a few at a time.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from annotator_gui.arrays import chunks
from annotator_gui.cache import CachedTable
from annotator_gui.dataset.fingerprints import UNREADABLE
from annotator_gui.features.batches import batches_of, on_this_machine
from annotator_gui.features.extractor import Extracted, Extractor
from annotator_gui.features.patch_format import PatchFormat

MOST_IMAGES = 200_000  # the grids of more would fill much of the cache
MOST_IN_MEMORY = 5000  # pictures: a usual dataset is then quick, and outlives a cleared cache
IMAGES_AT_A_TIME = 8  # unpacked, so many stay in a processor's cache


def few_at_a_time(rows: np.ndarray) -> list[np.ndarray]:
    """The rows in parts that are worth reading at once."""
    return [rows[some] for some in chunks(len(rows), IMAGES_AT_A_TIME)]


@dataclass(frozen=True, eq=False)
class PatchGrids:
    """A grid for each row of a dataset. One that the cache has lost is computed again."""

    extractor: Extractor
    digests: Sequence[str]  # `UNREADABLE` for a row without a grid
    files: Sequence[str]
    _in_memory: dict[str, bytes] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.digests)

    @property
    def format(self) -> PatchFormat:
        assert self.extractor.patch_format
        return self.extractor.patch_format

    def take(self, rows: np.ndarray) -> Self:
        """Those of some rows. A row of -1 has none."""
        digests, files = (
            [each[row] if row >= 0 else UNREADABLE for row in rows.tolist()]
            for each in (self.digests, self.files)
        )
        return replace(self, digests=digests, files=files)

    def read(self, rows: np.ndarray) -> np.ndarray:
        """Vectors (rows, patches, width), with the patches in reading order."""
        return self.format.unpacked(self._packed(rows))

    def detail(self, rows: np.ndarray) -> list[np.ndarray]:
        """For each row, the standard deviation of the pixels in each patch."""
        return list(map(self.format.detail, self._packed(rows)))

    def held(self, digests: Sequence[str]) -> set[str]:
        """Those of the digests whose grids need not be computed."""
        cached = self._table.keys_among(map(str.encode, digests))
        return {key.decode() for key in cached} | (self._in_memory.keys() & digests)

    def keep(self, grids: Mapping[str, bytes]) -> bool:
        """Whether the cache has taken them."""
        kept = self._table.write({digest.encode(): data for digest, data in grids.items()})
        if not kept:
            self._remember(grids)
        return kept

    @property
    def _table(self) -> CachedTable:
        return self.extractor.table("patches")

    def _packed(self, rows: np.ndarray) -> list[bytes | None]:
        digests = [self.digests[row] for row in rows.tolist()]
        found = {d: self._in_memory[d] for d in digests if d in self._in_memory}
        wanted = set(digests) - found.keys() - {UNREADABLE}
        found |= {key.decode(): data for key, data in self._table.read(map(str.encode, wanted))}
        if lost := wanted - found.keys():
            files = dict(zip(digests, (self.files[row] for row in rows.tolist()), strict=True))
            found |= self._computed({digest: files[digest] for digest in lost})
        self._remember(found)
        return [found.get(digest) for digest in digests]

    def _remember(self, grids: Mapping[str, bytes]) -> None:
        if len(self._in_memory) < MOST_IN_MEMORY:
            self._in_memory.update(grids)

    def _computed(self, sources: dict[str, str]) -> dict[str, bytes]:
        grids = {
            digest: result.patches
            for results in on_this_machine(self.extractor, batches_of(self.extractor, sources))
            for digest, result in results.items()
            if isinstance(result, Extracted)
        }
        self.keep(grids)
        return grids
