"""Accepting every suggestion above a confidence, and how many of them to expect to be right."""

from dataclasses import dataclass

import numpy as np

from annotator_gui.dataset import project
from annotator_gui.dataset.blocks import per_row
from annotator_gui.dataset.bulk import Plan
from annotator_gui.dataset.labels import IS_ANSWERED, IS_KNOWN, UNKNOWN, YES, Labels, Origin
from annotator_gui.predictions import Predictions

LOWEST_CONFIDENCE = 0.3
ENOUGH_CHECKS = 30
DOUBTFUL_FROM = 0.2
CERTAIN = 0.95


@dataclass(frozen=True)
class Forecast:
    tags: int  # how many would be added
    precision: float  # the share of them expected to be right; NaN if there are none
    checked_on: int  # the known answers that it was measured on; 0: the model's own estimate

    def __str__(self) -> str:
        if not self.tags:
            return "No unanswered suggestion is that confident."
        basis = "by the model's own estimate"
        if self.checked_on:
            basis = f"going by {self.checked_on:,} held-out suggestions on labelled images"
        return f"Tags to add: {self.tags:,}. Expect {self.precision:.0%} to be right, {basis}."


def doubtful(labels: Labels, predictions: Predictions, rows: np.ndarray) -> np.ndarray:
    """(rows,) bool: whether the image may well have a tag that nobody has answered."""
    predictions = predictions.for_tags(labels.tags)
    likely = predictions.scores.at_least(DOUBTFUL_FROM, rows)
    found = np.zeros(len(rows), bool)
    found[likely.rows[~labels.at(rows[likely.rows], likely.columns, IS_KNOWN)]] = True
    # A low score vouches for no image where the model only guesses.
    guessed = np.flatnonzero(predictions.at_chance)

    def open_to_a_guess(some: slice) -> np.ndarray:
        possible = predictions.scores.block(rows[some], guessed) >= 1 - CERTAIN
        return (possible & ~labels.block(rows[some], guessed, IS_KNOWN)).any(axis=1)

    return found | per_row((len(rows), len(guessed)), open_to_a_guess)


class Acceptance:
    """The suggestions on `rows` that nobody has answered. A person's "no" is never overruled."""

    def __init__(self, labels: Labels, predictions: Predictions, rows: np.ndarray) -> None:
        predictions, self._tags = predictions.for_tags(labels.tags), labels.tags
        usable = predictions.ready & ~labels.excluded
        likely = predictions.scores.at_least(LOWEST_CONFIDENCE)
        # A base rate says nothing of one image, unless it is as good as certain.
        meant = ~predictions.at_chance[likely.columns] | (likely.scores >= CERTAIN)
        self._rows, self._columns, self._probability = likely.where(usable[likely.rows] & meant)
        pairs = self._rows, self._columns
        states = labels.at(*pairs)
        self._open = (states == UNKNOWN) & np.isin(self._rows, rows)
        # A partly labelled image has mostly yeses, which would flatter the model.
        self._checks = labels.at(*pairs, IS_ANSWERED)
        self._checks &= labels.complete[self._rows] & predictions.held_out
        self._right = states == YES

    def forecast(self, confidence: float) -> Forecast:
        above = self._probability >= np.float32(confidence)
        taken, checks = above & self._open, above & self._checks
        if not taken.any():
            return Forecast(0, np.nan, 0)
        if checks.sum() >= ENOUGH_CHECKS:
            return Forecast(int(taken.sum()), float(self._right[checks].mean()), int(checks.sum()))
        return Forecast(int(taken.sum()), float(self._probability[taken].mean()), 0)

    def plan(self, confidence: float) -> Plan:
        taken = self._open & (self._probability >= np.float32(confidence))
        rows, columns = self._rows[taken], self._columns[taken]
        edits = project.answer_pairs(self._tags, rows, columns, YES, Origin.BULK)
        return Plan(f"Accept suggestions from {confidence:.0%} on", edits)
