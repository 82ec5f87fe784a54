"""Signs that labels were misread, whatever their format."""

import re
from collections.abc import Callable

from annotator_gui.dataset.dataset import Imported
from annotator_gui.dataset.formats.splits import split_named
from annotator_gui.dataset.labels import IS_KNOWN, IS_YES

FEWEST_ALIKE = 3  # images; fewer may well have the same tags
FEWEST_UNIQUE = 10  # images; fewer may well share none
NEARLY_ALL = 0.9
MANY = 0.25  # of the tags. A right vocabulary has a few titles, emoticons and numbers.
SOME = 0.05  # of the tags' uses, in which rare tags count for little
SHOWN = 40  # characters of a tag

# Quotes against a bracket or a colon, or half of a list. Not `:]` or `{{masterpiece}}`.
_JSON = re.compile(
    r"""^[\[{][\[{\s]*["']|["']\s*:\s*(["'\[{]|\d|true|false|null)|["'][\]}]+$"""
    r"|^\[+\d+([\s,][\d\s,]*\]*)?$|^\d+\]+$"
)
_FRACTION = re.compile(r"(.*[:\s])?-?0\.\d{2,}\)?")
_SMALL_WORDS = re.compile(r"\b(a|an|the|is|are|of|with|and|in|on|at)\b", re.IGNORECASE)
_UNDECODED = re.compile("[\ufffd\x80-\x9f]|ï¿½")

Uses = dict[str, int]  # how many images have each tag that any has


def doubts_about(imported: Imported) -> list[str]:
    """For people: each reason to think that the reading is wrong."""
    labels = imported.labels
    counts = labels.count_per_tag(IS_YES).tolist()
    uses = {tag: count for tag, count in zip(labels.tags, counts, strict=True) if count}
    if not uses:
        return []
    # A fault of spelling also explains why the tags are all alike or all different.
    doubts = [doubt for check in _OF_SPELLING if (doubt := check(uses))]
    return doubts or list(filter(None, [_all_alike(uses, imported), _scattered(uses, imported)]))


def _all_alike(uses: Uses, imported: Imported) -> str:
    fewest = min(uses.values())
    # A detector's dataset often has one class.
    if fewest < max(FEWEST_ALIKE, len(imported.labels.complete) / 2) or len(imported.boxes):
        return ""
    if fewest < _labelled(imported):
        return ""
    same = "tags" if len(uses) > 1 else "tag"
    return f"every labelled image has the same {same} and no other: {_examples(list(uses))}"


def _scattered(uses: Uses, imported: Imported) -> str:
    once = [tag for tag, count in uses.items() if count == 1]
    # Rare tags may be most of a real vocabulary, but its common tags are most of what images have.
    if len(once) < max(NEARLY_ALL * len(uses), sum(uses.values()) / 2):
        return ""
    if _labelled(imported) < FEWEST_UNIQUE:
        return ""
    return (
        f"{len(once):,} of the {len(uses):,} tags are used once, so they may be ids or lists that "
        f"were not split: {_examples(once)}"
    )


def _labelled(imported: Imported) -> int:
    return int((imported.labels.complete | imported.labels.has_any(IS_KNOWN)).sum())


def _json(uses: Uses) -> str:
    found = list(filter(_JSON.search, uses))
    is_much = len(found) >= MANY * len(uses) or len(found) >= 3
    return f"some tags look like scraps of JSON: {_examples(found)}" if is_much else ""


def _sentences(uses: Uses) -> str:
    # A long name that many images share is a class, such as a diagnosis.
    found = [tag for tag, count in uses.items() if count <= 2 and _is_sentence(tag)]
    if len(found) < max(MANY * len(uses), SOME * sum(uses.values())):
        return ""
    return f"the tags look like sentences, so these may be captions: {_examples(found)}"


def _is_sentence(tag: str) -> bool:
    words = tag.count(" ") + 1
    if words < 4:
        return len(tag) >= 10 and ("。" in tag or "，" in tag)
    return words >= 7 or tag[-1] in ".!?" or len(_SMALL_WORDS.findall(tag)) >= 2


def _splits(uses: Uses) -> str:
    found = [tag for tag in uses if len(tag) < 20 and split_named(tag)]
    # One alone may be a vehicle or a school's exam.
    if len(set(map(split_named, found))) < 2:
        return ""
    if len(found) < MANY * len(uses) and sum(map(uses.__getitem__, found)) < max(uses.values()):
        return ""
    return f"some tags are the names of splits: {_examples(found)}"


def _scores(uses: Uses) -> str:
    found = list(filter(_FRACTION.fullmatch, uses))
    is_much = len(found) >= max(3, MANY * len(uses))
    return f"the tags look like scores or coordinates: {_examples(found)}" if is_much else ""


def _garbled(uses: Uses) -> str:
    foreign = [tag for tag in uses if not tag.isascii() or "???" in tag]
    found = [tag for tag in foreign if _UNDECODED.search(tag) or _is_utf8_misread(tag)]
    likely = list(filter(_is_mostly_accents, foreign))
    if len(likely) >= max(2, len(foreign) / 2):
        found = list(dict.fromkeys(found + likely))
    if not found:
        return ""
    return f"some tags look garbled, so the text may need another encoding: {_examples(found)}"


def _is_utf8_misread(tag: str) -> bool:
    """As `cafÃ©`. Hardly any real text in Windows-1252 is also valid UTF-8."""
    try:
        return tag.encode("cp1252").decode() != tag
    except UnicodeError:
        return False


def _is_mostly_accents(tag: str) -> bool:
    """As `êîøêà` or `???`, which is how other scripts come out of the wrong code page."""
    western = tag.encode("cp1252", "ignore")
    odd = sum(byte > 127 or byte == ord("?") for byte in western)
    return len(western) == len(tag) and odd >= max(3, 0.7 * len(tag))


def _examples(tags: list[str]) -> str:
    spread = tags[:: max(1, len(tags) // 3)][:3]
    cut = (tag if len(tag) <= SHOWN else f"{tag[:SHOWN]}…" for tag in spread)
    return ", ".join(f"“{' '.join(tag.split())}”" for tag in cut)


_OF_SPELLING: list[Callable[[Uses], str]] = [_json, _sentences, _splits, _scores, _garbled]
