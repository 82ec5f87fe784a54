"""From a column's text to numbers or dates, where all of it is one or the other.

The readers of tables first respell those that a spreadsheet wrote in a local form.
"""

import re
from contextlib import suppress
from itertools import compress

import numpy as np

# What programs and people put among numbers or dates where there is none.
PLACEHOLDERS = frozenset({"", "na", "n/a", "#n/a", "<na>", "nan", "nat", "null", "none", "-", "?"})
# `007` is a name, and so is an id too long for a float to hold exactly.
_NUMBER = re.compile(r"[+-]?((0|[1-9][0-9]{0,14})(\.[0-9]*)?|\.[0-9]+)([eE][+-]?[0-9]{1,2})?")
_ISO_DATE = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}(?:[T ][0-9]{2}:[0-9]{2}(?::[0-9]{2})?)?")
_YEAR_FIRST = re.compile(
    r"([0-9]{4})[-:]([0-9]{2})[-:]([0-9]{2})"
    r"(?:[T ]([0-9]{2}:[0-9]{2}(?::[0-9]{2})?)(?:\.[0-9]+)? ?(?:Z|[+-][0-9:]{2,5})?)?"
)


def typed(texts: list[str]) -> np.ndarray | None:
    """Trimmed texts as float64 or datetime64[s], with NaN or NaT for placeholders; else None."""
    first = next((text for text in texts if text.lower() not in PLACEHOLDERS), "")
    if not re.match(r"[-+.0-9]", first):
        return None
    given = ~np.fromiter(map(PLACEHOLDERS.__contains__, map(str.lower, texts)), bool, len(texts))
    texts = list(compress(texts, given.tolist()))
    if (values := _numbers(texts)) is None and (values := _dates(texts)) is None:
        return None
    whole = np.full(len(given), None, values.dtype)
    whole[given] = values
    return whole


def iso_date(text: str) -> str:
    """A date from EXIF, XMP or JSON as numpy reads it, or "". Its time zone is dropped."""
    if (match := _YEAR_FIRST.fullmatch(text)) and match[1] != "0000":
        with suppress(ValueError):
            return str(np.datetime64("{}-{}-{}T{}".format(*match.groups("00:00")), "s"))
    return ""


def _numbers(texts: list[str]) -> np.ndarray | None:
    return np.array(texts, float) if all(map(_NUMBER.fullmatch, texts)) else None


def _dates(texts: list[str]) -> np.ndarray | None:
    if not all(map(_ISO_DATE.fullmatch, texts)):
        if not all(map(_YEAR_FIRST.fullmatch, texts)):
            return None
        texts = list(map(iso_date, texts))
    with suppress(ValueError):  # such as the 31st of February
        return np.array(texts, "datetime64[s]") if all(texts) else None
    return None
