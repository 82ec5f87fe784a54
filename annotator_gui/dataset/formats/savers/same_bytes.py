"""Encoding a file's new text so that all which is unchanged has its old bytes."""

import codecs
import re

_MARKED_ENCODINGS = {
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
    codecs.BOM_UTF8: "utf-8",
}
# In no code page that is read is one of these bytes a part of another character.
_BETWEEN_WORDS = r'([\r\n\t ,;:()"])'


def byte_order_mark(data: bytes) -> bytes:
    return next(filter(data.startswith, _MARKED_ENCODINGS), b"")


def marked_encoding(data: bytes) -> str | None:
    """That which its mark names, by a name that neither adds nor drops a mark."""
    return _MARKED_ENCODINGS.get(byte_order_mark(data))


def encoded_like(new: str, old: str, data: bytes, encoding: str) -> bytes:
    """`old` is the text of `data`. Raises `UnicodeEncodeError`."""
    if old.encode(encoding, "replace") == data or b"\0" in ",".encode(encoding):
        return new.encode(encoding)
    # It has a stray byte, or a character that its code page has twice.
    words = re.split(_BETWEEN_WORDS.encode(), data)
    stored = {word.decode(encoding, "replace"): word for word in words}
    pieces = re.split(_BETWEEN_WORDS, new)
    return b"".join(stored.get(word) or word.encode(encoding) for word in pieces)
