"""A note of the exports that were written into a dataset's folder.

They are not rivals of the labels that they came from, so the folder opens as it did before. Where
it has no other labels, the latest is read.
"""

import json
from collections.abc import Iterable
from pathlib import Path

from annotator_gui.dataset.formats.sidecars import sidecar_names
from annotator_gui.dataset.listing import Listing
from annotator_gui.locations import replacing

RECORD = Path(".annotator", "exports.json")
BESIDE_IMAGES = {"txt .": ".txt", "xmp .": ".xmp"}


def exported_files(listing: Listing) -> list[list[str]]:
    """Those of each export, the latest first. A sidecar that was added since is one of them."""
    exports = _recorded(listing.root)
    for key in exports.keys() & BESIDE_IMAGES:
        possible = {n for names in sidecar_names(listing.images, BESIDE_IMAGES[key]) for n in names}
        exports[key] += possible.intersection(listing.others)
    return list(reversed(exports.values()))


def record_export(root: Path, key: str, names: Iterable[str]) -> None:
    exports = _recorded(root)
    exports[key] = sorted({*exports.pop(key, ()), *names})
    (root / RECORD).parent.mkdir(exist_ok=True)
    with replacing(root / RECORD) as draft:
        draft.write_text(json.dumps(exports, indent=1), "ascii")


def _recorded(root: Path) -> dict[str, list[str]]:
    try:
        exports = json.loads((root / RECORD).read_bytes())
        return {key: list(map(str, names)) for key, names in exports.items()}
    except (OSError, ValueError, AttributeError, TypeError):
        return {}  # without the note, the user is asked which labels to open
