"""Predictions in a table: a row for each image and tag, a column for each tag, or tag lists."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from annotator_gui.analysis.predictions_file.collector import UNMATCHED, Collector, ScoredTag
from annotator_gui.analysis.predictions_file.layout import Long, Wide, find_layout
from annotator_gui.analysis.predictions_file.score_columns import ScoreColumn, listed
from annotator_gui.dataset.formats.files import UnreadableFile
from annotator_gui.dataset.formats.spreadsheet import read_sheet
from annotator_gui.dataset.formats.tables.columns import Column
from annotator_gui.dataset.formats.tables.grid import Grid, grid_in
from annotator_gui.dataset.formats.tables.image_columns import image_choices
from annotator_gui.dataset.formats.tag_lists import SEPARATORS, split_tags

LAYOUTS = "it needs the columns image, tag and score, or image and a column for each tag"
USUAL_HEADINGS = ("image", "tag", "score")  # of a table that has none


def read_table(path: Path, collector: Collector) -> None:
    grid = _grid(path, collector)
    image = _image_column(grid, collector)
    others = [c for c in grid.columns if c.heading and c is not image and c.cells != image.cells]
    columns = [ScoreColumn(column.heading, column.sample) for column in others]
    layout = find_layout(columns, len(set(image.cells)) < len(image.cells), collector)
    if isinstance(layout, Wide):
        collector.scores_are_called(layout.name)
        cells, lines = {column.heading: column.cells for column in others}, [*map(int, grid.lines)]
        headed = layout.columns + layout.strangers
        scores = np.full((len(lines), len(headed)), np.nan)
        for place, column in enumerate(layout.columns):
            scores[:, place] = collector.numbers(cells[column.heading], lines)
        collector.add_matrix(image.cells, list(map(layout.tag_of, headed)), scores)
    elif layout:
        unread = [c for c in columns if c not in (layout.tag, layout.rank) and c.has_fractions]
        if unread and not layout.score:
            ignored = unread[0].heading
            collector.report(0, f"the column {ignored!r} is ignored; call it score to use it")
        collector.add_entries(list(_entries(grid, image, layout, collector)))
    else:
        raise UnreadableFile(f"{LAYOUTS}, but no column is called tag or after one of the tags")


def _grid(path: Path, collector: Collector) -> Grid:
    """The rows that can be used, under headings that all differ."""
    sheet = read_sheet(path, collector.index.knows)
    for line, fault in sheet.faults.items():
        collector.report(line, fault)
    grid = grid_in(sheet, collector.index)
    width = len(grid.columns)
    if not grid.has_headings and width > len(USUAL_HEADINGS):
        raise UnreadableFile(f"it has no headings: {LAYOUTS}")
    seen: Counter[str] = Counter()
    for place, column in enumerate(grid.columns):
        heading = column.heading if grid.has_headings else USUAL_HEADINGS[place]
        seen[heading] += 1
        # A heading that comes again is "cat (2)", to tell apart tables that are side by side.
        column.heading = (
            f"{heading} ({seen[heading]})" if heading and seen[heading] > 1 else heading
        )
    for row, cells in grid.overflow.items():
        cause = f"it has {width + len(cells)} cells under {width} headings"
        collector.report(int(grid.lines[row]), cause)
    if grid.overflow:
        grid = grid.with_rows([row for row in range(len(grid.lines)) if row not in grid.overflow])
    if not grid.lines:
        raise UnreadableFile(str(collector.problems[0]) if collector.problems else "it is empty")
    return grid


def _image_column(grid: Grid, collector: Collector) -> Column:
    choices = image_choices(grid.columns, collector.index)
    rivals = [column for choice in choices for column in choice.columns] or grid.columns[:1]
    if rivals[1:]:
        headings = listed(column.heading for column in rivals)
        raise UnreadableFile(f"two columns or more may name its images ({headings}): keep one")
    return rivals[0]


def _entries(grid: Grid, image: Column, layout: Long, collector: Collector) -> Iterator[ScoredTag]:
    """Without scores or ranks, the order of the file ranks each image's tags."""
    cells = {column.heading: column.cells for column in grid.columns}
    score, tag_cells = layout.score, cells[layout.tag.heading]
    separator = _separator(tag_cells, collector)
    tags_in = {
        cell: [cell] if collector.column_of(cell) != UNMATCHED else split_tags(cell, separator)
        for cell in set(tag_cells)
    }
    blank = [""] * len(tag_cells)
    scores, ranks = (cells[each.heading] if each else blank for each in (score, layout.rank))
    collector.scores_are_called(score.heading if score else "")
    rows = zip(map(int, grid.lines), image.cells, tag_cells, scores, ranks, strict=True)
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


def _separator(cells: Sequence[str], collector: Collector) -> str:
    """The one that yields the most tags of the dataset, which settles what a space means."""
    sample = [cell for cell in dict.fromkeys(cells) if collector.column_of(cell) == UNMATCHED]

    def merit(separator: str) -> int:
        tags = [tag for cell in sample[:200] for tag in split_tags(cell, separator)]
        known = sum(collector.column_of(tag) != UNMATCHED for tag in tags)
        return 2 * known - len(tags)

    return max(sorted(SEPARATORS.values()), key=merit)  # a tie goes to not splitting
