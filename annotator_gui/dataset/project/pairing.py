"""The rules that give each of the project's records a file, the surest evidence first.

Only a digest proves which picture a file is. A name or a size does not: renumbering gives a name
to another picture, and uncompressed pictures are all of one size.
"""

from collections import defaultdict

from annotator_gui.dataset.dataset import Dataset
from annotator_gui.dataset.fingerprints import UNREADABLE
from annotator_gui.dataset.listing import natural_order
from annotator_gui.dataset.project.identity import UNTIL_SETTLED, Record, digests_of
from annotator_gui.progress import Progress

ALTERED = (
    "has other content than when it was edited; the edits stay with the name, so revert them if "
    f"it is another picture {UNTIL_SETTLED}"
)


class Pairing:
    """Each rule pairs the records that it can, and returns the rest.

    `edited` and `excluded` are the ids of the images that have edits, and that those exclude.
    """

    def __init__(
        self, dataset: Dataset, edited: set[int], excluded: set[int], progress: Progress
    ) -> None:
        self._dataset, self._progress = dataset, progress
        self._edited, self._excluded = edited, excluded
        self._sizes: list[int] = dataset.journal.sizes.astype(int).tolist()
        self._digests: dict[int, str] = {}  # by row
        self.row_named = {name: row for row, name in enumerate(dataset.names)}
        self.ids = [0] * len(dataset)  # by row; 0 where the project does not know the file
        self.outdated: list[int] = []  # the rows whose records have another name or content
        self.doubts: dict[int, str] = {}  # by row: why its edits may not be meant for it

    def pair(self, records: list[Record]) -> list[Record]:
        """The records that are left with no file."""
        # Where fewer copies of a picture are left, the excluded ones are those that were deleted.
        rest = sorted(records, key=lambda r: (r.id in self._excluded, r.id not in self._edited))
        for rule in (
            self._by_name_and_content,
            self._by_content,
            self._by_name_and_size,
            self._by_size,
            self._by_name,
        ):
            rest = rule(rest)
        return rest

    def _by_name_and_content(self, records: list[Record]) -> list[Record]:
        named = [self._free_row_named(record) for record in records if record.digest]
        self._read([row for row in named if row is not None])
        rest = []
        for record in records:
            row = self._free_row_named(record)
            if record.digest and row is not None and record.digest == self._digests[row]:
                self.ids[row] = record.id
            else:
                rest.append(record)
        return rest

    def _by_content(self, records: list[Record]) -> list[Record]:
        sought = defaultdict(list)
        for record in records:
            if record.digest:
                sought[record.digest].append(record)
        sizes = {record.size for record in records if record.digest}
        self._read(candidates := [row for row in self._free_rows() if self._sizes[row] in sizes])
        holding = defaultdict(list)
        for row in candidates:
            holding[self._digests[row]].append(row)
        # A file with a name of its own in the project may have been a copy all along.
        undigested = {record.name for record in records if not record.digest}
        paired = set()
        for digest, copies in sought.items():
            # Renumbering keeps the order of copies.
            present = sorted(copies[: len(holding[digest])], key=lambda r: natural_order(r.name))
            rows = sorted(holding[digest], key=lambda row: self._dataset.names[row] in undigested)
            for record, row in zip(present, sorted(rows[: len(present)]), strict=True):
                if record.id in self._excluded and self._dataset.names[row] in undigested:
                    if record.name not in self.row_named:
                        continue  # nothing shows a renumbering, so a duplicate was deleted
                    self.doubts[row] = (
                        f"is excluded, as it has the content of the excluded {record.name}; "
                        f"bring it back if it is another copy {UNTIL_SETTLED}"
                    )
                self._move(record, row)
                paired.add(record.id)
        return [record for record in records if record.id not in paired]

    def _by_name_and_size(self, records: list[Record]) -> list[Record]:
        """For records without a digest. `replay` reports any of them that has edits."""
        rest = []
        for record in records:
            row = self._free_row_named(record)
            if not record.digest and row is not None and record.size in (None, self._sizes[row]):
                self.ids[row] = record.id
            else:
                rest.append(record)
        return rest

    def _by_size(self, records: list[Record]) -> list[Record]:
        """For images without edits, so that one which takes a deleted image's name gets none."""
        of_size: dict[int | None, list[int]] = defaultdict(list)
        for row in self._free_rows():
            of_size[self._sizes[row]].append(row)
        rest = []
        for record in records:
            if not (record.digest or record.id in self._edited) and of_size[record.size]:
                self._move(record, of_size[record.size].pop())
            else:
                rest.append(record)
        return rest

    def _by_name(self, records: list[Record]) -> list[Record]:
        """A picture that was retouched cannot be told from one that was replaced."""
        rest = []
        for record in records:
            if (row := self._free_row_named(record)) is None:
                rest.append(record)
                continue
            self._move(record, row)
            if record.id in self._edited and self._digests.get(row) != UNREADABLE:
                self.doubts[row] = ALTERED
        return rest

    def _free_row_named(self, record: Record) -> int | None:
        row = self.row_named.get(record.name)
        return None if row is None or self.ids[row] else row

    def _free_rows(self) -> list[int]:
        return [row for row, image in enumerate(self.ids) if not image]

    def _read(self, rows: list[int]) -> None:
        unread = [row for row in rows if row not in self._digests]
        self._digests |= digests_of(self._dataset, unread, self._progress)

    def _move(self, record: Record, row: int) -> None:
        self.ids[row] = record.id
        self.outdated.append(row)
