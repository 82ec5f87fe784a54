"""From a label file to text, JSON or XML, within limits. A refusal names the cause."""

import io
import json
import os
import re
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, ParseError

from charset_normalizer import from_bytes
from defusedxml import DefusedXmlException, ElementTree

from annotator_gui.errors import UserError

MAX_FILE_BYTES = 1_000_000_000
MAX_SIDECAR_BYTES = 10_000_000
SMALL_FILE_BYTES = 4096
MAX_XML_DEPTH = 100
# In order of trust. A few words are too little to tell one legacy code page from another.
ENCODINGS = ["ascii", "utf_8", "utf_32", "utf_16", "cp1252"]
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


def decode(data: bytes) -> str:
    return decode_as_found(data)[0]


def decode_as_found(data: bytes) -> tuple[str, str]:
    """The text, and which of `ENCODINGS` it was in."""
    # No threshold: a short list of odd tags is still text, however little it is like prose.
    matches = from_bytes(data, cp_isolation=ENCODINGS, threshold=1e9, preemptive_behaviour=False)
    if not matches:
        raise UnreadableFile("it is not text in UTF-8, UTF-16 or Windows-1252: save it as UTF-8")
    match = min(matches, key=lambda match: ENCODINGS.index(match.encoding))
    return str(match).replace("\0", ""), match.encoding


def read_text(path: str | Path, limit: int = MAX_FILE_BYTES) -> str:
    return decode_as_found(read_bytes(path, limit))[0]


def split_lines(text: str) -> list[str]:
    """Unlike `str.splitlines`, only at the three line ends that editors write."""
    return re.split(r"\r\n?|\n", text)


def read_lines(path: str | Path, limit: int = MAX_FILE_BYTES) -> list[str]:
    """The lines that are not blank, trimmed."""
    return [kept for line in split_lines(read_text(path, limit)) if (kept := line.strip())]


def parse_json(text: str) -> Any:
    try:
        return _JSON.decode(text)
    except RecursionError:
        raise UnreadableFile("it is nested past the limit of about 1,000 levels") from None
    except ValueError as error:
        raise UnreadableFile(f"it is not valid JSON: {error}") from error


def read_json_lines(path: Path) -> tuple[dict[int, Any], dict[int, str]]:
    """By line number: the value of each good line, and the fault of each bad one."""
    values, faults = {}, {}
    for number, line in enumerate(split_lines(read_text(path)), 1):
        try:
            if line.strip():
                values[number] = parse_json(line)
        except UnreadableFile as error:
            faults[number] = str(error).replace("line 1 column", "column")
    return values, faults


def parse_xml(text: str) -> Element:
    depth = 0
    try:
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
