"""Taking the pictures out of Parquet files, into a new folder that opens as a dataset.

Each split gets a folder with its pictures and a `metadata.parquet` of every other column, which is
the layout that Hugging Face calls an image folder.
"""

import io
import json
import re
import shutil
from collections import defaultdict
from itertools import count
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
from PIL import Image

from annotator_gui.dataset.formats import parquet_files
from annotator_gui.dataset.formats.files import UnreadableFile
from annotator_gui.dataset.formats.names import fold, is_file_name
from annotator_gui.dataset.formats.packed import Unpacked
from annotator_gui.dataset.formats.tables.class_names import CARDS
from annotator_gui.dataset.formats.tables.headings import image_headings
from annotator_gui.dataset.formats.wording import counted, some_of
from annotator_gui.dataset.listing import list_files, natural_order
from annotator_gui.errors import Problem, UserError
from annotator_gui.progress import SILENT, Progress

BATCH_ROWS = 32
NAME_COLUMN = "file_name"
LONGEST_STEM = 60  # characters, each of up to four bytes
_SHARD = re.compile(r"[-_]?\d+(-of-\d+.*)?$")
_UNFIT = re.compile(r'^[. ]+|[<>:"|?*\x00-\x1f]')


def unpack(
    source: Path, target: Path, image_column: str = "", progress: Progress = SILENT
) -> Unpacked:
    """`source` is a Parquet file or a folder of them. Only `target`, new or empty, is written."""
    root, names = _parquet_files(source, progress)
    if target.exists() and (not target.is_dir() or any(target.iterdir())):
        raise UserError(f"{target} is not empty. Give a new or empty folder.")
    if not target.absolute().parent.is_dir():
        raise UserError(f"The folder {target.absolute().parent} does not exist.")
    size = sum((root / name).stat().st_size for name in names)
    if size > shutil.disk_usage(target if target.exists() else target.absolute().parent).free:
        raise UserError(f"There is no room in {target} for {size // 10**6:,} MB of pictures.")
    is_new, unpacked = not target.exists(), Unpacked(target)
    try:
        target.mkdir(exist_ok=True)
        _unpack_all(root, names, image_column, unpacked, progress)
        if not unpacked.images:
            raise UserError(f"Found no pictures to unpack. {unpacked.problems[0]}.")
    except BaseException as error:  # half a dataset would pass for a whole one
        for made in [target] if is_new else list(target.iterdir()):
            if made.is_dir():
                shutil.rmtree(made, ignore_errors=True)
            else:
                made.unlink(missing_ok=True)
        if isinstance(error, OSError):
            raise UserError(f"Cannot unpack to {target}: {error.strerror}.") from error
        raise
    return unpacked


def _parquet_files(source: Path, progress: Progress) -> tuple[Path, list[str]]:
    if source.is_file():
        return source.parent, [source.name]
    names = [n for n in list_files(source, progress).others if n.lower().endswith(".parquet")]
    if not names:
        raise UserError(f"There are no Parquet files in {source}.")
    return source, sorted(names, key=natural_order)


def _unpack_all(
    root: Path, names: list[str], image_column: str, unpacked: Unpacked, progress: Progress
) -> None:
    by_folder = defaultdict(list)
    for name in names:
        by_folder[unpacked.folder / _folder_for(name)].append(name)
    for path, shards in by_folder.items():
        folder = _PictureFolder(path)
        for name in shards:
            try:
                with parquet_files.opened(root / name) as file:
                    progress.stage(f"Unpacking {name}", file.metadata.num_rows)
                    causes = folder.take_in(file, image_column, progress)
            except UnreadableFile as error:
                causes = [str(error)]
            unpacked.problems += [Problem(name, cause) for cause in causes]
        unpacked.images += folder.finish()
    for card in CARDS:  # it may have the names of the classes
        if (root / card).is_file():
            shutil.copyfile(root / card, unpacked.folder / card)


def _folder_for(name: str) -> PurePosixPath:
    """`data/train-00000-of-00002.parquet` and `train/0000.parquet` both give `train`."""
    path = PurePosixPath(name)
    steps = [*path.parent.parts, _UNFIT.sub("_", _SHARD.sub("", path.stem))]
    return PurePosixPath(*(step for step in steps if step not in ("data", "metadata")))


