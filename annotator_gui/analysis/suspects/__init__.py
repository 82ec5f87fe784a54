"""Labels that are probably wrong or missing. `finding` finds them; this is what it returns."""

from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from annotator_gui.dataset.dataset import Dataset
from annotator_gui.dataset.formats.wording import counted, some_of
from annotator_gui.dataset.labels import ALL, IS_YES, NO, UNKNOWN, YES, Labels

LIKELY = 0.25  # the score from which a pair counts for `is:suspect`
FEWEST_TO_CITE = 5  # images, for what they have in common to count as a reason
PER_PAIR = ("rows", "columns", "wrong", "score", "probability", "similar")


@dataclass(frozen=True)
class Suspects:
    """Image-tag pairs, worst first."""

    tags: list[str]
    rows: np.ndarray
    columns: np.ndarray
    wrong: np.ndarray  # bool: the image has the tag and should not. Otherwise the tag is missing.
    score: np.ndarray  # the estimated chance that the label is an error
    probability: np.ndarray  # the model's score for the tag
    similar: np.ndarray  # (pairs, a few): the rows of the most similar labelled images, or -1
    # Tags on which the model is not shown to beat chance, so that none of their labels is doubted.
    unjudged: list[str] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def caution(self) -> str:
        """A sentence that names the `unjudged` tags, or nothing."""
        tags = [f"“{tag}”" for tag in self.unjudged]
        which = f"{counted(len(tags), 'tag')} ({some_of(tags)})"
        cause = "the model has not been shown to do better than chance there"
        return f"The labels of {which} were not checked: {cause}." if tags else ""

    def take(self, which: np.ndarray | slice) -> Self:
        return replace(self, **{name: getattr(self, name)[which] for name in PER_PAIR})

    def likely(self) -> Self:
        return self.take(self.score >= LIKELY)

    def fits(self, labels: Labels) -> bool:
        """False once a tag has been renamed or deleted, which makes the columns stale."""
        return labels.tags[: len(self.tags)] == self.tags

    def still_open(self, dataset: Dataset) -> Self:
        """Without the pairs that have since been changed, kept or excluded."""
        labels = dataset.labels
        if not self.fits(labels):
            return self.take(slice(0))
        column_of = {tag: column for column, tag in enumerate(self.tags)}
        kept = [
            row * len(self.tags) + column_of[tag]
            for row, tag in dataset.journal.kept_pairs()
            if tag in column_of
        ]
        return self.take(
            (labels.at(self.rows, self.columns) == np.where(self.wrong, YES, NO))
            & ~labels.excluded[self.rows]
            & ~np.isin(self.rows * len(self.tags) + self.columns, kept)
        )

    def table(self, names: list[str]) -> list[tuple[str, str, str, float]]:
        """Image, tag, problem and score."""
        pairs = zip(self.rows, self.columns, self.wrong, self.score.tolist(), strict=True)
        return [
            (names[row], self.tags[column], "wrong" if wrong else "missing", round(score, 4))
            for row, column, wrong, score in pairs
        ]

    def reasons(self, index: int, labels: Labels) -> list[str]:
        """The evidence about one pair, in sentences."""
        row, column = self.rows[index], self.columns[index]
        reasons = [f"The model scores it {self.probability[index]:.2f}."]
        if len(similar := self.similar[index][self.similar[index] >= 0]):
            having = np.count_nonzero(labels.at(similar, column) == YES)
            reasons.append(f"It is on {having} of the {len(similar)} most similar images.")

        unjudged = labels.vocabulary.columns(self.unjudged)
        others = np.setdiff1d(np.flatnonzero(labels.row(row) == YES), np.append(unjudged, column))
        answered = (labels.column(column) != UNKNOWN) & ~labels.excluded
        answered[row] = False
        partly = bool(answered.mean() < (~labels.excluded).mean() / 2)
        company = labels.block(ALL, others, IS_YES) & answered[:, None]
        totals, shared = company.sum(0), company[labels.column(column) == YES].sum(0)
        if len(usable := np.flatnonzero(totals >= FEWEST_TO_CITE)):
            shares = (shared[usable] + 0.5) / (totals[usable] + 2)
            best = usable[shares.argmin() if self.wrong[index] else shares.argmax()]
            reasons.append(
                f"It is on {shared[best]:,} of the {totals[best]:,} other images "
                f"tagged “{labels.tags[others[best]]}”{' that were asked about it' * partly}."
            )
        return reasons
