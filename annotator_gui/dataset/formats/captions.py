"""The text of a sidecar of tags: reading its tags, and changing them with all else kept."""

import re
from collections.abc import Collection, Iterable, Sequence
from functools import cache
from typing import NamedTuple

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
    if 10 * sum(COMMA in text for text in texts) > len(texts):
        return [COMMA]
    distinct = {text.strip() for text in texts} - {""}
    lone = [t.replace(KEEP_TOKENS, " ") for t in distinct if not re.search(r'[,\r\n]|^"', t)]
    if 2 * len(lone) <= len(distinct):
        return [COMMA]
    return [mark or COMMA for mark in likely_separators(lone, plural=False)]


def rewritten(text: str, tags: Sequence[str], separator: str) -> str:
    """The text with just these tags. The order matters to trainers, so new ones go last."""
    pieces = _pieces(text, separator)
    waiting = dict.fromkeys(tags)
    body, gaps, end = "", [], 0
    for piece in pieces:
        gaps.append(text[end : piece.start])
        end = piece.end
        if (tag := clean_tag(piece.tag)) in waiting:
            del waiting[tag]
            gap = max(gaps, key=_strength)
            body += (gap if body or KEEP_TOKENS in gap else "") + text[piece.start : piece.end]
            gaps = []
    line_end = "\r\n" if "\r\n" in text else "\n"
    is_by_line = separator == "\n" or len(text.strip().splitlines()) == len(pieces) > 1
    joint = line_end if is_by_line else _JOINTS.get(separator, separator or ", ")
    if waiting:
        gap = next((gap for gap in gaps if KEEP_TOKENS in gap), joint if body else "")
        body += gap + _joined(waiting, separator, joint)
    if set(map(clean_tag, parse_tags(body, separator))) != set(tags):  # a stray quote, say
        body = joint.join(map(quoted, tags))
    return body.lstrip() + (line_end if body and (not text or text.endswith("\n")) else "")


def _strength(gap: str) -> tuple[bool, bool]:
    """Of the marks on either side of a tag that is removed, the one that says most stays."""
    return KEEP_TOKENS in gap, "\n" in gap


def _joined(tags: Iterable[str], separator: str, joint: str) -> str:
    def spelt(tag: str) -> str:
        is_plain = tag[0] != '"' and parse_tags(f"{tag}{joint}{tag}", separator) == [tag, tag]
        return tag if is_plain and parse_tags(tag, separator) == [tag] else quoted(tag)

    return joint.join(map(spelt, tags))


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
