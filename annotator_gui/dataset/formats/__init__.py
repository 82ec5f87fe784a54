"""Reading and writing the label formats that people have."""

import csv
from pathlib import Path

from annotator_gui.dataset.dataset import Imported
from annotator_gui.dataset.labels import NO, YES, Labels, Split
from annotator_gui.dataset.listing import Listing
from annotator_gui.errors import Problem
from annotator_gui.progress import SILENT, Progress


def read_labels(
    listing: Listing, labels: Path | None = None, progress: Progress = SILENT
) -> Imported:
    """The labels in the file `labels`, or else those found in the dataset's folder."""
    tables = sorted(name for name in listing.others if name.endswith(".csv"))
    if not labels and not tables:
        return Imported(Labels.unlabelled(len(listing.images)))
    path = labels or listing.root / ("labels.csv" if "labels.csv" in tables else tables[0])
    progress.stage("Reading labels")
    with path.open(encoding="utf-8-sig", newline="") as file:
        reader = csv.DictReader(file)
        records = list(reader)
        image, *columns = reader.fieldnames or [""]
    rows = {name.rpartition("/")[2]: row for row, name in enumerate(listing.images)}
    rows |= {name: row for row, name in enumerate(listing.images)}
    columns = [column for column in columns if column != "split"]
    lists = "tags" in columns
    tag_lists = [
        [tag for tag in record["tags"].split("|") if tag]
        if lists
        else [column for column in columns if record[column] == "1"]
        for record in records
    ]
    tags = sorted({tag for tags in tag_lists for tag in tags}) if lists else columns
    place = {tag: column for column, tag in enumerate(tags)}
    found = Imported(Labels.unlabelled(len(listing.images), tags), "csv", f"tags in {path.name}")
    found.files = [path]
    splits = {split.word: split for split in Split} | {"val": Split.VALIDATION}
    for record, present in zip(records, tag_lists, strict=True):
        if (row := rows.get(record[image])) is None:
            found.problems.append(Problem(path.name, f"there is no image {record[image]}"))
            continue
        found.labels.splits[row] = splits.get(record.get("split", ""), Split.NONE)
        if present or not lists:
            found.labels.complete[row] = True
            found.labels.states[row] = NO
            found.labels.states[row, [place[tag] for tag in present]] = YES
    return found
