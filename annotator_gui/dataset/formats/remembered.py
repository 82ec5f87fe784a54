"""A large folder's labels as they were last read, for as long as none of its files has changed."""

import os
from dataclasses import asdict
from pathlib import Path
from typing import Any

from annotator_gui.cache import stamps_of
from annotator_gui.dataset import findings
from annotator_gui.dataset.boxes import Boxes
from annotator_gui.dataset.dataset import Holds, Imported
from annotator_gui.dataset.fields import Fields
from annotator_gui.dataset.formats import partial_rows
from annotator_gui.dataset.formats.own_exports import RECORD
from annotator_gui.dataset.formats.reading import LabelSource
from annotator_gui.dataset.labels import Labels
from annotator_gui.dataset.listing import Listing
from annotator_gui.errors import Problem

VERSION = 8  # raise it whenever the same files would give other labels or arrays
# The others also look inside the images, or at files above the folder.
SELF_CONTAINED = frozenset(
    {
        "txt",
        "caption",
        "csv",
        "json",
        "json-sidecars",
        "jsonl",
        "parquet",
        "fiftyone",
        "coco",
        "cvat",
        "label-studio",
    }
)
REPORTS = ("problems", "doubts", "unused")


class Remembered:
    def __init__(self, listing: Listing, source: LabelSource) -> None:
        self._finding = None
        if len(listing.images) >= findings.LARGE and not any(map(Path.is_dir, source.paths)):
            folder = f"{listing.root}{os.sep}"
            given = [
                f"{p.absolute()}{end}" for p in source.paths for end in ("", partial_rows.SUFFIX)
            ]
            files = [*map(folder.__add__, listing.others), *given]
            self._finding = findings.Finding(
                "labels",
                listing.root,
                stamps_of([*files, f"{folder}{RECORD}"]),
                ascii((VERSION, source)).encode(),
                findings.joined(listing.images),
                findings.joined(files),
            )

    def recall(self) -> Imported | None:
        if not (found := self._finding and self._finding.recall()):
            return None
        facts, arrays = found
        facts["files"] = list(map(Path, facts["files"]))
        facts["folder"] = facts["folder"] and Path(facts["folder"])
        facts |= {name: [Problem(**each) for each in facts[name]] for name in REPORTS}
        facts["holds"], facts["unlisted_rows"] = Holds(facts["holds"]), arrays["unlisted"]
        facts["fields"] = Fields.from_arrays(facts["fields"], arrays)
        facts["boxes"] = Boxes(*(arrays[f"boxes {name}"] for name in vars(Boxes())))
        return Imported(Labels.from_arrays(facts.pop("tags"), arrays), **facts)

    def keep(self, imported: Imported) -> None:
        if not (self._finding and imported.format in SELF_CONTAINED):
            return
        facts: dict[str, Any] = dict(vars(imported))
        facts |= {name: list(map(asdict, facts[name])) for name in REPORTS}
        labels = facts.pop("labels")
        facts["fields"], arrays = imported.fields.as_arrays()
        arrays["unlisted"] = facts.pop("unlisted_rows")
        arrays |= {f"boxes {name}": array for name, array in vars(facts.pop("boxes")).items()}
        self._finding.keep(facts | {"tags": labels.tags}, labels.as_arrays() | arrays)
