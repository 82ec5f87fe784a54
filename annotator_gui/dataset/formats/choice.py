"""The labels that the user chose for a folder in the window, so that commands use the same.

The choice is kept with the user's data: looking at a dataset creates nothing in its folder.
"""

import json
from dataclasses import asdict
from pathlib import Path

from annotator_gui.dataset.formats.reading import LabelSource
from annotator_gui.locations import choice_file, replacing


def chosen_source(root: Path) -> LabelSource | None:
    """None where nothing was chosen, or what was chosen is gone."""
    try:
        fields = json.loads(choice_file("labels", root).read_bytes())
        paths, columns = tuple(map(Path, fields.pop("paths"))), tuple(fields.pop("tag_columns"))
        source = LabelSource(paths, tag_columns=columns, **fields)
    except (OSError, ValueError, TypeError, KeyError, AttributeError):
        return None
    return source if all(path.exists() for path in paths) else None


def choose_source(root: Path, source: LabelSource | None) -> None:
    """None goes back to detection."""
    file = choice_file("labels", root)
    if source is None:
        file.unlink(missing_ok=True)
    else:
        with replacing(file) as draft:
            draft.write_text(json.dumps(asdict(source), default=str), "ascii")
