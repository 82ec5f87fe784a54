"""A table's file as text that gives its bytes again, with its BOM, stray bytes and code page."""

import json
from codecs import BOM_UTF8
from pathlib import Path

from annotator_gui.dataset.dataset import Imported
from annotator_gui.dataset.formats.files import Decoder, as_unicode, code_page_name, read_bytes
from annotator_gui.dataset.formats.savers.corrections import CannotHold
from annotator_gui.dataset.formats.savers.same_bytes import encoded_like, marked_encoding
from annotator_gui.dataset.formats.writers.code_pages import GARBLED, looks_garbled

_BOM = "\ufeff"


class TextFile:
    """Raises `UnreadableFile`."""

    def __init__(self, path: Path, imported: Imported) -> None:
        self.data, self._name, self._imported = read_bytes(path), path.name, imported
        self._encoding = _encoding_of(self.data, imported)
        self._errors = "surrogateescape" if self._encoding == "utf-8" else "strict"
        text = self.data.decode(self._encoding, self._errors)
        self._mark, self.text = _BOM * text.startswith(_BOM), text.removeprefix(_BOM)

    @property
    def is_unicode(self) -> bool:
        return self._encoding.startswith("utf")

    def encoded(self, text: str, remarks: list[str]) -> bytes:
        """In UTF-8, with a remark, if its code page cannot hold the text."""
        if self.is_unicode:
            return (self._mark + text).encode(self._encoding, self._errors)
        try:
            return encoded_like(text, self.text, self.data, self._encoding)
        except UnicodeEncodeError:
            if looks_garbled(self._imported):
                raise CannotHold(GARBLED) from None
        page = code_page_name(self._encoding)
        remarks.append(
            f"{self._name} will be in UTF-8, since a new tag cannot be written in {page}."
        )
        return BOM_UTF8 + text.encode()


def _encoding_of(data: bytes, imported: Imported) -> str:
    """By a name that leaves any BOM in the text."""
    if as_unicode(data) is not None:
        return marked_encoding(data) or json.detect_encoding(data)
    if not imported.encoding or imported.encoding_is_guessed:
        decoder = Decoder()
        decoder.decode(data)
        if decoder.strays:
            return "utf-8"
    return imported.encoding or next(iter(decoder.used.values()))
