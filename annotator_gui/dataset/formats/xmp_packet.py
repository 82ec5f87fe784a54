"""The keywords in an XMP packet: reading them, and changing them and nothing else."""

import re
from html import escape
from xml.etree.ElementTree import Element

from annotator_gui.dataset.formats.files import UnreadableFile, parse_xml

RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
DC = "http://purl.org/dc/elements/1.1/"
# Keyword trees, each with what parts its levels.
TREES = {
    "{http://ns.adobe.com/lightroom/1.0/}hierarchicalSubject": "|",
    "{http://www.digikam.org/ns/1.0/}TagsList": "/",
}
EMPTY_PACKET = f"""<?xml version="1.0" encoding="UTF-8"?>
<x:xmpmeta xmlns:x="adobe:ns:meta/">
 <rdf:RDF xmlns:rdf="{RDF}">
 </rdf:RDF>
</x:xmpmeta>
"""
NOT_IN_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def keywords_in(packet: str) -> list[str] | None:
    """None where the packet does not speak of keywords, which is not the same as having none."""
    root = parse_xml(packet)
    subjects = _subjects(root)
    return subjects if subjects is not None else _leaves(root) or None


def tree_keywords_in(packet: str) -> list[str]:
    return _leaves(parse_xml(packet))


def with_keywords(packet: str, keywords: list[str]) -> str:
    """The text is spliced, not parsed and written again, so that the rest stays as it was."""
    description = parse_xml(packet).find(f".//{{{RDF}}}Description")
    rdf = _prefix(packet, RDF) or "rdf"
    items = "".join(f"     <{rdf}:li>{_escaped(k)}</{rdf}:li>\n" for k in keywords)
    bag = f"\n    <{rdf}:Bag>\n{items}    </{rdf}:Bag>\n   "
    name = re.escape(f"{_prefix(packet, DC)}:subject")
    if old := re.search(rf"<({name})(\s[^>]*?)?(?:/>|>.*?</{name}\s*>)", packet, re.DOTALL):
        start, end = old.span()
        new = f"<{old[1]}{old[2] or ''}>{bag}</{old[1]}>"
    else:
        packet = re.sub(rf"""\s{name}=("[^"]*"|'[^']*')""", "", packet)
        about = escape("" if description is None else description.get(f"{{{RDF}}}about", ""))
        start = end = packet.rfind(f"</{rdf}:RDF")
        new = (
            f' <{rdf}:Description {rdf}:about="{about}" xmlns:dc="{DC}">\n'
            f"   <dc:subject>{bag}</dc:subject>\n  </{rdf}:Description>\n "
        )
    changed = packet[:start] + new + packet[end:]
    if start < 0 or keywords_in(changed) != keywords:
        raise UnreadableFile("its keywords cannot be changed without harm to the rest")
    return re.sub(r"""^(\s*<\?xml[^>]*encoding=["'])(?!(?i:utf-8))[^"']*""", r"\1UTF-8", changed)


def _escaped(keyword: str) -> str:
    return escape(keyword, quote=False).replace("\r", "&#13;")


def _prefix(packet: str, namespace: str) -> str:
    declared = re.search(rf"""xmlns:([\w.-]+)\s*=\s*["']{re.escape(namespace)}["']""", packet)
    return declared[1] if declared else ""


def _subjects(root: Element) -> list[str] | None:
    key = f"{{{DC}}}subject"
    for description in root.iter(f"{{{RDF}}}Description"):
        if (subject := description.find(key)) is not None:
            return _items(subject)
        if key in description.attrib:
            return [description.attrib[key]]
    return None


def _leaves(root: Element) -> list[str]:
    return [
        path.rpartition(mark)[2]
        for key, mark in TREES.items()
        for tree in root.iter(key)
        for path in _items(tree)
    ]


def _items(element: Element) -> list[str]:
    items = [item.text for item in element.iter(f"{{{RDF}}}li")] or [element.text]
    return [text for item in items if (text := (item or "").strip())]
