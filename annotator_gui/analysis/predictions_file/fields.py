"""What columns, keys and arrays are called in predictions files, and how numbers are written."""

import math
import re
from collections.abc import Iterable

# In order of preference: a file may hold the true "labels" beside its "predictions".
IMAGE = ("image", "filename", "file", "imagepath", "imagename", "filepath", "path", "imageid",
         "img", "name", "id")  # fmt: skip
TAG = ("prediction", "predicted", "predictedtag", "predictedlabel", "pred", "tag", "label",
       "class", "classname", "labelname", "category", "keyword")  # fmt: skip
SCORE = ("probability", "prob", "score", "confidence", "conf", "logit")
RANK = ("rank",)


def plain(heading: str) -> str:
    """In the singular, without case or spacing."""
    word = re.sub(r"ies$", "y", re.sub(r"[\s_-]", "", heading.casefold()))
    return re.sub(r"(?<=ss)es$|(?<!s)s$", "", word)


def named(headings: Iterable[str], words: tuple[str, ...]) -> list[str]:
    """The headings that are among `words`, the likeliest first."""
    found = [heading for heading in headings if plain(heading) in words]
    return sorted(found, key=lambda heading: words.index(plain(heading)))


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
