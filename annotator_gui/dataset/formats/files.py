"""From a label file to text, JSON or XML, within limits. A refusal names the cause."""

import io
import json
import os
import re
from codecs import BOM_UTF8
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import chain, filterfalse, islice
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, ParseError, fromstring

from defusedxml import DefusedXmlException, ElementTree

from annotator_gui.errors import UserError

MAX_FILE_BYTES = 1_000_000_000
MAX_SIDECAR_BYTES = 10_000_000
SMALL_FILE_BYTES = 4096
MAX_XML_DEPTH = 100
SAMPLE_LINES = 2000
# What Windows, older Macs and spreadsheets save in. Any other needs --encoding.
CODE_PAGES = {
    **{f"cp{number}": f"Windows-{number}" for number in (*range(1250, 1258), 874)},
    "gb18030": "GBK",
    "big5hkscs": "Big5",
    "cp932": "Shift-JIS",
    "euc_jis_2004": "EUC-JP",
    "cp949": "EUC-KR",
    "koi8-r": "KOI8-R",
    "mac-roman": "Mac Roman",
}
# Outlines are most of a detection dataset's bulk, and say nothing about tags.
GEOMETRY = ("segmentation", "keypoints")


class UnreadableFile(UserError):
    """A label file that cannot be used. The message is the cause alone."""


def check_size(size: int, limit: int = MAX_FILE_BYTES) -> None:
    if size > limit:
        raise UnreadableFile(f"it is over the limit of {limit // 10**6:,} MB")


def read_bytes(path: str | Path, limit: int = MAX_FILE_BYTES) -> bytes:
    """Without a file object, which for each of 100,000 sidecars would double the time."""
    try:
        file = os.open(path, os.O_RDONLY | getattr(os, "O_BINARY", 0))
        try:
            data = os.read(file, SMALL_FILE_BYTES)
            if len(data) < SMALL_FILE_BYTES:
                return data
            check_size(os.fstat(file).st_size, limit)
            os.lseek(file, 0, os.SEEK_SET)
            return io.FileIO(file, closefd=False).readall()
        finally:
            os.close(file)
    except OSError as error:
        raise UnreadableFile(error.strerror) from error


class Decoder:
    """Turns a dataset's files into text. Those that are not Unicode share a code page.

    That is `encoding`, or else the likeliest for all the files together that `files_ending` gives
    for the suffix: the few words of one sidecar are too little to tell.
    """

    def __init__(
        self, encoding: str = "", files_ending: Callable[[str], Iterable[str]] = lambda suffix: ()
    ) -> None:
        try:
            b"a".decode(encoding or "ascii", "ignore")
        except (LookupError, ValueError):
            raise UserError(
                f"There is no encoding “{encoding}”. Try cp1252, gbk or cp932."
            ) from None
        self.encoding = encoding
        self.used: dict[str, str] = {}  # by path: the code page of each file that was not Unicode
        self.strays: dict[str, int] = {}  # by path: the first line with a stray byte amid UTF-8
        self._files_ending = files_ending
        self._guesses: dict[str, str | None] = {}

    def decode(self, data: bytes, path: str | Path = "") -> str:
        if (text := as_unicode(data)) is None and not self.encoding and _is_nearly_utf8(data):
            text = data.decode("utf-8-sig", "replace")
            self.strays[str(path)] = text.count("\n", 0, text.index("\ufffd")) + 1
        if text is None:
            if not (code_page := self.encoding or self._guess(data, Path(path).suffix.lower())):
                raise UnreadableFile("it is not text: save it as UTF-8")
            try:
                text = data.decode(code_page)
            except UnicodeError:
                raise UnreadableFile(
                    f"it is not text in UTF-8 or {code_page_name(code_page)}: "
                    "save it as UTF-8, or give its --encoding"
                ) from None
            self.used[str(path)] = code_page
        return text.replace("\0", "")

    def _guess(self, data: bytes, suffix: str) -> str | None:
        import chardet  # Unicode files are spared its start-up

        if _is_binary(data):
            return None
        if suffix not in self._guesses:
            sample = _legacy_lines(chain([data], _contents(self._files_ending(suffix))))
            found = chardet.detect(sample, include_encodings=CODE_PAGES, compat_names=False)
            self._guesses[suffix] = found["encoding"]
        return self._guesses[suffix]


