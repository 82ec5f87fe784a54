"""What columns, keys and arrays are called in predictions files, and how numbers are written."""

import math
import re
from collections.abc import Iterable
from enum import IntEnum
from functools import lru_cache

# Each in order of preference.
IMAGE = ("image", "filename", "file", "imagepath", "imagename", "filepath", "path", "imageid",
         "img", "name", "id")  # fmt: skip
TAG = ("tag", "class", "classname", "labelname", "category", "keyword", "label")
SCORE = ("probability", "prob", "proba", "score", "confidence", "conf", "logit")
RANK = ("rank",)
# The words that tell a model's columns from the truth beside them.
PREDICTED = ("prediction", "predicted", "predict", "pred", "yhat", "guess", "output", "suggested")
TRUE = ("true", "truth", "groundtruth", "gt", "actual", "target", "gold", "expected")
_FILLERS = ("y", "name", "top", "ground")
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_JOINED = re.compile(
    rf"(y|{'|'.join(PREDICTED + TRUE)})({'|'.join(TAG + SCORE + PREDICTED + TRUE)})"
)


class Says(IntEnum):
    """What a heading says of where its column comes from."""

    TRUTH = -1
    NOTHING = 0
    PREDICTIONS = 1
    SCORES = 2


def plain(heading: str) -> str:
    """In the singular, without case or spacing."""
    word = re.sub(r"ies$", "y", re.sub(r"[\s_-]", "", heading.casefold()))
    return re.sub(r"(?<=ss)es$|(?<!s)s$", "", word)


def named(headings: Iterable[str], words: tuple[str, ...]) -> list[str]:
    """The headings that are among `words`, the likeliest first."""
    found = [heading for heading in headings if plain(heading) in words]
    return sorted(found, key=lambda heading: words.index(plain(heading)))


def says(heading: str) -> Says:
    kinds = {TRUE: Says.TRUTH, SCORE: Says.SCORES, PREDICTED: Says.PREDICTIONS}
    return next((kind for words, kind in kinds.items() if preference(heading, words)), Says.NOTHING)


def preference(heading: str, words: tuple[str, ...]) -> int:
    """0 if the heading has none of `words`, and the more the earlier the one that it has."""
    return max((len(words) - words.index(w) for w in _words_in(heading) if w in words), default=0)


def is_made_of(heading: str, words: tuple[str, ...]) -> bool:
    """Whether it has only `words` and those that say whose they are, as `true_label` has."""
    found = set(_words_in(heading)).difference(_FILLERS)
    return bool(found) and found <= {*words, *PREDICTED, *TRUE}


@lru_cache(maxsize=4096)
def _words_in(heading: str) -> tuple[str, ...]:
    """Plain, and parted where two were run together, as in `ypred`."""
    words: list[str] = []
    for word in map(plain, _WORD.findall(heading.replace("y_hat", "yhat"))):
        words += joined.groups() if (joined := _JOINED.fullmatch(word)) else [word]
    return tuple(words)


def number(value: object) -> float:
    """NaN for a blank. Raises ValueError for what is not a number."""
    if isinstance(value, str):
        text = value.strip().casefold().replace(",", ".").replace("−", "-")
        if text.endswith("%"):
            return float(text[:-1]) / 100
        return float({"": "nan", "true": "1", "false": "0"}.get(text, text))
    if value is None:
        return math.nan
    if isinstance(value, float) or (isinstance(value, int) and abs(value) < 1e30):
        return float(value)
    raise ValueError(value)
