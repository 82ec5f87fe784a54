"""Number keys tick at once, yet what follows may show that they began a tag, such as `1girl`."""

import re
import time
from collections.abc import Sequence
from typing import NamedTuple

TYPING_GAP = 1.0  # seconds between the keys of one word, at most
LONGEST_UNIT = 2  # letters, as in `35mm` and `4k`, which are unlikely tags by themselves
SHORTEST_NOUN = 3  # letters, of what a tag such as `1girl` counts
_NUMBERED = re.compile(r"[0-9]+([^0-9].*)")


class DigitPress(NamedTuple):
    digit: str
    step: int | None  # of the journal, if it ticked anything
    time: float


class LeadingDigits:
    """The number keys that came just before the first key typed into the tag field."""

    def __init__(self, presses: Sequence[DigitPress], tags: Sequence[str]) -> None:
        self.presses = presses
        self.text = "".join(press.digit for press in presses)
        self._numbered = [tag for tag in tags if tag[:1].isdigit()]
        self.in_flow, later = "", time.monotonic()  # the last of them, that no pause followed
        for press in reversed(presses):
            if later - press.time > TYPING_GAP:
                break
            self.in_flow, later = press.digit + self.in_flow, press.time

    def beginning_a_tag(self, rest: str) -> str:
        """The most of the last digits that, with `rest` after them, begin a known tag."""
        for start in range(len(self.text)):
            begun = (self.text[start:] + rest).casefold()
            if any(tag.casefold().startswith(begun) for tag in self._numbered):
                return self.text[start:]
        return ""

    def likelier_new(self, rest: str, begins_a_tag: bool) -> bool:
        """Whether a new tag of the digits and `rest` is likelier than ticks and then `rest`."""
        if not rest[0].isalpha():
            return not begins_a_tag
        if not self.in_flow:
            return False
        nouns = [found[1] for tag in self._numbered if (found := _NUMBERED.fullmatch(tag))]
        if begins_a_tag:  # yet `2girls` follows `1girl`
            return any(len(noun) >= SHORTEST_NOUN and rest.startswith(noun) for noun in nouns)
        return bool(nouns) or len(rest) <= LONGEST_UNIT
