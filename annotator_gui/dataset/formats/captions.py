"""The text of a sidecar of tags: reading its tags, and changing them with all else kept."""

import re
from collections import Counter
from collections.abc import Callable, Collection
from functools import cache, reduce
from itertools import pairwise
from typing import NamedTuple

from annotator_gui.dataset.formats.files import UnreadableFile, split_lines
from annotator_gui.dataset.formats.readers.yolo import holds_boxes
from annotator_gui.dataset.formats.savers.list_change import ListChange
from annotator_gui.dataset.formats.tag_lists import (
    WHOLE,
    clean_tag,
    is_one_name,
    likely_separators,
)

COMMA = ","
KEEP_TOKENS = "|||"  # kohya's trainers shuffle only the tags after it
_WEIGHTED = re.compile(r"\((.+):\s*[0-9]*\.?[0-9]+\)")
_SPECIAL = re.compile(r'["\r\n]|\|\|\||[0-9]\)')
_QUOTED = re.compile(r'"(?:[^"]|"")*+"')
_TELLING_MARK = re.compile("[,;|]")  # a few of these outweigh any number of spaces
_LINE_END = re.compile(r"\r\n?|\n")
_JOINTS = {COMMA: ", ", ";": "; "}


class Piece(NamedTuple):
    start: int
    end: int
    tag: str  # without quotes or weight


def parse_tags(text: str, separator: str = COMMA) -> list[str]:
    """Line ends and `|||` part tags too. One that holds any of these marks is in double quotes."""
    text = text.strip()
    if separator and not _SPECIAL.search(text):
        return list(filter(None, map(str.strip, text.split(separator))))
    return [piece.tag for piece in _pieces(text, separator)]


def separators_in(texts: Collection[str]) -> list[str]:
    """What parts the tags of these files: one answer, or two if only a person can tell."""
    texts = [_without_quoted_marks(text) if '"' in text else text for text in texts]
    if 10 * sum(COMMA in text for text in texts) > len(texts):
        return [COMMA]
    distinct = {text.strip() for text in texts} - {""}
    lone = [t.replace(KEEP_TOKENS, " ") for t in distinct if not re.search(r'[,\r\n]|^"', t)]
    if 2 * len(lone) <= len(distinct):
        return [COMMA]
    return [mark or COMMA for mark in likely_separators(lone, plural=False)]


def _without_quoted_marks(text: str) -> str:
    """In `cat "Paris, France"` the comma parts nothing."""
    if _QUOTED.fullmatch(line := text.strip()) or _LINE_END.search(line):
        return text
    return _QUOTED.sub(lambda match: _TELLING_MARK.sub("_", match[0]), text)


def rewritten(text: str, change: ListChange, separator: str) -> str:
    """The text with the change made, and all else as it was. Raises `UnreadableFile`."""
    if _passes_for_boxes(text):
        raise UnreadableFile("it holds YOLO boxes")
    pieces = _pieces(text, separator)
    slots = change.slots(piece.tag for piece in pieces)
    if slots == list(enumerate(piece.tag for piece in pieces)):
        return text
    if not slots:
        return _line_end(text)  # kohya's trainers stop at an empty file
    # The second try is for a stray quote, or for neighbours that would read as one name.
    for spell in (lambda tag: _spelt(tag, separator), quoted):
        new = _spliced(text, pieces, slots, separator, spell)
        read = set(map(clean_tag, parse_tags(new, separator)))
        if read == {clean_tag(tag) for _, tag in slots} and not _passes_for_boxes(new):
            return new
    raise UnreadableFile("its tags cannot be changed without harm to the rest")


def with_separator_shown(text: str, separator: str) -> str:
    """The same tags, written so as not to suggest another separator to `separators_in`."""
    if separator == COMMA:
        line = text.rstrip()
        is_lone = COMMA not in _without_quoted_marks(line) and not _LINE_END.search(line.lstrip())
        return line + COMMA + text[len(line) :] if is_lone else text
    for start, end, tag in reversed(_pieces(text, separator)):
        if _TELLING_MARK.search(tag) and text[start:end] == tag:
            text = text[:start] + quoted(tag) + text[end:]
    return text


