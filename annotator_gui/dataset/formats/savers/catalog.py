"""The formats that Save can write back to, by the names that they have in `READERS`."""

from collections.abc import Callable

from annotator_gui.dataset.formats.savers import captions, keywords
from annotator_gui.dataset.formats.savers.corrections import Corrections

SAVERS: dict[str, Callable[[Corrections], None]] = {
    "txt": captions.save,
    "caption": captions.save,
    "xmp": keywords.save,
    "embedded": keywords.save,
}
