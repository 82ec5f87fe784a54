"""Predictions as JSON: one record for each image, or for each image and tag."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

from annotator_gui.analysis.predictions_file.collector import Collector, ScoredTag
from annotator_gui.analysis.predictions_file.layout import Long, Wide, find_layout
from annotator_gui.analysis.predictions_file.score_columns import ScoreColumn
from annotator_gui.dataset.formats.files import (
    UnreadableFile,
    parse_json,
    read_json_lines,
    read_text,
)
from annotator_gui.dataset.formats.spreadsheet import cell_text
from annotator_gui.dataset.formats.tables.columns import sampled
from annotator_gui.dataset.formats.tables.headings import (
    PREDICTED,
    SCORE_WORDS,
    TAG_WORDS,
    among,
    image_headings,
)
from annotator_gui.dataset.formats.tag_lists import split_tags

Scored = tuple[Any, Any, Any]  # a tag, its score and its rank


class _Record(NamedTuple):
    line: int
    image: str
    fields: dict[str, Any]  # all but the image


class _Unclear(Exception):
    """A record that cannot be understood, and why."""


def read_records(path: Path, collector: Collector) -> None:
    """JSON Lines, a list of records, or an object from each image to its tags."""
    text = read_text(path)
    try:
        document = parse_json(text)
    except UnreadableFile:
        records, faults = read_json_lines(path)
        if not any(isinstance(record, dict) for record in records.values()):
            raise
        for line, fault in faults.items():
            collector.report(line, fault)
        _collect(_by_image(records.items(), collector), collector)
        return
    if isinstance(document, dict) and not image_headings(document):
        by_image = [
            _Record(0, image, said if isinstance(said, dict) else {"tags": said})
            for image, said in document.items()
        ]
    else:
        listed = document if isinstance(document, list) else [document]
        by_image = _by_image(((0, record) for record in listed), collector)
    _collect(by_image, collector)


def _by_image(records: Iterable[tuple[int, Any]], collector: Collector) -> list[_Record]:
    found = []
    for line, record in records:
        if isinstance(record, dict) and (keys := image_headings(record)):
            found.append(_Record(line, cell_text(record.pop(keys[0])), record))
        else:
            collector.report(line, 'a record has no "image"')
    return found


def _collect(records: list[_Record], collector: Collector) -> None:
    """The keys are chosen for the whole file, so that no record falls back on its true tags."""
    values = defaultdict(list)
    for record in records:
        for key, value in record.fields.items():
            values[key].append(value)
    columns = [ScoreColumn(key, sampled(cells)) for key, cells in values.items()]
    has_repeats = len({record.image for record in records}) < len(records)
    layout = find_layout(columns, has_repeats, collector)
    entries = []
    for line, image, fields in records:
        try:
            found = [
                ScoredTag(line, image, cell_text(tag), *rest)
                for tag, *rest in _read(fields, layout, collector)
            ]
            entries += found or [ScoredTag(line, image, "")]
        except _Unclear as error:
            collector.report(line, str(error))
    collector.add_entries(entries)


def _read(fields: dict[str, Any], layout: Wide | Long | None, collector: Collector) -> list[Scored]:
    """What a record says of its image."""
    if isinstance(layout, Wide):
        collector.scores_are_called(layout.name)
        headed = [
            column for column in layout.columns + layout.strangers if column.heading in fields
        ]
        if fields and not headed:
            raise _Unclear("a record has none of the model's scores")
        return [(layout.tag_of(column), fields[column.heading], None) for column in headed]
    if layout is None:
        if any(isinstance(value, list) for value in fields.values()):
            raise _Unclear('a record has no "tags" to go with its scores')
        return _listed(fields, collector)
    if layout.tag.heading not in fields:
        raise _Unclear(f'a record has no "{layout.tag.heading}"')
    tags, scores, rank = (
        column and fields.get(column.heading) for column in (layout.tag, layout.score, layout.rank)
    )
    collector.scores_are_called((layout.score or layout.tag).heading)
    if scores is None or isinstance(tags, dict):
        return _listed(tags, collector)
    if not isinstance(tags, list):
        return [(tags, scores, rank)]
    if not isinstance(scores, list) or len(scores) != len(tags):
        raise _Unclear("its tags and its scores differ in number")
    return [(tag, score, None) for tag, score in zip(tags, scores, strict=True)]


def _listed(tags: Any, collector: Collector) -> list[Scored]:
    """From {tag: score}, [tag], [[tag, score]] or [{"tag": tag, "score": score}]."""
    if isinstance(tags, dict):
        return [(tag, score, None) for tag, score in tags.items()]
    items = tags if isinstance(tags, list) else split_tags(cell_text(tags), "|")
    found: list[Scored] = []
    for place, item in enumerate(items, 1):
        if isinstance(item, list) and len(item) == 2:
            found.append((item[0], item[1], None))
        elif isinstance(item, dict) and (tag_keys := among(item, (*PREDICTED, *TAG_WORDS, "name"))):
            score_key = "".join(among(item, SCORE_WORDS)[:1])
            collector.scores_are_called(score_key)
            found.append((item[tag_keys[0]], item.get(score_key, 1), None if score_key else place))
        elif isinstance(item, str | int):
            found.append((item, 1, place))
        else:
            raise _Unclear('a tag must be a name, a [tag, score] pair, or {"tag": …, "score": …}')
    return found
