"""A note of the exports that were written into a dataset's folder.

They are not rivals of the labels that they came from, so the folder opens as it did before.
"""

import json
from collections.abc import Iterable
from pathlib import Path

from annotator_gui.locations import replacing

RECORD = Path(".annotator", "exports.json")


def recorded_exports(root: Path) -> dict[str, list[str]]:
    """The files of each export, the oldest export first."""
    try:
        exports = json.loads((root / RECORD).read_bytes())
        return {key: list(map(str, names)) for key, names in exports.items()}
    except (OSError, ValueError, AttributeError, TypeError):
        return {}  # without the note, the user is asked which labels to open


def record_export(root: Path, key: str, names: Iterable[str]) -> None:
    exports = recorded_exports(root)
    exports[key] = sorted({*exports.get(key, ()), *names})
    (root / RECORD).parent.mkdir(exist_ok=True)
    with replacing(root / RECORD) as draft:
        draft.write_text(json.dumps(exports, indent=1), "ascii")