def as_unicode(data: bytes) -> str | None:
    """None unless it is UTF-8, UTF-16 or UTF-32."""
    try:
        return data.decode(json.detect_encoding(data))
    except UnicodeError:
        return None


def code_page_name(encoding: str) -> str:
    """As people know it."""
    return CODE_PAGES.get(encoding, encoding)


def _is_nearly_utf8(data: bytes) -> bool:
    """Text in a code page has few runs of bytes that happen to be UTF-8, and many that are not."""
    valid = data.decode(errors="ignore")
    letters = len(valid) - len(valid.encode("ascii", "ignore"))
    strays = len(data.decode(errors="replace")) - len(valid)
    return not _is_binary(data) and (letters > 2 * strays or data.startswith(BOM_UTF8))


def _is_binary(data: bytes) -> bool:
    return b"\0" in data.rstrip(b"\0")


def _contents(paths: Iterable[str]) -> Iterator[bytes]:
    for path in paths:
        with suppress(UnreadableFile):  # whoever reads it will say so
            yield read_bytes(path)


def _legacy_lines(contents: Iterable[bytes]) -> bytes:
    """The distinct lines that can tell one code page from another."""
    lines: dict[bytes, None] = {}
    for data in contents:
        if as_unicode(data) is None and not (_is_binary(data) or _is_nearly_utf8(data)):
            telling = filterfalse(bytes.isascii, data.splitlines())
            lines |= dict.fromkeys(islice(telling, SAMPLE_LINES))
        if len(lines) >= SAMPLE_LINES:
            break
    return b"\n".join(lines)


def decode(data: bytes) -> str:
    return Decoder().decode(data)


def read_text(path: str | Path, limit: int = MAX_FILE_BYTES, decoder: Decoder | None = None) -> str:
    return (decoder or Decoder()).decode(read_bytes(path, limit), path)


def split_lines(text: str) -> list[str]:
    """Unlike `str.splitlines`, only at the three line ends that editors write."""
    return re.split(r"\r\n?|\n", text)


def read_lines(
    path: str | Path, limit: int = MAX_FILE_BYTES, decoder: Decoder | None = None
) -> list[str]:
    """The lines that are not blank, trimmed."""
    lines = split_lines(read_text(path, limit, decoder))
    return [kept for line in lines if (kept := line.strip())]


def parse_json(text: str) -> Any:
    try:
        return _JSON.decode(text)
    except RecursionError:
        raise UnreadableFile("it is nested past the limit of about 1,000 levels") from None
    except ValueError as error:
        raise UnreadableFile(f"it is not valid JSON: {error}") from error


def read_json_lines(
    path: Path, decoder: Decoder | None = None
) -> tuple[dict[int, Any], dict[int, str]]:
    """By line number: the value of each good line, and the fault of each bad one."""
    values, faults = {}, {}
    for number, line in enumerate(split_lines(read_text(path, decoder=decoder)), 1):
        try:
            if line.strip():
                values[number] = parse_json(line)
        except UnreadableFile as error:
            faults[number] = str(error).replace("line 1 column", "column")
    return values, faults


def parse_xml(text: str) -> Element:
    depth = 0
    try:
        # Only a DOCTYPE can define entities, and so few elements cannot nest too deep. That spares
        # most sidecars the guarded parser, which is several times slower.
        if "<!DOCTYPE" not in text and text.count("<") < 2 * MAX_XML_DEPTH - text.count("/>"):
            return fromstring(text.strip())
        events = ElementTree.iterparse(io.StringIO(text.strip()), ("start", "end"))
        for event, _ in events:
            depth += 1 if event == "start" else -1
            if depth > MAX_XML_DEPTH:
                raise UnreadableFile(f"it is nested past the limit of {MAX_XML_DEPTH} levels")
        return events.root
    except DefusedXmlException as error:
        raise UnreadableFile("it defines XML entities, which are not allowed") from error
    except ParseError as error:
        raise UnreadableFile(f"it is not valid XML: {error}") from error


def _without_geometry(members: dict[str, Any]) -> dict[str, Any]:
    if "category_id" in members:
        for key in GEOMETRY:
            members.pop(key, None)
    return members


_JSON = json.JSONDecoder(object_hook=_without_geometry)
