"""From a column's text to numbers or dates, where all of it is one or the other."""

import re
from contextlib import suppress
from itertools import compress

import numpy as np

# What programs and people put among numbers or dates where there is none.
PLACEHOLDERS = frozenset({"", "na", "n/a", "#n/a", "<na>", "nan", "nat", "null", "none", "-", "?"})
# `007` is a name, and so is an id too long for a float to hold exactly.
_NUMBER = re.compile(r"[+-]?((0|[1-9][0-9]{0,14})(\.[0-9]*)?|\.[0-9]+)([eE][+-]?[0-9]{1,2})?")
_DECIMAL_COMMA = re.compile(r"[+-]?(0|[1-9][0-9]{0,14})(,[0-9]+)?")
_THOUSANDS = re.compile(r"[+-]?(0|[1-9][0-9]{0,2}(,[0-9]{3}){0,4})(\.[0-9]+)?")
_ISO_DATE = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}(?:[T ][0-9]{2}:[0-9]{2}(?::[0-9]{2})?)?")
_DATE = re.compile(
    r"([0-9]{4}|[0-9]{1,2})([-/.:])([0-9]{1,2})\2([0-9]{4}|[0-9]{1,2})"
    r"(?:[T ]([0-9]{1,2})(:[0-9]{2}(?::[0-9]{2})?)(?:\.[0-9]+)? ?(?:Z|[+-][0-9:]{2,5})?)?"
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
    """A date that starts with its year, as numpy reads it, or "". The time stays as written."""
    if (match := _DATE.fullmatch(text)) and len(match[1]) == 4 and match[1] != "0000":
        with suppress(ValueError):
            return str(np.datetime64(_iso(match, 1, 3, 4), "s"))
    return ""


def _numbers(texts: list[str]) -> np.ndarray | None:
    if all(map(_NUMBER.fullmatch, texts)):
        return np.array(texts, float)
    decimal, thousands = (all(map(p.fullmatch, texts)) for p in (_DECIMAL_COMMA, _THOUSANDS))
    if decimal == thousands:  # neither, or as with 1,234 both
        return None
    return np.array([text.replace(",", "." if decimal else "") for text in texts], float)


def _dates(texts: list[str]) -> np.ndarray | None:
    """None, too, where nothing tells the days from the months, as in 01/02/2024."""
    if all(map(_ISO_DATE.fullmatch, texts)):  # the usual form, which numpy reads far quicker
        with suppress(ValueError):
            return np.array(texts, "datetime64[s]")
    matches = []
    for text in texts:
        if not (match := _DATE.fullmatch(text)):
            return None
        matches.append(match)
    readings = []
    for year, month, day in ((1, 3, 4), (4, 3, 1), (4, 1, 3)):  # groups of the pattern
        if all(len(match[year]) == 4 for match in matches):
            with suppress(ValueError):  # such as the 31st of February
                dates = [_iso(match, year, month, day) for match in matches]
                readings.append(np.array(dates, "datetime64[s]"))
    return readings[0] if readings and np.array_equal(readings[0], readings[-1]) else None


def _iso(match: re.Match[str], year: int, month: int, day: int) -> str:
    time = f"T{match[5]:0>2}{match[6]}" if match[5] else ""
    return f"{match[year]}-{match[month]:0>2}-{match[day]:0>2}{time}"
