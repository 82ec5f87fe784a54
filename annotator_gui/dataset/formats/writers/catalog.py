"""The formats that can be written. A new one is a module here and a line in `WRITERS`."""

from collections.abc import Callable
from dataclasses import dataclass

from annotator_gui.dataset.formats.writers import changes, lossless, tables, txt, xmp
from annotator_gui.dataset.formats.writers.draft import Draft


@dataclass(frozen=True)
class Writer:
    title: str
    purpose: str
    write: Callable[[Draft], None]
    suffix: str = ""  # of its one file; without, it writes a file for each image into a folder
    holds_predictions: bool = False
    holds_exclusions: bool = False
    extends: tuple[str, ...] = ()  # the readers' formats to which its files add, beside the images


WRITERS = {
    "csv": Writer(
        "CSV with tag lists",
        "A row for each image, its tags joined by |.",
        tables.write_lists,
        ".csv",
        holds_predictions=True,
    ),
    "one-hot": Writer(
        "CSV with a column for each tag",
        "1 for yes, 0 for no, blank for unknown.",
        tables.write_one_hot,
        ".csv",
    ),
    "jsonl": Writer(
        "JSON Lines",
        "Loses nothing: yes, no, unknown, and how each label came.",
        lossless.write,
        ".jsonl",
        holds_predictions=True,
        holds_exclusions=True,
    ),
    "txt": Writer(
        "Text files",
        "A .txt file for each image, in its present order of tags.",
        txt.write_txt,
        extends=("txt",),
    ),
    "xmp": Writer(
        "XMP sidecars",
        "Keywords for photo managers. All else in the files is kept.",
        xmp.write_xmp,
        extends=("xmp", "embedded"),
    ),
    "changes": Writer(
        "Changes only",
        "A CSV that a colleague can import into their copy.",
        changes.write,
        ".csv",
        holds_exclusions=True,
    ),
}
