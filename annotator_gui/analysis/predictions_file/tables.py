"""Predictions in a table: a row for each image and tag, a column for each tag, or tag lists."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from annotator_gui.analysis.predictions_file.collector import UNMATCHED, Collector, Entry
from annotator_gui.analysis.predictions_file.fields import IMAGE, RANK, SCORE, TAG, named, number
from annotator_gui.dataset.formats.files import UnreadableFile
from annotator_gui.dataset.formats.spreadsheet import SAMPLE_LINES, Sheet, read_sheet
from annotator_gui.dataset.formats.tag_lists import SEPARATORS, split_tags

LAYOUTS = "it needs the columns image, tag and score, or image and a column for each tag"


@dataclass
class _Table:
    headings: list[str]
    rows: list[list[str]]  # each as long as `headings`
    lines: list[int]

    def cells(self, heading: str) -> list[str]:
        place = self.headings.index(heading)
        return [row[place] for row in self.rows]


def read_table(path: Path, collector: Collector) -> None:
    sheet = read_sheet(path, collector.index.knows)
    for line, fault in sheet.faults.items():
        collector.report(line, fault)
    table = _below_headings(sheet, collector)
    image = _image_heading(table, collector)
    others = [heading for heading in table.headings if heading and heading != image]
    tag, score, rank = (named(others, words)[:1] for words in (TAG, SCORE, RANK))
    prefix = _shared_prefix(others, collector)
    known = [name for name in others if collector.column_of(name.removeprefix(prefix)) != UNMATCHED]
    # A dataset may well have a tag called "label" or "score".
    if known and (not tag or len(known) > len(tag + score + rank)):
        collector.scores_are_called(prefix)
        scores = np.full((len(table.rows), len(others)), np.nan)
        for place, heading in enumerate(others):
            if heading in known:
                scores[:, place] = collector.numbers(table.cells(heading), table.lines)
        tags = [heading.removeprefix(prefix) for heading in others]
        collector.add_matrix(table.cells(image), tags, scores)
    elif tag:
        if not score and (unread := _numeric(table, set(others) - {*tag, *rank})):
            collector.report(0, f"the column {unread[0]!r} is ignored; call it score to use it")
        collector.add_entries(list(_entries(table, image, tag[0], score, rank, collector)))
    else:
        raise UnreadableFile(f"{LAYOUTS}, but no column is called tag or after one of the tags")


def _below_headings(sheet: Sheet, collector: Collector) -> _Table:
    """Titles above the headings are skipped. Without headings, columns are image, tag, score."""
    headings, start = ["image", "tag", "score"], 0
    for place, row in enumerate(sheet.rows[:SAMPLE_LINES]):
        cells = [cell.strip() for cell in row]
        if sum(map(bool, cells)) < 2:
            continue
        has_words = named(cells, IMAGE) and not collector.index.knows(cells[0])
        has_tags = not cells[0] or sum(collector.column_of(c) != UNMATCHED for c in cells) > 1
        if has_words or (has_tags and not collector.index.knows(cells[0])):
            headings, start = cells, place + 1
            break
        if any(map(collector.index.knows, cells)):
            if len(cells) > len(headings):
                raise UnreadableFile(f"it has no headings: {LAYOUTS}")
            if place and len(above := sheet.rows[place - 1]) == len(cells) and _are_words(above):
                headings, start = [cell.strip() for cell in above], place
            else:
                headings = headings[: len(cells)]
            break
    if repeated := [name for name in set(headings) if name and headings.count(name) > 1]:
        raise UnreadableFile(f"it has two columns called {repeated[0]!r}")
    table = _Table(headings, [], [])
    width = len(headings)
    for row, line in zip(sheet.rows[start:], sheet.lines[start:], strict=True):
        if len(row) > width and "".join(row[width:]).strip():
            collector.report(line, f"it has {len(row)} cells under {width} headings")
        elif row != headings:  # files that were joined end to end repeat them
            table.rows.append(row + [""] * (width - len(row)))
            table.lines.append(line)
    if not table.rows:
        raise UnreadableFile(str(collector.problems[0]) if collector.problems else "it is empty")
    return table


def _are_words(cells: list[str]) -> bool:
    return bool(named(cells, TAG + SCORE))


def _image_heading(table: _Table, collector: Collector) -> str:
    """A heading decides before the cells do: a rank or a row number may pass for an image's id."""
    sample = table.rows[:: len(table.rows) // SAMPLE_LINES + 1]

    def images_under(heading: str) -> int:
        place = table.headings.index(heading)
        return sum(collector.index.knows(row[place].strip()) for row in sample)

    return max(named(table.headings, IMAGE) or table.headings[:2], key=images_under)


def _shared_prefix(headings: list[str], collector: Collector) -> str:
    """The "prob_" of "prob_cat" and "prob_dog"."""
    if any(collector.column_of(heading) != UNMATCHED for heading in headings):
        return ""
    shared = os.path.commonprefix(headings)  # noqa: RUF071 (these are not paths)
    return shared[: max(map(shared.rfind, "_.: ")) + 1]


def _numeric(table: _Table, headings: set[str]) -> list[str]:
    found = []
    for heading in sorted(headings):
        try:
            if any(number(cell) % 1 > 0 for cell in table.cells(heading)[:SAMPLE_LINES]):
                found.append(heading)
        except ValueError:
            continue
    return found


def _entries(
    table: _Table, image: str, tag: str, score: list[str], rank: list[str], collector: Collector
) -> Iterator[Entry]:
    """Without scores or ranks, the order of the file ranks each image's tags."""
    tag_cells = table.cells(tag)
    separator = _separator(tag_cells, collector)
    tags_in = {
        cell: [cell] if collector.column_of(cell) != UNMATCHED else split_tags(cell, separator)
        for cell in set(tag_cells)
    }
    blank = [""] * len(tag_cells)
    scores, ranks = (table.cells(found[0]) if found else blank for found in (score, rank))
    collector.scores_are_called("".join(score))
    rows = zip(table.lines, table.cells(image), tag_cells, scores, ranks, strict=True)
    order = 0
    for line, name, cell, value, place in rows:
        tags = tags_in[cell]
        if not tags:
            yield Entry(line, name, "")
        elif not score:
            for each in tags:
                order += 1
                yield Entry(line, name, each, rank=place or order)
        elif len(values := _scores_in(value, separator, len(tags))) == len(tags):
            for each, own in zip(tags, values, strict=True):
                yield Entry(line, name, each, own, place or None)
        else:
            collector.report(line, f"it has {len(tags)} tags but {len(values)} scores")


def _scores_in(cell: str, separator: str, tags: int) -> list[str]:
    if tags == 1 and not cell.startswith("["):
        return [cell] if cell.strip() else []
    return cell.strip("[] ").replace(separator.strip() or ",", " ").replace(", ", " ").split()


def _separator(cells: list[str], collector: Collector) -> str:
    """The one that yields the most tags of the dataset, which settles what a space means."""
    sample = [cell for cell in dict.fromkeys(cells) if collector.column_of(cell) == UNMATCHED]

    def merit(separator: str) -> int:
        tags = [tag for cell in sample[:200] for tag in split_tags(cell, separator)]
        known = sum(collector.column_of(tag) != UNMATCHED for tag in tags)
        return 2 * known - len(tags)

    return max(sorted(SEPARATORS.values()), key=merit)  # a tie goes to not splitting
