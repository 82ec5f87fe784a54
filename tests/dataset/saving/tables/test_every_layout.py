"""Random edits to each layout in each kind of file, against sets of tags that the test keeps."""

import csv
import io
import json
import random

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from annotator_gui import api

IMAGES = "abcdefgh"  # the last two have no row, and the first three are never edited
START = dict(zip(IMAGES, [["cat", "dog"], ["dog", "owl"], ["owl"]] * 2, strict=False))
TAGS = ["cat", "dog", "owl", "bat"]


def as_lists(image, tags):
    return [{"image": image, "tags": "|".join(tags)}]


def as_cells(image, tags):
    return [{"image": image, "tag1": tags[0], "tag2": (tags[1:] or [None])[0]}]


def as_rows(image, tags):
    return [{"image": image, "tag": tag} for tag in tags]


def as_answers(image, tags):
    return [{"image": image, "tag": tag, "present": int(tag in tags)} for tag in TAGS]


def as_columns(image, tags):
    return [{"image": image} | {tag: int(tag in tags) for tag in TAGS}]


def tags_in(layout, row):
    if layout is as_columns:
        return {key for key, cell in row.items() if str(cell) == "1"}
    cells = [cell for key, cell in row.items() if key.startswith("tag") and cell]
    return set("|".join(cells).split("|")) - {""} if str(row.get("present", 1)) == "1" else set()


def write(file, rows):
    if file.suffix == ".csv":
        writer = csv.DictWriter(text := io.StringIO(), rows[0])
        writer.writeheader()
        writer.writerows(rows)
        file.write_text(text.getvalue(), newline="")
    elif file.suffix == ".xlsx":
        book = openpyxl.Workbook()
        for cells in (rows[0], *(row.values() for row in rows)):
            book.active.append(list(cells))
        book.save(file)
    elif file.suffix == ".json":
        file.write_text(json.dumps(rows, indent=1))
    else:
        pq.write_table(pa.Table.from_pylist(rows), file)


def read(file):
    if file.suffix == ".csv":
        return list(csv.DictReader(file.read_text().splitlines(), strict=True))
    if file.suffix == ".xlsx":
        headings, *rows = openpyxl.load_workbook(file).active.values
        return [{h: c for h, c in zip(headings, row, strict=True) if h} for row in rows if any(row)]
    return (
        json.loads(file.read_text()) if file.suffix == ".json" else pq.read_table(file).to_pylist()
    )


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("suffix", ["csv", "xlsx", "json", "parquet"])
@pytest.mark.parametrize("layout", [as_lists, as_cells, as_rows, as_answers, as_columns])
def test_other_programs_read_the_edits(folder, layout, suffix, seed):
    rng, file = random.Random(f"{layout.__name__}{suffix}{seed}"), folder.root / f"labels.{suffix}"
    folder.images(*(f"{image}.jpg" for image in IMAGES))
    rows = [row for image, tags in START.items() for row in layout(f"{image}.jpg", tags)]
    write(file, [row | {"site": f"site {row['image'][0]}"} for row in rows])
    model = {image: set(START.get(image, ())) for image in IMAGES}
    for turn in range(3):
        edits = []
        for new in (f"new{turn}{letter}" for letter in "wxyz"):
            image, tag = (
                rng.choice(IMAGES[3:]),
                rng.choice([*sorted(set().union(*model.values())), new]),
            )
            if tag != new and rng.random() < 0.25:
                # The tags of the first images stay apart, and so show the layout.
                is_spare = all(tag not in model[first] for first in IMAGES[:3])
                heir = rng.choice([None, min(model["a"])]) if is_spare else new
                edits.append(f"{tag} > {heir or ''}".strip())
                model = {i: {heir if t == tag else t for t in s} - {None} for i, s in model.items()}
            else:
                edits.append(f"{image} {'-' if tag in model[image] else '+'}{tag}")
                model[image] ^= {tag}
        assert not api.save(folder.edited(*edits)).left, edits
        found = {image: set() for image in IMAGES}
        for row in read(file):
            found[image := row["image"][0]] |= tags_in(layout, row)
            assert (row.get("site") or None) == (f"site {image}" if image in START else None)
        assert found == model, edits