def _spliced(
    text: str,
    pieces: list[Piece],
    slots: list[tuple[int | None, str]],
    separator: str,
    spell: Callable[[str], str],
) -> str:
    heirs: dict[str, str] = {}  # by tag and not by place, so that a repeated tag stays repeated
    added_before: dict[int, list[str]] = {}
    added: list[str] = []
    for place, tag in slots:
        if place is None:
            added.append(spell(tag))
        else:
            heirs[clean_tag(pieces[place].tag)], added_before[place], added = tag, added, []
    joint = _joint(text, pieces, separator)
    parts, gaps, end = list[str](), list[str](), 0
    for place, piece in enumerate(pieces):
        gaps.append(text[end : piece.start])
        end = piece.end
        if (heir := heirs.get(clean_tag(piece.tag))) is not None:
            own = _respelt(text[piece.start : end], piece.tag, heir, spell)
            parts += _one_gap(gaps, not parts), joint.join([*added_before.get(place, ()), own])
            gaps = []
    tail = text[end:]
    if not pieces and KEEP_TOKENS not in tail:
        tail = _line_end(text)
    if not added:
        return "".join([*parts, *(gap.rstrip(" ") for gap in gaps if KEEP_TOKENS in gap), tail])
    if KEEP_TOKENS in tail:  # a new tag belongs among those that are shuffled
        gaps, tail = [*gaps, f"{tail.rstrip()} "], tail[len(tail.rstrip()) :].lstrip(" ")
    gap = _one_gap(gaps, not parts) if gaps else joint if parts else ""
    return "".join([*parts, gap, joint.join(added), tail])


def _one_gap(gaps: list[str], is_first: bool) -> str:
    """What is left of the marks around tags that are removed: each `|||`, and a line end."""

    def closed(left: str, right: str) -> str:
        if KEEP_TOKENS in right and (is_first or KEEP_TOKENS in left or _LINE_END.search(left)):
            return left + right.lstrip(" ")
        if is_first:
            return left
        if KEEP_TOKENS in left and _LINE_END.search(right):
            return left.rstrip(" ") + right
        return max(left, right, key=lambda gap: (KEEP_TOKENS in gap, len(split_lines(gap))))

    return reduce(closed, gaps)


def _joint(text: str, pieces: list[Piece], separator: str) -> str:
    """What stands between most of the text's tags. The comma of `1,000` does not count."""
    gaps = Counter(
        text[one.end : other.start]
        for one, other in pairwise(pieces)
        if not (one.tag[-1].isdigit() and other.start == one.end + 1 and other.tag[:3].isdigit())
    )
    usual = [gap for gap, _ in gaps.most_common() if gap.strip() in ("", separator)]
    if within_lines := [gap for gap in usual if not _LINE_END.search(gap)]:
        return within_lines[0]
    if usual and len(usual) == len(gaps):
        return usual[0].rstrip() + _line_end(text)
    return _line_end(text) if separator == "\n" else _JOINTS.get(separator, separator)


def _respelt(written: str, tag: str, heir: str, spell: Callable[[str], str]) -> str:
    """A piece of the text with another tag in it, and the same weight if that can be."""
    is_same = clean_tag(heir) == clean_tag(tag)
    if _WEIGHTED.fullmatch(written) and (is_same or heir == spell(heir)):
        return written if is_same else "(" + written[1:].replace(tag, heir, 1)
    return written if is_same and spell is not quoted else spell(heir)


def _spelt(tag: str, separator: str) -> str:
    is_plain = tag[0] != '"' and parse_tags(tag, separator) == [tag]
    return tag if is_plain or separator == WHOLE else quoted(tag)


def _line_end(text: str) -> str:
    return found[0] if (found := _LINE_END.search(text)) else "\n"


def _passes_for_boxes(text: str) -> bool:
    return holds_boxes(split_lines(text.strip()))


def quoted(tag: str) -> str:
    return '"' + tag.replace('"', '""') + '"'


@cache
def _piece_pattern(separator: str) -> re.Pattern[str]:
    end = rf"[\r\n{re.escape(separator)}]|\|\|\|"
    return re.compile(
        rf'"((?:[^"]|"")*+)"(?=[ \t]*(?:{end}|\Z))|{end}|(?P<plain>\S(?:(?!{end}).)*+)'
    )


def _pieces(text: str, separator: str) -> list[Piece]:
    if separator == WHOLE:
        start = len(text) - len(text.lstrip())
        return [Piece(start, len(text.rstrip()), text.strip())] if text.strip() else []
    pieces = []
    for match in _piece_pattern(separator).finditer(text):
        if plain := (match["plain"] or "").rstrip():
            tag = weighted[1].strip() if (weighted := _WEIGHTED.fullmatch(plain)) else plain
            pieces.append(Piece(match.start(), match.start() + len(plain), tag))
        elif (match[1] or "").strip():
            pieces.append(Piece(*match.span(), match[1].replace('""', '"').strip()))
    return _with_names_whole(text, pieces) if separator == COMMA else pieces


def _with_names_whole(text: str, pieces: list[Piece]) -> list[Piece]:
    """In a file with a tag on each line, the line `Paris, France` is one tag."""
    lines = list(re.finditer(r"\S[^\r\n]*", text))
    if '"' in text or all(COMMA in line[0] for line in lines):
        return pieces
    names = {line.start(): line[0].rstrip() for line in lines if is_one_name(line[0])}
    whole: list[Piece] = []
    for piece in pieces:
        if name := names.get(piece.start):
            whole.append(Piece(piece.start, piece.start + len(name), name))
        elif not whole or piece.start >= whole[-1].end:
            whole.append(piece)
    return whole
