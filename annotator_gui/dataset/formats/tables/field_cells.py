"""Numbers and dates as spreadsheets save them, respelt in the one way that fields know."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from datetime import datetime, timedelta
from itertools import product
from unicodedata import normalize

from annotator_gui.dataset.formats.tables.columns import number_in, words_for_none
from annotator_gui.dataset.formats.tag_lists import ERROR_VALUES, MISSING_VALUES

_PLAIN = re.compile(r"[+-]?\d*\.?\d*([eE][+-]?\d+)?|\d{4}-\d\d-\d\d([T ]\d\d:\d\d(:\d\d)?)?")
_SPACES = " '’"  # between thousands, in France and Switzerland
_ISO = re.compile(r"(\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d)(\.\d+)?( ?(Z|UTC|[+-]\d\d:?\d\d))?")
_DATE = re.compile(
    r"(\d{1,4}[-/.:]\d\d?[-/.:]\d{1,4}|\d\d?[- ][A-Za-z]{3,9}[- ]\d{2,4}"
    r"|[A-Za-z]{3,9} \d\d?, \d{4})(?:,?[T ](\d\d?:\d\d.*))?"
)
_DAYS = (
    *(f"%Y{mark}%m{mark}%d" for mark in "-/.:"),
    *(
        mark.join(order)
        for year in ("%Y", "%y")
        for mark, order in (
            *product(".-/", [("%d", "%m", year)]),
            *product("-/", [("%m", "%d", year)]),
            *product("- ", [("%d", "%b", year), ("%d", "%B", year)]),
        )
    ),
    "%b %d, %Y",
    "%B %d, %Y",
)
_TIMES = ("%H:%M:%S", "%H:%M", "%I:%M:%S %p", "%I:%M %p")
_DAY_ZERO = datetime(1899, 12, 30)


class TwoMeanings(Exception):
    """Nothing in a column tells 1 February from 2 January. The message is one such cell."""


def looks_like_date(cell: str) -> bool:
    return bool(_DATE.fullmatch(cell.strip()))


def respelt(cells: Sequence[str]) -> Sequence[str]:
    """The column with plain numbers or ISO dates, if it is all such. Raises `TwoMeanings`."""
    distinct = Counter(cells)
    # R's blank is Namibia among words, so it is dropped only from numbers and dates.
    missing = distinct.keys() & {*MISSING_VALUES, *ERROR_VALUES}
    blanks = missing | {"NA"} & distinct.keys() | words_for_none(distinct)
    given = [cell for cell in distinct if cell.strip() and cell not in blanks]
    texts = [normalize("NFKC", cell).strip().replace("−", "-") for cell in given]
    if all(map(_PLAIN.fullmatch, texts)):
        meanings = [texts] if texts else []
    else:
        meanings = [*_as_numbers(texts, ","), *_as_numbers(texts, "."), *_as_dates(texts)]
    for other in meanings[1:]:
        for text, one, two in zip(texts, meanings[0], other, strict=True):
            if one != two:
                raise TwoMeanings(text)
    given = given if meanings else list(distinct.keys() - missing)
    spelt = meanings[0] if meanings else [normalize("NFC", cell) for cell in given]
    new = {cell: text for cell, text in zip(given, spelt, strict=True) if cell != text}
    new |= dict.fromkeys(blanks if meanings else missing, "")
    return list(map(new.get, cells, cells)) if new else cells


def dates_of_serials(cells: Sequence[str]) -> Sequence[str] | None:
    """The dates, if each cell could be a spreadsheet's count of days to one from 1954 to 2064."""
    days = {cell: number_in(cell) or 0 for cell in set(cells) if cell.strip()}
    if not (days and all(20_000 < count < 60_000 for count in days.values())):
        return None
    dates = {c: str(_DAY_ZERO + timedelta(seconds=round(86_400 * n))) for c, n in days.items()}
    return [dates.get(cell, "") for cell in cells]


def _as_numbers(texts: Collection[str], point: str) -> list[list[str]]:
    """Their one spelling if all of them are numbers with that decimal mark, or else none."""
    between = _SPACES + ("." if point == "," else ",")
    number = re.compile(rf"[+-]?([1-9]\d{{0,2}}([{between}]\d{{3}})+|\d+)(\{point}\d+)?")
    if not all(number.fullmatch(text) for text in texts):
        return []
    plain = str.maketrans(point, ".", between)
    return [[text.translate(plain) for text in texts]]


def _as_dates(texts: Collection[str]) -> list[list[str]]:
    """Their spelling for each order of day, month and year that fits them all."""
    if not all(map(looks_like_date, texts)):
        return []
    if all(stamps := [_ISO.fullmatch(text) for text in texts]):
        return [[stamp[1] for stamp in stamps if stamp]]  # the time on the clock, in any zone
    parts = [match.groups("0:00") for text in texts if (match := _DATE.fullmatch(text))]
    times = {time: _time_in(time) for time in {time for _, time in parts}}
    meanings = []
    for form in _DAYS if all(times.values()) else ():
        try:
            days = {day: datetime.strptime(day, form).date() for day in {day for day, _ in parts}}
        except ValueError:
            continue
        meanings.append([f"{days[day]} {times[time]}" for day, time in parts])
    return meanings


def _time_in(text: str) -> str:
    """Empty if it is no time of day."""
    for form in _TIMES:
        try:
            return str(datetime.strptime(text, form).time())
        except ValueError:
            continue
    return ""
