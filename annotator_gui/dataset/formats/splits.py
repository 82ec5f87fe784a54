"""The words by which datasets mark their training, validation and test images."""

import re
import unicodedata
from functools import lru_cache

from annotator_gui.dataset.labels import Split
from annotator_gui.errors import UserError

WORDS = {
    **dict.fromkeys(("train", "training", "trainval"), Split.TRAIN),
    **dict.fromkeys(("val", "valid", "validation", "dev"), Split.VALIDATION),
    **dict.fromkeys(("test", "testing"), Split.TEST),
}
# "train2017", "test-jpg" and "seg_test" are splits. "test tube" and "train station" are classes.
# Digits are taken whole, or a cell of many numbers would be tried in every way of parting them.
_FILLER = r"(?:[-_. ]?(?:\d++|jpe?g|png|tif|images?|imgs?|set|data|obj|seg|split|additional|v\d))*"
_NAME = re.compile(rf"{_FILLER}[-_. ]?({'|'.join(WORDS)}){_FILLER}", re.IGNORECASE | re.ASCII)


def split_typed(word: str | int, instead_of_none: str = "none") -> Split:
    """The split that a user means by a word or a number. Raises `UserError` for any other.

    `instead_of_none` is the word for `Split.NONE`, where that has another meaning.
    """
    words = WORDS | {instead_of_none: Split.NONE}
    if isinstance(word, str) and word.strip().lower() in words:
        return words[word.strip().lower()]
    if word in list(Split):
        return Split(int(word))
    raise UserError(
        f"Unknown split {word!r}. Choose from train, validation, test, {instead_of_none}."
    )


@lru_cache(maxsize=4096)
def split_named(name: str) -> Split:
    """The split that a cell, or one folder, names."""
    match = _NAME.fullmatch(unicodedata.normalize("NFKC", name).strip().removesuffix("."))
    return WORDS[match[1].lower()] if match else Split.NONE


@lru_cache(maxsize=4096)
def split_of_folder(folder: str) -> Split:
    """The outermost folder decides, so that `test/train/` holds test pictures of trains."""
    return next(filter(None, map(split_named, folder.split("/"))), Split.NONE)


def split_of_file(name: str) -> Split:
    """The split that a label file is for: `instances_val2017.json`, `valid/_classes.csv`."""
    folder, _, file = name.rpartition("/")
    named = {WORDS[word] for word in re.findall("[a-z]+", file.lower()) if word in WORDS}
    if named == {Split.TRAIN, Split.VALIDATION}:  # as `trainval`
        return Split.TRAIN
    return named.pop() if len(named) == 1 else split_named(folder.rpartition("/")[2])