class _PictureFolder:
    """One split's pictures, and the rows that go with them."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._stems: set[str] = set()
        self._rows: list[pa.Table] = []
        self._features: dict[str, object] = {}

    def take_in(self, file: pq.ParquetFile, image_column: str, progress: Progress) -> list[str]:
        """What had to be left out, for people."""
        schema = file.schema_arrow
        column = _picture_column(schema, image_column)
        packed = [each.name for each in schema if parquet_files.holds_bytes(each.type)]
        kept = [name for name in schema.names if name not in packed]
        # A column of that name says what the pictures were called, and makes way for the new one.
        headings = [f"former_{name}" if name == NAME_COLUMN else name for name in kept]
        self._features |= {
            k: v for k, v in parquet_files.features_of(schema).items() if k in headings
        }
        named = next((n for n in image_headings(kept) if schema.field(n).type == pa.string()), "")
        empty = 0
        for batch in file.iter_batches(BATCH_ROWS, columns=[column, *kept]):
            former = batch[named].to_pylist() if named else [None] * len(batch)
            names = list(map(self._write, batch[column].to_pylist(), former))
            columns = [pa.array(names, pa.string()), *batch.select(kept).columns]
            rows = pa.table(columns, [NAME_COLUMN, *headings])
            self._rows.append(rows.filter(rows[NAME_COLUMN].is_valid()))
            empty += names.count(None)
            progress.advance(len(batch))
        causes = [f"left out {counted(empty, 'row')} without a picture"] if empty else []
        if others := [f"“{name}”" for name in packed if name != column]:
            causes.append(f"unpacked “{column}”, and left out the files under {some_of(others)}")
        return causes if file.metadata.num_rows else ["it has no rows"]

    def finish(self) -> int:
        """How many pictures it has, once their table is written."""
        if not self._stems:
            return 0
        try:
            table = pa.concat_tables(self._rows, promote_options="permissive").combine_chunks()
        except pa.ArrowException as error:
            raise UserError(f"The files for {self._path.name} differ in their columns.") from error
        described = {"info": {"features": self._features}}
        metadata = {parquet_files.FEATURES_KEY: json.dumps(described)} if self._features else {}
        with (self._path / "metadata.parquet").open("xb") as file:
            pq.write_table(table.replace_schema_metadata(metadata), file)
        return len(table)

    def _write(self, cell: Any, former: str | None) -> str | None:
        """The file's name, or None if there is no picture. Its bytes stay as they are."""
        is_feature = isinstance(cell, dict)
        picture, former = (cell["bytes"], cell["path"] or former) if is_feature else (cell, former)
        # Only the last part of a name is used, so that it leads nowhere else.
        name = PurePosixPath(_UNFIT.sub("_", PureWindowsPath(former or "").name.strip()))
        stem, suffix = (name.stem, name.suffix) if is_file_name(name.name) else (name.name, "")
        if not (picture and (suffix := suffix or _suffix_for(picture))):
            return None
        stem = stem[:LONGEST_STEM] or f"{len(self._stems):06}"
        stems = (f"{stem}-{len(self._stems) + n}" if n else stem for n in count())
        stem = next(each for each in stems if fold(each) not in self._stems)
        self._stems.add(fold(stem))
        self._path.mkdir(parents=True, exist_ok=True)
        with (self._path / (stem + suffix)).open("xb") as file:
            file.write(picture)
        return stem + suffix


def _picture_column(schema: pa.Schema, asked: str) -> str:
    columns = parquet_files.picture_columns(schema)
    if asked and asked not in columns:
        raise UnreadableFile(f"it has no pictures under “{asked}”")
    if not columns:
        raise UnreadableFile("it has no column of pictures")
    return asked or [*image_headings(columns), *columns][0]


def _suffix_for(picture: bytes) -> str:
    """By its first bytes. Empty if it is no picture."""
    try:
        with Image.open(io.BytesIO(picture)) as image:
            kind = (image.format or "").lower()
    except (OSError, ValueError, Image.DecompressionBombError):
        return ""
    suffix = {"jpeg": ".jpg", "mpo": ".jpg", "jpeg2000": ".jp2"}.get(kind, f".{kind}")
    return suffix if is_file_name(suffix) else ""
