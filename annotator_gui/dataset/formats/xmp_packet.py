"""The keywords in an XMP packet: reading them, and changing them and nothing else."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from html import escape, unescape
from itertools import chain, groupby, repeat
from typing import NamedTuple
from xml.etree.ElementTree import Element

from annotator_gui.dataset.formats.files import UnreadableFile, parse_xml
from annotator_gui.dataset.formats.keyword_tree import (
    KEYWORDS_CACHED,
    Keyword,
    Levels,
    is_bookkeeping,
    key_of,
    levels_of,
    merged,
)
from annotator_gui.dataset.formats.tag_lists import clean_tag

RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
ACDSEE = "http://ns.acdsee.com/iptc/1.0/"
WINDOWS = "http://ns.microsoft.com/photo/1.0"  # written with and without a closing slash
EMPTY_PACKET = f"""<?xml version="1.0" encoding="UTF-8"?>
<x:xmpmeta xmlns:x="adobe:ns:meta/">
 <rdf:RDF xmlns:rdf="{RDF}">
 </rdf:RDF>
</x:xmpmeta>
"""
NOT_IN_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
MAX_LEVELS = 100
_CATEGORY = re.compile(r'<Category Assigned="(\d)">([^<]*)|</Category>')


class KeywordField(NamedTuple):
    prefix: str  # the usual one
    namespace: str
    name: str
    mark: str = ""  # between the levels of a path
    container: str = "Bag"


SUBJECT = KeywordField("dc", "http://purl.org/dc/elements/1.1/", "subject")
LIGHTROOM = KeywordField("lr", "http://ns.adobe.com/lightroom/1.0/", "hierarchicalSubject", "|")
DIGIKAM = KeywordField("digiKam", "http://www.digikam.org/ns/1.0/", "TagsList", "/", "Seq")
# Our note, in a sidecar, of the keywords that its image held. Each is as `key_of` gives it.
NOTE = KeywordField("annotator", "urn:annotator-gui:xmp/1.0/", "KeywordsInImage")
# And of those that we wrote in all three fields, by which one that a program has removed from only
# its own fields is told from one that it has added to those.
WRITTEN = NOTE._replace(name="KeywordsWritten")
# For a mark inside a name, as digiKam and Immich each put it when they convert a tree.
STAND_INS = {"/": "\\", "|": "/"}
# One text, which holds a tree in XML of its own.
CATEGORIES = KeywordField("acdsee", ACDSEE, "categories", container="")
# Each program reads its own first and may leave the others stale, so a keyword in any counts.
# Those with a bar come first, since a slash may be part of a name.
FIELDS = (
    SUBJECT,
    LIGHTROOM,
    KeywordField("acdsee", ACDSEE, "keywords", "|"),
    KeywordField("mediapro", "http://ns.iview-multimedia.com/mediapro/1.0/", "CatalogSets", "|"),
    DIGIKAM,
    KeywordField("MicrosoftPhoto", WINDOWS, "LastKeywordXMP", "/"),
    KeywordField("MicrosoftPhoto", WINDOWS + "/", "LastKeywordXMP", "/"),
    CATEGORIES,
)
_BY_KEY = {f"{{{field.namespace}}}{field.name}": field for field in FIELDS}


def keywords_in(packet: str) -> list[Keyword] | None:
    """None where the packet does not speak of keywords, which is not the same as having none."""
    fields = {
        field: _keywords(field, items) for field, items in _fields_in(parse_xml(packet)).items()
    }
    keywords = list(chain.from_iterable(fields.values()))
    if written := noted_in(packet, WRITTEN):
        keywords = _without_removed(keywords, fields, set(written))
    return merged(keywords) if keywords or written or SUBJECT in fields else None


def _without_removed(
    keywords: list[Keyword], fields: dict[KeywordField, list[Keyword]], written: set[str]
) -> list[Keyword]:
    words = set(map(key_of, fields.get(SUBJECT, ())))
    trees = [set(map(key_of, fields[tree])) for tree in (LIGHTROOM, DIGIKAM) if tree in fields]
    paths = {key_of(each): each for each in keywords if not isinstance(each, str)}
    gone = {key for key in written if not all(key in tree for tree in trees)}
    gone |= {k for k in written & paths.keys() if words.isdisjoint([k, key_of(paths[k][-1])])}
    # A plain word that only repeated such a path goes with it.
    staying = {key_of(level) for key in paths.keys() - gone for level in paths[key]}
    gone_words = {level for key in gone for level in key.split("/")} - staying - (written - gone)
    return [
        each
        for each in keywords
        if key_of(each) not in gone and not (isinstance(each, str) and key_of(each) in gone_words)
    ]


def noted_in(packet: str, field: KeywordField = NOTE) -> list[str] | None:
    """The items of our note, or None if the packet has none."""
    if NOTE.namespace not in packet:
        return None
    note = _properties(parse_xml(packet)).get(f"{{{field.namespace}}}{field.name}")
    return None if note is None else _items(note)


def with_keywords(
    packet: str, keywords: Sequence[Keyword], inside: Sequence[Keyword] | None = None
) -> str:
    """The packet with these keywords, and with a note of those `inside` its image, if given.

    Immich and digiKam read only `TagsList` where that is there, and darktable only
    `hierarchicalSubject`. So both are written beside `dc:subject`, with any other field that the
    packet has. The text is spliced, not parsed and written again, so that the rest stays as it was.
    """
    root = parse_xml(packet)
    old, before = _fields_in(root), packet
    for field in dict.fromkeys([SUBJECT, LIGHTROOM, DIGIKAM, *old]):
        if (items := _items_for(field, old.get(field, []), keywords)) != old.get(field):
            packet = _spliced(packet, root, field, items)
    written = sorted(set(map(key_of, _paths_of_tags(keywords))))
    if written != (noted := noted_in(packet, WRITTEN)) and (packet != before or noted is not None):
        packet = _spliced(packet, root, WRITTEN, written)
    if inside is not None and (keys := sorted(set(map(key_of, inside)))) != noted_in(packet):
        packet = _spliced(packet, root, NOTE, [key for key in keys if not NOT_IN_XML.search(key)])
    if _paths_of_tags(keywords_in(packet) or ()) != _paths_of_tags(keywords):
        raise UnreadableFile("its keywords cannot be changed without harm to the rest")
    return re.sub(r"""^(\s*<\?xml[^>]*encoding=["'])(?!(?i:utf-8))[^"']*""", r"\1UTF-8", packet)


def _paths_of_tags(keywords: Iterable[Keyword]) -> set[Levels]:
    return {levels_of(keyword) for keyword in keywords if not is_bookkeeping(keyword)}


def _properties(root: Element) -> dict[str, Element | str]:
    properties: dict[str, Element | str] = {}
    for description in reversed([each for rdf in root.iter(f"{{{RDF}}}RDF") for each in rdf]):
        properties |= description.attrib
        properties |= {child.tag: child for child in description}
    return properties


def _fields_in(root: Element) -> dict[KeywordField, list[str]]:
    """The items of each field that is there."""
    properties = _properties(root)
    return {field: _items(properties[key]) for key, field in _BY_KEY.items() if key in properties}


def _items(value: Element | str) -> list[str]:
    if isinstance(value, str):
        items = [value]
    else:
        items = [item.text or "" for item in value.iter(f"{{{RDF}}}li")] or [value.text or ""]
    return list(filter(None, map(str.strip, items)))


def _keywords(field: KeywordField, items: list[str]) -> list[Keyword]:
    if field == CATEGORIES:
        paths = (tuple(filter(None, map(clean_tag, path))) for path in _categories("".join(items)))
        return list(filter(None, paths))
    return list(filter(None, map(_keyword, items, repeat(field.mark))))


@lru_cache(maxsize=KEYWORDS_CACHED)
def _keyword(item: str, mark: str) -> Keyword:
    if not mark:
        return clean_tag(item)
    return tuple(filter(None, map(clean_tag, item.split(mark, MAX_LEVELS))))


def _categories(text: str) -> list[list[str]]:
    """The path of each category that is assigned."""
    path: list[str] = []
    paths = []
    for assigned, name in _CATEGORY.findall(text):
        path = [*path[:MAX_LEVELS], unescape(name)] if assigned else path[:-1]
        if assigned == "1":
            paths.append(path)
    return paths


def _items_for(field: KeywordField, old: list[str], keywords: Sequence[Keyword]) -> list[str]:
    """The items that are still wanted stay as they are written, and the new ones follow.

    A program's own notes stay in the fields that have them, and spread to no other.
    """
    paths = list(dict.fromkeys(map(levels_of, keywords)))
    tags = list(dict.fromkeys(levels_of(each) for each in keywords if not is_bookkeeping(each)))
    if field == CATEGORIES:
        had = set(map(levels_of, _keywords(field, old)))
        wanted = had.intersection(paths).union(tags)
        return old if wanted == had else [f"<Categories>{_nested(sorted(wanted))}</Categories>"]
    if field == SUBJECT:
        levels = {level for path in paths for level in path}
        whole = {key_of(path) for path in paths if path[1:]}
        kept = [i for i in old if clean_tag(i) in levels or key_of(clean_tag(i)) in whole]
        said = set(map(clean_tag, kept))
        return kept + list(dict.fromkeys(path[-1] for path in tags if path[-1] not in said))

    def spelt(path: Levels) -> str:
        return field.mark.join(level.replace(field.mark, STAND_INS[field.mark]) for level in path)

    # Many programs leave a slash in a name as it is, so there it may part no levels.
    identity: Callable[[Levels], str] = key_of if field.mark == "/" else spelt
    meant = {item: identity(levels_of(_keyword(item, field.mark))) for item in old}
    asked, present = set(map(identity, paths)), set(meant.values())
    new = dict.fromkeys(spelt(path) for path in tags if identity(path) not in present)
    return [*(item for item in old if meant[item] in asked), *new]


def _nested(paths: list[Levels]) -> str:
    """ACDSee's categories for these paths, which are in order."""
    branches = []
    for name, group in groupby(paths, key=lambda path: path[0]):
        below = [path[1:] for path in group]
        inner = escape(name, quote=False) + _nested(list(filter(None, below)))
        branches.append(f'<Category Assigned="{int(() in below)}">{inner}</Category>')
    return "".join(branches)


def _spliced(packet: str, root: Element, field: KeywordField, items: list[str]) -> str:
    rdf = _prefix(packet, RDF) or "rdf"
    end_of_line = "\r\n" if "\r\n" in packet else "\n"
    if not (container := field.container):
        value = _escaped("".join(items))
    else:
        listed = "".join(f"     <{rdf}:li>{_escaped(i)}</{rdf}:li>{end_of_line}" for i in items)
        # ExifTool takes the spaces in an empty list for its value, on which Immich would fail.
        inner = f">{end_of_line}{listed}    </{rdf}:{container}>" if items else "/>"
        value = f"{end_of_line}    <{rdf}:{container}{inner}{end_of_line}   "
    name = re.escape(f"{_prefix(packet, field.namespace)}:{field.name}")
    if old := re.search(rf"<({name})(\s[^>]*?)?(?:/>|>.*?</{name}\s*>)", packet, re.DOTALL):
        new = f"<{old[1]}{old[2] or ''}>{value}</{old[1]}>"
        return packet[: old.start()] + new + packet[old.end() :]
    packet = re.sub(rf"""\s{name}=("[^"]*"|'[^']*')""", "", packet)
    description = root.find(f".//{{{RDF}}}Description")
    about = escape("" if description is None else description.get(f"{{{RDF}}}about", ""))
    if (end := packet.rfind(f"</{rdf}:RDF")) < 0:
        raise UnreadableFile("it has no place for keywords")
    name = f"{field.prefix}:{field.name}"
    lines = [
        f' <{rdf}:Description {rdf}:about="{about}" xmlns:{field.prefix}="{field.namespace}">',
        f"   <{name}>{value}</{name}>",
        f"  </{rdf}:Description>",
        " ",
    ]
    return packet[:end] + end_of_line.join(lines) + packet[end:]


def _escaped(keyword: str) -> str:
    return escape(keyword, quote=False).replace("\r", "&#13;")


def _prefix(packet: str, namespace: str) -> str:
    declared = re.search(rf"""xmlns:([\w.-]+)\s*=\s*["']{re.escape(namespace)}["']""", packet)
    return declared[1] if declared else ""
