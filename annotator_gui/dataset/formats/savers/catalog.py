"""The formats that Save can write back to, by the names that they have in `READERS`."""

from collections.abc import Callable

from annotator_gui.dataset.formats.savers import captions, keywords
from annotator_gui.dataset.formats.savers.corrections import Corrections
from annotator_gui.dataset.formats.savers.tables import json_sidecars, kinds, lossless

SAVERS: dict[str, Callable[[Corrections], None]] = {
    "csv": kinds.save_spreadsheets,
    "json": kinds.save_samples,
    "parquet": kinds.save_parquet,
    "json-sidecars": json_sidecars.save,
    "jsonl": lossless.save,
    "txt": captions.save,
    "caption": captions.save,
    "xmp": keywords.save,
    "embedded": keywords.save,
}
