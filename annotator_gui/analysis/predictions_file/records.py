"""Predictions as JSON: one record for each image, or for each image and tag."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from annotator_gui.analysis.predictions_file.collector import Collector, Entry
from annotator_gui.analysis.predictions_file.fields import IMAGE, RANK, SCORE, TAG, named
from annotator_gui.dataset.formats.files import (
    UnreadableFile,
    parse_json,
    read_json_lines,
    read_text,
)
from annotator_gui.dataset.formats.spreadsheet import cell_text
from annotator_gui.dataset.formats.tag_lists import split_tags

Scored = tuple[Any, Any, Any]  # a tag, its score and its rank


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
        _collect(records.items(), collector)
        return
    if isinstance(document, dict) and not named(document, IMAGE):
        document = [{"image": image, "tags": tags} for image, tags in document.items()]
    listed = document if isinstance(document, list) else [document]
    _collect(((0, record) for record in listed), collector)


def _collect(records: Iterable[tuple[int, Any]], collector: Collector) -> None:
    entries = []
    for line, record in records:
        try:
            if not isinstance(record, dict) or not (keys := named(record, IMAGE)):
                raise _Unclear('a record has no "image"')
            image = cell_text(record.pop(keys[0]))
            found = [
                Entry(line, image, cell_text(t), *rest) for t, *rest in _read(record, collector)
            ]
            entries += found or [Entry(line, image, "")]
        except _Unclear as error:
            collector.report(line, str(error))
    collector.add_entries(entries)


def _read(record: dict[str, Any], collector: Collector) -> list[Scored]:
    """What a record says once its image is taken out."""
    tag_keys, score_keys, rank_keys = (named(record, words) for words in (TAG, SCORE, RANK))
    tags, scores, rank = (record[k[0]] if k else None for k in (tag_keys, score_keys, rank_keys))
    collector.scores_are_called("".join(score_keys[:1]))
    if isinstance(scores, dict):
        return _listed(scores, collector)
    if not tag_keys or isinstance(tags, float):
        if isinstance(scores, list) or not record:
            raise _Unclear('a record has no "tags" to go with its scores')
        return _listed(record, collector)
    if scores is None:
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
        elif isinstance(item, dict) and (tag_keys := named(item, (*TAG, "name"))):
            score_key = "".join(named(item, SCORE)[:1])
            collector.scores_are_called(score_key)
            found.append((item[tag_keys[0]], item.get(score_key, 1), None if score_key else place))
        elif isinstance(item, str | int):
            found.append((item, 1, place))
        else:
            raise _Unclear('a tag must be a name, a [tag, score] pair, or {"tag": …, "score": …}')
    return found
