"""Numbers and dates as spreadsheets save them, respelt in the one way that fields know."""

import re
from collections.abc import Collection, Sequence
from datetime import datetime
from itertools import product

from annotator_gui.dataset.formats.tag_lists import MISSING_VALUES

_PLAIN = re.compile(r"[+-]?\d*\.?\d*([eE][+-]?\d+)?|\d{4}-\d\d-\d\d([T ]\d\d:\d\d(:\d\d)?)?")
_SPACES = " \xa0\u202f'’"  # between thousands, in France and Switzerland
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


class TwoMeanings(Exception):
    """Nothing in a column tells 1 February from 2 January. The message is one such cell."""


def looks_like_date(cell: str) -> bool:
    return bool(_DATE.fullmatch(cell.strip()))


def respelt(cells: Sequence[str]) -> Sequence[str]:
    """The column with plain numbers or ISO dates, if it is all such. Raises `TwoMeanings`."""
    distinct = dict.fromkeys(cells)
    blanks = dict.fromkeys(MISSING_VALUES.intersection(distinct), "")
    texts = [cell for cell in distinct if cell.strip() and cell not in blanks]
    meanings: list[list[str]] = []
    if not all(_PLAIN.fullmatch(text.strip()) or text == "NA" for text in texts):
        texts = [text for text in texts if text != "NA"]
        meanings = [*_as_numbers(texts, ","), *_as_numbers(texts, "."), *_as_dates(texts)]
    elif "NA" in distinct and len(texts) > 1:  # R's blank, which among words may be Namibia
        blanks["NA"] = ""
    for other in meanings[1:]:
        for text, one, two in zip(texts, meanings[0], other, strict=True):
            if one != two:
                raise TwoMeanings(text.strip())
    new = blanks | (dict(zip(texts, meanings[0], strict=True), NA="") if meanings else {})
    return list(map(new.get, cells, cells)) if new else cells


def _as_numbers(texts: Collection[str], point: str) -> list[list[str]]:
    """Their one spelling if all of them are numbers with that decimal mark, or else none."""
    between = _SPACES + ("." if point == "," else ",")
    number = re.compile(rf"[+-]?([1-9]\d{{0,2}}([{between}]\d{{3}})+|\d+)(\{point}\d+)?")
    if not all(number.fullmatch(text.strip()) for text in texts):
        return []
    plain = str.maketrans(point, ".", between)
    return [[text.strip().translate(plain) for text in texts]]


def _as_dates(texts: Collection[str]) -> list[list[str]]:
    """Their spelling for each order of day, month and year that fits them all."""
    if not all(map(looks_like_date, texts)):
        return []
    if all(stamps := [_ISO.fullmatch(text.strip()) for text in texts]):
        return [[stamp[1] for stamp in stamps if stamp]]  # the time on the clock, in any zone
    parts = [match.groups("0:00") for text in texts if (match := _DATE.fullmatch(text.strip()))]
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
