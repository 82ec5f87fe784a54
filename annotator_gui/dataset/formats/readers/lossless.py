"""Our own JSON Lines, which keep yes, no and unknown, and how each answer came."""

from collections.abc import Iterator
from typing import Any

from annotator_gui.dataset.dataset import Holds
from annotator_gui.dataset.formats.reading import Entry, Reading
from annotator_gui.dataset.formats.search import Search
from annotator_gui.dataset.formats.splits import split_named
from annotator_gui.dataset.formats.tables.json_cells import columns_of_samples
from annotator_gui.dataset.formats.tables.table import FIELD_PREFIX
from annotator_gui.dataset.labels import Origin

ANSWER_KEYS = (
    *("tags", "no", "unknown", "complete", "labelled"),
    *("origin", "origins", "split", "excluded"),
)
FILE_KEYS = ("vocabulary", "parents")  # on the first line
SIGNATURE = frozenset({"image", "tags", "complete", "origin"})
OWN_KEYS = SIGNATURE.union(ANSWER_KEYS, FILE_KEYS, ["predicted_tags"])


def read(search: Search) -> Iterator[Reading]:
    for name in search.json_files():
        with search.trying(name):
            document = search.json(name)
            records = document if isinstance(document, list) else [document]
            if not any(isinstance(r, dict) and r.keys() >= SIGNATURE for r in records[:10]):
                continue
            reading = Reading("tags", name, holds=~Holds(0))
            vocabulary: list[str] = []
            parents: dict[str, str] = {}
            others = []
            for number, record in enumerate(records, 1):
                where = f"{name}, sample {number}"
                with search.trying(where, "an exported sample"):
                    vocabulary += _texts(record, "vocabulary")
                    parents |= {tag: str(up) for tag, up in record.get("parents", {}).items()}
                    reading.entries.append(_entry(record, where))
                    others.append(
                        {
                            k.removeprefix(FIELD_PREFIX): record[k]
                            for k in record
                            if k not in OWN_KEYS
                        }
                    )
            reading.vocabulary, reading.parents = vocabulary, parents
            reading.fields = {column.heading: column.cells for column in columns_of_samples(others)}
            search.take(name)
            yield reading


def _entry(record: dict[str, Any], where: str) -> Entry:
    return Entry(
        image=str(record["image"]),
        yes=_texts(record, "tags"),
        no=_texts(record, "no"),
        unknown=_texts(record, "unknown"),
        complete=record["complete"] is True,
        where=where,
        split=split_named(record.get("split") or ""),
        origin=_origin(record["origin"]),
        origins={tag: _origin(word) for tag, word in record.get("origins", {}).items()},
        excluded=record.get("excluded") is True,
    )


def _origin(word: str) -> Origin:
    if (name := word.strip().upper()) not in Origin.__members__:
        raise ValueError(f"the origin “{word}” is not imported, typed, accepted or bulk")
    return Origin[name]


def _texts(record: dict[str, Any], key: str) -> list[str]:
    texts = record.get(key) or []
    if not isinstance(texts, list) or not all(isinstance(text, str) for text in texts):
        raise TypeError(f"“{key}” is not a list of tags")
    return texts
