"""Tags as words: what may be a tag, which are probably the same, and completing one."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, combinations
from typing import NamedTuple

import numpy as np

from annotator_gui.dataset.formats.tag_lists import clean_tag
from annotator_gui.dataset.vocabulary import LEVEL_MARK, Vocabulary
from annotator_gui.errors import UserError

LONGEST_TAG = 200
SEPARATORS = ",|\n"  # between the tags of a typed or pasted list
# Shorter words are too often one letter from another word: cat, car, cow.
SHORTEST_SLIP = 5
# Two words that are both in regular use are both meant: horse, house.
SLIP_IS_RARER_BY = 4
# One wrong letter so often makes another word (glass, grass) that only a very rare one counts.
WRONG_LETTER_USES = 3
PLURAL_ENDINGS = (("s", ""), ("es", ""), ("ies", "y"), ("ves", "f"), ("ves", "fe"), ("men", "man"))


def checked_tag(text: str) -> str:
    """The tag that the user means by `text`."""
    tag = clean_tag(text)
    if not tag:
        raise UserError("A tag cannot be empty.")
    if len(tag) > LONGEST_TAG:
        raise UserError(f"A tag can have at most {LONGEST_TAG} characters.")
    if any(unicodedata.category(letter) in ("Cc", "Cs") for letter in tag):
        raise UserError("A tag cannot hold a line break or other control character.")
    return tag


def listed_tags(text: str, known: Vocabulary) -> list[str]:
    """The tags in a list that someone has typed or pasted. A `known` tag is never split."""
    marks = separators(known)
    whole = sorted(_with_separators(known), key=len, reverse=True)
    patterns = [rf" *{re.escape(tag)} *(?![^{marks}])" for tag in whole]
    parts = re.findall("|".join([*patterns, f"[^{marks}]+"]), clean_tag(text))
    return list(dict.fromkeys(map(known.meant_by, filter(None, map(clean_tag, parts)))))


def unfinished_tag(text: str, known: Vocabulary) -> tuple[str, str]:
    """The finished part of a typed list, and the start of its last tag, which is to be completed.

    That start holds a separator only where a `known` tag begins with it.
    """
    whole = [tag.casefold() for tag in _with_separators(known)]
    for start in [0, *(found.end() for found in re.finditer(f"[{separators(known)}]", text))]:
        last = clean_tag(text[start:])
        if any(tag.startswith(last.casefold()) for tag in whole):
            break
    return text[:start], last


def separators(known: Vocabulary) -> str:
    """What parts the tags of a list. In a dataset with a tree, a bar parts a path's levels."""
    return SEPARATORS.replace(LEVEL_MARK, "") if known.relations else SEPARATORS


def _with_separators(known: Vocabulary) -> Iterator[str]:
    spellings = chain(known.names, known.paths) if known.relations else known.names
    return filter(re.compile(f"[{separators(known)}]").search, spellings)


def completions(typed: str, tags: Sequence[str], weights: np.ndarray, most: int) -> list[int]:
    """The columns of tags that `typed` may be the start of, likeliest first.

    The tag itself comes first, then those that begin so, then those that only contain it.
    """
    needle = typed.casefold()
    ranked = sorted(
        (tag != typed, folded != needle, not folded.startswith(needle), -weight, column)
        for column, (tag, weight) in enumerate(zip(tags, weights.tolist(), strict=True))
        if needle in (folded := tag.casefold())
    )
    return [key[-1] for key in ranked[:most]]


class Lookalikes(NamedTuple):
    rarer: str
    commoner: str
    reason: str  # "case or spacing", "plural" or "typing slip"


def likely_duplicates(tags: Sequence[str], counts: np.ndarray) -> list[Lookalikes]:
    """Pairs of tags that look like two spellings of one, the surest kinds first."""
    plain = [_plain(tag) for tag in tags]
    spelled: dict[str, list[int]] = defaultdict(list)
    for column, word in enumerate(plain):
        spelled[word].append(column)
    found: dict[frozenset[int], Lookalikes] = {}

    def report(first: int, second: int, reason: str) -> None:
        commoner, rarer = sorted((first, second), key=lambda column: (-counts[column], column))
        found.setdefault(
            frozenset((first, second)), Lookalikes(tags[rarer], tags[commoner], reason)
        )

    for columns in spelled.values():
        for first, second in combinations(columns, 2):
            report(first, second, "case or spacing")
    for first, word in enumerate(plain):
        for plural, singular in PLURAL_ENDINGS:
            if word.endswith(plural) and len(stem := word.removesuffix(plural) + singular) > 2:
                for second in spelled.get(stem, ()):
                    report(first, second, "plural")
    for first, second, most_uses in _one_slip_apart(plain):
        fewer, more = sorted((counts[first], counts[second]))
        if fewer <= 1 or fewer <= min(more / SLIP_IS_RARER_BY, most_uses):
            report(first, second, "typing slip")
    return list(found.values())


def spelt_alike(tags: Sequence[str]) -> list[list[str]]:
    """The groups of tags that differ only in case, spacing or a closing full stop."""
    groups = defaultdict(list)
    for tag in tags:
        groups[_plain(tag)].append(tag)
    return [group for group in groups.values() if len(group) > 1]


def _plain(tag: str) -> str:
    folded = unicodedata.normalize("NFKC", tag).casefold().removesuffix(".")
    return "".join(letter for letter in folded if letter not in " _-") or tag


def _one_slip_apart(words: Sequence[str]) -> Iterator[tuple[int, int, float]]:
    """Pairs with one letter dropped, wrong, or swapped with the next, and how often such a slip
    may have been made. Digits are never slips, and nor is a wrong first letter."""
    alike: dict[tuple[str, ...], set[int]] = defaultdict(set)
    whole = {word: column for column, word in enumerate(words)}
    for column, word in enumerate(words):
        if len(word) < SHORTEST_SLIP:
            continue
        for place, letter in enumerate(word):
            if not letter.isalpha():
                continue
            before, after = word[:place], word[place + 1 :]
            if before:
                alike[before, after].add(column)
            for slip in (before + after, before + after[:1] + letter + after[1:]):
                if whole.get(slip, column) != column:
                    yield column, whole[slip], np.inf
    for columns in alike.values():
        for first, second in combinations(sorted(columns), 2):
            yield first, second, WRONG_LETTER_USES
