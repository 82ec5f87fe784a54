"""The savers for files that each hold one table."""

from pathlib import Path

from annotator_gui.dataset.dataset import Imported
from annotator_gui.dataset.formats.layout import Layout
from annotator_gui.dataset.formats.savers.corrections import Corrections
from annotator_gui.dataset.formats.savers.tables.correcting import save_tables
from annotator_gui.dataset.formats.savers.tables.delimited import DelimitedRecords
from annotator_gui.dataset.formats.savers.tables.json_records import JsonRecords
from annotator_gui.dataset.formats.savers.tables.records import FileRecords


def save_spreadsheets(corrections: Corrections) -> None:
    save_tables(corrections, _spreadsheet)


def save_samples(corrections: Corrections) -> None:
    save_tables(corrections, JsonRecords)


def save_parquet(corrections: Corrections) -> None:
    # pyarrow and openpyxl are slow to import, and seldom needed.
    from annotator_gui.dataset.formats.savers.tables.parquet import ParquetRecords

    save_tables(corrections, ParquetRecords)


def _spreadsheet(path: Path, layout: Layout, imported: Imported) -> FileRecords:
    if layout.storage.delimiter:
        return DelimitedRecords(path, layout, imported)
    from annotator_gui.dataset.formats.savers.tables.workbook import WorkbookRecords

    return WorkbookRecords(path, layout, imported)
