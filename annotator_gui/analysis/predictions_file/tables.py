"""Predictions in a table: a row for each image and tag, a column for each tag, or tag lists."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from annotator_gui.analysis.predictions_file.collector import UNMATCHED, Collector, ScoredTag
from annotator_gui.analysis.predictions_file.columns import ScoreColumn, sampled
from annotator_gui.analysis.predictions_file.headings import IMAGE, SCORE, TAG, is_made_of, named
from annotator_gui.analysis.predictions_file.layout import Long, Wide, find_layout
from annotator_gui.dataset.formats.files import UnreadableFile
from annotator_gui.dataset.formats.spreadsheet import SAMPLE_LINES, Spreadsheet, read_sheet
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
    sample = _Table(table.headings, list(sampled(table.rows)), [])
    columns = [
        ScoreColumn(heading, sample.cells(heading))
        for heading in table.headings
        if heading and heading != image and not _repeats_images(table, heading, image)
    ]
    images = table.cells(image)
    layout = find_layout(columns, len(set(images)) < len(images), collector)
    if isinstance(layout, Wide):
        collector.scores_are_called(layout.name)
        headed = layout.columns + layout.strangers
        scores = np.full((len(table.rows), len(headed)), np.nan)
        for place, column in enumerate(layout.columns):
            scores[:, place] = collector.numbers(table.cells(column.heading), table.lines)
        collector.add_matrix(images, list(map(layout.tag_of, headed)), scores)
    elif layout:
        unread = [c for c in columns if c not in (layout.tag, layout.rank) and c.has_fractions]
        if unread and not layout.score:
            ignored = unread[0].heading
            collector.report(0, f"the column {ignored!r} is ignored; call it score to use it")
        collector.add_entries(list(_entries(table, image, layout, collector)))
    else:
        raise UnreadableFile(f"{LAYOUTS}, but no column is called tag or after one of the tags")


def _below_headings(sheet: Spreadsheet, collector: Collector) -> _Table:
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
    table = _Table(_numbered(headings), [], [])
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
    return any(is_made_of(cell, TAG + SCORE) for cell in cells)


def _image_heading(table: _Table, collector: Collector) -> str:
    """A heading decides before the cells do: a rank or a row number may pass for an image's id."""
    sample = table.rows[:: len(table.rows) // SAMPLE_LINES + 1]

    def images_under(heading: str) -> int:
        place = table.headings.index(heading)
        return sum(collector.index.knows(row[place].strip()) for row in sample)

    return max(named(table.headings, IMAGE) or table.headings[:2], key=images_under)


def _numbered(headings: list[str]) -> list[str]:
    """A heading that comes again is "cat (2)", to tell apart tables that are side by side."""
    seen: Counter[str] = Counter()
    numbered = []
    for heading in headings:
        seen[heading] += 1
        numbered.append(
            f"{heading} ({seen[heading]})" if heading and seen[heading] > 1 else heading
        )
    return numbered


def _repeats_images(table: _Table, heading: str, image: str) -> bool:
    if image not in (f"{heading} (2)", heading.removesuffix(" (2)")):
        return False
    if table.cells(heading) != table.cells(image):
        raise UnreadableFile(f"its two columns called {min(image, heading)!r} differ")
    return True


def _entries(table: _Table, image: str, layout: Long, collector: Collector) -> Iterator[ScoredTag]:
    """Without scores or ranks, the order of the file ranks each image's tags."""
    score, tag_cells = layout.score, table.cells(layout.tag.heading)
    separator = _separator(tag_cells, collector)
    tags_in = {
        cell: [cell] if collector.column_of(cell) != UNMATCHED else split_tags(cell, separator)
        for cell in set(tag_cells)
    }
    blank = [""] * len(tag_cells)
    scores, ranks = (table.cells(each.heading) if each else blank for each in (score, layout.rank))
    collector.scores_are_called(score.heading if score else "")
    rows = zip(table.lines, table.cells(image), tag_cells, scores, ranks, strict=True)
    order = 0
    for line, name, cell, value, place in rows:
        tags = tags_in[cell]
        if not tags:
            yield ScoredTag(line, name, "")
        elif not score:
            for each in tags:
                order += 1
                yield ScoredTag(line, name, each, rank=place or order)
        elif len(values := _scores_in(value, separator, len(tags))) == len(tags):
            for each, own in zip(tags, values, strict=True):
                yield ScoredTag(line, name, each, own, place or None)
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
