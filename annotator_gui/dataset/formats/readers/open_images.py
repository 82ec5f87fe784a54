"""Open Images: each row verifies one tag as present or absent, and all else is unknown."""

from collections.abc import Iterator
from itertools import filterfalse

from annotator_gui.dataset.formats.reading import Entry, Reading
from annotator_gui.dataset.formats.search import HoldsNoTags, Search
from annotator_gui.dataset.formats.splits import split_of_file
from annotator_gui.dataset.formats.tables.columns import answer_in
from annotator_gui.dataset.formats.tables.headings import key_of
from annotator_gui.dataset.labels import NO, YES

HEADINGS = ("imageid", "source", "labelname", "confidence")


def read(search: Search) -> Iterator[Reading]:
    for name in filterfalse(_names_classes, search.files(".csv")):
        with search.trying(name, "Open Images' labels"):
            sheet = search.sheet(name)
            keys = [key_of(cell) for row in sheet.rows[:1] for cell in row]
            if {"imageid", "originalurl"} <= set(keys):
                raise HoldsNoTags("it says where Open Images' photos came from, and has no tags")
            if not set(HEADINGS) <= set(keys):
                continue
            search.take(name)
            reading = Reading("Open Images labels", name, split=split_of_file(name))
            tags = _class_names(search, name)
            places = [keys.index(heading) for heading in HEADINGS]
            for line, row in zip(sheet.lines[1:], sheet.rows[1:], strict=True):
                image, source, label, confidence = ((row + [""] * len(keys))[n] for n in places)
                if source == "machine":
                    continue
                tag = [tags.get(label, label)]
                if (answer := answer_in(confidence)) in (YES, NO):
                    yes, no = (tag, []) if answer == YES else ([], tag)
                    reading.entries.append(Entry(image, yes, where=line, no=no))
                else:
                    reading.report(line, f"skipped: the confidence “{confidence}” is not 0 or 1")
            if not reading.entries:
                raise HoldsNoTags("it holds no label that a person has verified")
            yield reading
    cause = "it names Open Images' classes: give the file of annotations"
    search.pass_over(filter(_names_classes, search.files(".csv")), cause)


def _names_classes(name: str) -> bool:
    return "class-descriptions" in name.rpartition("/")[2]


def _class_names(search: Search, name: str) -> dict[str, str]:
    """From the descriptions beside the annotations, or elsewhere in the dataset."""
    files = list(filter(_names_classes, [*search.beside(name), *search.listing.others]))
    names = {row[0]: row[1] for file in files for row in search.sheet(file).rows if len(row) > 1}
    search.take(*files)
    return names
