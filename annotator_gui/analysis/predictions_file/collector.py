"""Where every reader puts what it finds: names are matched and scores are scaled here."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from annotator_gui.analysis.predictions_file.given_scores import GivenScores
from annotator_gui.dataset.dataset import Dataset
from annotator_gui.dataset.formats.files import UnreadableFile
from annotator_gui.dataset.formats.names import ImageIndex, fold
from annotator_gui.dataset.formats.tables.columns import as_number
from annotator_gui.dataset.formats.tables.headings import preference
from annotator_gui.dataset.formats.tag_lists import clean_tag
from annotator_gui.dataset.formats.wording import some_of
from annotator_gui.dataset.labels import IS_KNOWN
from annotator_gui.errors import Problem
from annotator_gui.predictions import Predictions, ScoreMatrix
from annotator_gui.predictions.sheet import check_room

THRESHOLD = 0.5
ROUNDING = 1e-5
STRAYS_PER_IMAGE = 0.2
# The best logits of a list may all be positive, but never this large.
LEAST_TOP_PERCENTAGE = 40
# Past these logits, single precision would round different probabilities to the same one.
SATURATION, UNDERFLOW = 12, -80
NAMES_SHOWN = 5
UNMATCHED = -1


class ScoredTag(NamedTuple):
    """One tag of one image, as the file has it."""

    line: int
    image: str
    tag: str  # empty: the image was scored and given no tag
    score: object = 1.0
    rank: object = None


class Collector:
    def __init__(self, dataset: Dataset, file_name: str) -> None:
        check_room(*dataset.labels.shape)
        self.index = ImageIndex(dataset.root, dataset.names)
        self.problems: list[Problem] = []
        self._dataset = dataset
        self._file_name = file_name
        self._columns = _spellings(dataset)
        self._given: GivenScores  # set by `add_matrix` or `add_entries`, one of which is called
        self._ready = np.zeros(len(dataset), bool)
        self._said_logits = False

    def report(self, line: int, cause: str) -> None:
        where = f"{self._file_name}, line {line}" if line else self._file_name
        self.problems.append(Problem(where, cause))

    def scores_are_called(self, heading: str) -> None:
        self._said_logits |= bool(preference(heading, ("logit",)))

    def column_of(self, tag: str) -> int:
        tag = clean_tag(tag)
        return self._columns.get(tag, self._columns.get(_loosely(tag), UNMATCHED))

    def numbers(self, values: Sequence[object], lines: Sequence[int]) -> np.ndarray:
        """NaN where a value is blank, or is no number and has been reported."""
        try:
            return np.fromiter(map(float, values), float, len(values))  # type: ignore[arg-type]
        except (ValueError, TypeError, OverflowError):
            numbers = np.full(len(values), np.nan)
        for place, (value, line) in enumerate(zip(values, lines, strict=True)):
            try:
                numbers[place] = as_number(value)
            except ValueError:
                self.report(line, f"{str(value)[:40]!r} is not a number")
        return numbers

    def add_matrix(self, images: Sequence[str], tags: Sequence[str], scores: np.ndarray) -> None:
        """`scores` is (images, tags), with NaN for none."""
        rows, columns = self._match_images(images), self._match_tags(tags)
        matched = rows[rows != UNMATCHED]
        if repeats := len(matched) - len(np.unique(matched)):
            self.report(0, f"rows that repeat an image: {repeats:,}; the higher scores are used")
        self._given = GivenScores.of_matrix(rows, columns, scores)
        self._ready[self._given.scored()[0]] = True

    def add_entries(self, entries: Sequence[ScoredTag]) -> None:
        if not entries:
            raise UnreadableFile(str(self.problems[0]) if self.problems else "it is empty")
        lines, images, tags, values, places = zip(*entries, strict=True)
        rows, columns = self._match_images(images), self._match_tags(tags)
        scores = self.numbers(values, lines)
        untagged = np.array([not tag.strip() for tag in tags])
        self._ready[rows[(rows != UNMATCHED) & (untagged | ~np.isnan(scores))]] = True
        kept = (rows != UNMATCHED) & (columns != UNMATCHED) & ~np.isnan(scores)
        ranks = self.numbers(places, lines)[kept] if any(places) else np.array([np.nan])
        self._given = GivenScores.of_pairs(
            rows[kept], columns[kept], scores[kept], None if np.isnan(ranks).any() else ranks
        )

    def predictions(self) -> Predictions:
        scores, labels = self._given.values, self._dataset.labels
        given = ~np.isnan(scores)
        if not given.any():
            raise UnreadableFile("it has no score for any of this dataset's images and tags")
        self._report_gaps()
        probability, scale = self._as_probability(scores)
        if scale == "tag lists":  # a 0 is no candidate for a spare place in the top 5
            given &= scores > 0
        # A probability of 0 would mean that the tag has no score.
        probability = np.where(given, probability.clip(np.finfo(probability.dtype).tiny), 0)
        return Predictions(
            source=f"{self._file_name} ({scale})",
            tags=list(labels.tags),
            scores=ScoreMatrix.of(self._given.sheet(probability, *labels.shape)),
            thresholds=np.full(len(labels.tags), THRESHOLD, np.float32),
            ready=self._ready,
            held_out=False,
        )

    def _as_probability(self, scores: np.ndarray) -> tuple[np.ndarray, str]:
        """With the word for how the file's numbers were understood."""
        high = np.nanmax(scores)
        if not self._said_logits:
            # On any other scale most images have a score outside 0 to 1, so a few are slips.
            strays = np.count_nonzero((scores < -ROUNDING) | (scores > 1 + ROUNDING))
            if not strays and not ((scores > 0) & (scores < 1)).any():
                return scores, "tag lists"
            if strays <= STRAYS_PER_IMAGE * np.count_nonzero(self._ready):
                if strays:
                    self.report(0, f"scores outside 0 to 1, taken as the nearer end: {strays:,}")
                return scores.clip(0, 1), "probabilities"
            if np.nanmin(scores) >= 0 and LEAST_TOP_PERCENTAGE <= high <= 100:
                return scores / 100, "percentages"
        logits = (
            scores.astype(np.float64)
            if high > SATURATION or np.nanmin(scores) < UNDERFLOW
            else scores
        )
        with np.errstate(over="ignore"):
            return 1 / (1 + np.exp(-logits)), "logits"

    def _match_images(self, images: Sequence[str]) -> np.ndarray:
        names = list(dict.fromkeys(images))
        row_of = dict(zip(names, self.index.match([name.strip() for name in names]), strict=True))
        causes = [self.index.why_not(name, row) for name, row in row_of.items() if row < 0]
        if len(causes) == len(names):
            example = f" ({causes[0]})" if causes else ""
            raise UnreadableFile(f"it names none of this dataset's images{example}")
        self._report_each(causes, "images", [name for name, row in row_of.items() if row < 0])
        return np.maximum([row_of[name] for name in images], UNMATCHED)

    def _match_tags(self, tags: Sequence[str]) -> np.ndarray:
        column_of = {tag: self.column_of(tag) for tag in dict.fromkeys(tags) if tag.strip()}
        strangers = [tag for tag, column in column_of.items() if column == UNMATCHED]
        if strangers and len(strangers) == len(column_of):
            raise UnreadableFile(
                f"none of its tags ({_some(strangers)}) is in this dataset; "
                "add them in the window or with --tags"
            )
        causes = [f"the dataset has no tag {tag!r}, so it is left out" for tag in strangers]
        self._report_each(causes, "tags", strangers)
        return np.array([column_of.get(tag, UNMATCHED) for tag in tags])

    def _report_each(self, causes: list[str], kind: str, names: list[str]) -> None:
        """A long list is summed up at the top too, so that it hides nothing else."""
        if len(names) > 1:
            summary = f"{len(names):,} of its {kind} did not match: {_some(names)}"
            self.problems.insert(0, Problem(self._file_name, summary))
        for cause in causes:
            self.report(0, cause)

    def _report_gaps(self) -> None:
        """What the dataset has and the file lacks. These go first, as the rest may be many."""
        labels, gaps = self._dataset.labels, []
        labelled = labels.has_any(IS_KNOWN)
        if images := [self._dataset.names[row] for row in np.flatnonzero(labelled & ~self._ready)]:
            gaps.append(f"it lacks {len(images):,} of the labelled images: {_some(images)}")
        if tags := np.delete(np.array(labels.tags, object), self._given.scored()[1]).tolist():
            gaps.append(f"it never gives {len(tags):,} of the dataset's tags: {_some(tags)}")
        self.problems[:0] = [Problem(self._file_name, gap) for gap in gaps]


def _spellings(dataset: Dataset) -> dict[str, int]:
    """The column for each tag, for its names before a rename, and for its loose spelling."""
    tags = dataset.labels.tags
    current = {tag: column for column, tag in enumerate(tags)}
    former: dict[str, int] = {}
    for old, new, _ in reversed(dataset.journal.renames):
        former[old] = former.get(new or "", current.get(new or "", UNMATCHED))
    exact = former | current
    loose: dict[str, int] = {}
    for tag, column in exact.items():
        loose[_loosely(tag)] = column if loose.get(_loosely(tag), column) == column else UNMATCHED
    return loose | exact


def _loosely(tag: str) -> str:
    return fold(tag).replace("_", " ")


def _some(names: Sequence[str]) -> str:
    """On one line, whatever the names hold."""
    return some_of([" ".join(name.split())[:60] for name in names[: NAMES_SHOWN + 1]], NAMES_SHOWN)
