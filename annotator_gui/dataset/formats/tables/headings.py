"""What the words in a heading mean, in a table of labels and in one of predictions alike.

A key of JSON samples and the name of an array are headings too.
"""

import re
from collections.abc import Iterable
from enum import IntEnum
from functools import lru_cache

# Each in order of preference.
TAG_WORDS = ("tag", "class", "classname", "labelname", "category", "keyword", "label")
SCORE_WORDS = ("probability", "prob", "proba", "score", "confidence", "conf", "logit")
RANK_WORDS = ("rank",)
# The words that tell a model's columns from the truth beside them.
PREDICTED = ("prediction", "predicted", "predict", "pred", "yhat", "guess", "output", "suggested")
TRUE = ("true", "truth", "groundtruth", "gt", "actual", "target", "gold", "expected")

# These match a heading's `key_of`. The group `plainly` is for the words that leave no doubt.
IMAGE = re.compile(
    r"(?P<plainly>(image|img|file|photo|picture|pic)s?(file)?"
    r"(name|path|id|ur[il]|no|nr|num|number|index)?s?|path|fname)|name|id"
)
TAGS = re.compile(
    rf"(?:image|img|finding|{'|'.join(TRUE)})?"
    r"(?:(?P<plainly>tag|label|keyword)|class|classe|categor(?:y|ie)|genre|attribute|annotation|object"
    r"|target|choice|subject|groundtruth|truth|ytrue)s?(?:name|list|id|string|title)?s?\d*"
)
SEVERAL = re.compile(r".*((?<!s)s|list|string)1?")
SPLIT = re.compile(r"split|set|subset|partition|usage|phase|stage|dataset|datasplit|fold")
ANSWER = re.compile(r"present|value|answer|confidence|state|istrue|label|target")
SCORE = re.compile("|".join(SCORE_WORDS + RANK_WORDS))
CAPTION = re.compile(r"(text|caption|description|prompt|title|sentence|comment|note)s?\d*")
ROW_NUMBER = re.compile(r"|idx|index|unnamed\d*|indexlevel\d+")  # as data frames write it
BOOKKEEPING = re.compile(
    rf"{ROW_NUMBER.pattern}|id|k?fold|isvalid|width|height|annotationid|annotator|leadtime"
)
DATE = re.compile(r"(date|datum|fecha).*|.*date|taken|captured|created")
LABELLED = re.compile(r"labell?ed")
IS_VALID = re.compile(r"isvalid")  # fastai's way to mark a split
METADATA = re.compile(
    r"author|photographer|licen[cs]e|source|size|.*(url|date|time|md5|sha\d+|hash)|predict.*"
)
# A picture that goes with the image, and is not itself what a row describes.
DERIVED_PICTURE = re.compile(r".*(mask|seg|depth|thumb|preview|label|annot|truth|target|condit).*")

_FILLERS = ("y", "name", "top", "ground")
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_JOINED = re.compile(
    rf"(y|{'|'.join(PREDICTED + TRUE)})({'|'.join(TAG_WORDS + SCORE_WORDS + PREDICTED + TRUE)})"
)


class Says(IntEnum):
    """What a heading says of where its column comes from."""

    TRUTH = -1
    NOTHING = 0
    PREDICTIONS = 1
    SCORES = 2


@lru_cache(maxsize=4096)
def key_of(heading: str) -> str:
    """In lower case, with nothing but letters and digits."""
    return re.sub(r"[\W_]+", "", heading.lower())


def singular(heading: str) -> str:
    """Its key, without the ending of a plural."""
    return re.sub(r"(?<=ss)es$|(?<!s)s$", "", re.sub(r"ies$", "y", key_of(heading)))


def is_named(heading: str, *patterns: re.Pattern[str]) -> bool:
    return any(pattern.fullmatch(key_of(heading)) for pattern in patterns)


def is_plainly(heading: str, pattern: re.Pattern[str]) -> bool:
    """Whether it is `image_id` and not `id`, or `tags` and not `category`."""
    return bool((match := pattern.fullmatch(key_of(heading))) and match["plainly"])


def image_headings(headings: Iterable[str]) -> list[str]:
    """Those that promise images, the likeliest first."""

    def doubt(heading: str) -> tuple[bool, bool, bool]:
        key = singular(heading)
        return key.endswith("url"), not is_plainly(heading, IMAGE), key.endswith("id")

    return sorted((heading for heading in headings if is_named(heading, IMAGE)), key=doubt)


def among(headings: Iterable[str], words: tuple[str, ...]) -> list[str]:
    """The headings that are one of `words`, the likeliest first."""
    found = [heading for heading in headings if singular(heading) in words]
    return sorted(found, key=lambda heading: words.index(singular(heading)))


def says(heading: str) -> Says:
    kinds = {TRUE: Says.TRUTH, SCORE_WORDS: Says.SCORES, PREDICTED: Says.PREDICTIONS}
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
    """In the singular, and parted where two were run together, as in `ypred`."""
    words: list[str] = []
    for word in map(singular, _WORD.findall(heading.replace("y_hat", "yhat"))):
        words += joined.groups() if (joined := _JOINED.fullmatch(word)) else [word]
    return tuple(words)
