"""What the words of a filter mean, for one dataset and one model."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from annotator_gui.analysis.suspects import Suspects
from annotator_gui.dataset.dataset import Dataset
from annotator_gui.dataset.labels import UNKNOWN, YES, Origin, Split
from annotator_gui.dataset.project import edited
from annotator_gui.dataset.query import Field, Fields, Term, evaluate, parse
from annotator_gui.metrics.tagging import Outcomes, outcomes
from annotator_gui.taggers.predictions import Predictions

SPLITS = [split.name.lower() for split in Split]
MODEL_FIELDS = {"predicted", "missed", "wrong", "correct", "score", "errors", "cluster"}


def chosen_by_model(text: str) -> bool:
    """Whether a model, and not the labels alone, has a say in what a filter matches."""
    return any(
        term.field in MODEL_FIELDS or (term.field == "is" and len(term.named_in(["suspect"])))
        for term in parse(text).terms
    )


@dataclass
class Facts:
    """All that a filter or a sort order can ask about. Make a new one when any of it changes.

    What takes time to compute is handed in as a function, and is called only if it is needed.
    """

    dataset: Dataset
    predictions: Callable[[], Predictions]
    suspects: Callable[[], Suspects]
    clusters: Callable[[], np.ndarray]  # (images, 2): visual and semantic cluster from 0, or -1
    top: int | None = None  # what counts as predicted: the top k, or the suggested set

    def matching(self, text: str) -> np.ndarray:
        """(images,) bool. Excluded images match only a filter that mentions `is:excluded`."""
        query = parse(text)
        mask = evaluate(query, self.fields, len(self.dataset))
        if any(term.field == "is" and term.text.lower() == "excluded" for term in query.terms):
            return mask
        return mask & ~self.dataset.labels.excluded

    @cached_property
    def fields(self) -> Fields:
        tags = self.dataset.labels.tags

        def by_tag(example: str, meaning: str, pairs: Callable[[np.ndarray], np.ndarray]) -> Field:
            return Field(example, meaning, lambda t: pairs(t.choose(tags, "tag")).any(axis=1), tags)

        def counting(example: str, meaning: str, counts: Callable[[], np.ndarray]) -> Field:
            return Field(example, meaning, lambda t: _count(t, counts), compares=True)

        fields = [
            Field("tiger", "a tag, or part of a tag or path", self._bare_word, tags),
            by_tag("tag:tiger", "has this tag", self._tagged),
            by_tag("predicted:tiger", "the model gives it", lambda c: self._chosen[:, c]),
            by_tag("missed:tiger", "has it; the model does not", lambda c: self._judged(c).missed),
            by_tag("wrong:tiger", "only the model gives it", lambda c: self._judged(c).wrong),
            by_tag("correct:tiger", "has it; the model agrees", lambda c: self._judged(c).correct),
            Field("score:tiger>0.8", "a tag's score, 0 to 1", self._score, tags, compares=True),
            Field("is:unlabelled", "edited, suspect and so on", self._state, list(self._states)),
            counting("tags:<3", "how many tags it has", lambda: self._tagged(slice(None)).sum(1)),
            counting("errors:>2", "how many are wrong or missed", self.error_counts),
            Field("name:beach", "part of the file name", self._name),
            Field("path:2024/", "part of the path", lambda t: t.found_in(self.dataset.names)),
            Field("split:test", "train, validation, test or none", self._split, SPLITS),
            Field("cluster:2.1", "visual cluster 2, semantic 1", self._cluster),
        ]
        return {field.example.rpartition(":")[0]: field for field in fields}

    def error_counts(self) -> np.ndarray:
        judged = self._judged(slice(None))
        return np.count_nonzero(judged.wrong | judged.missed, axis=1)

    @cached_property
    def _chosen(self) -> np.ndarray:
        return self.predictions().chosen(self.top)

    @cached_property
    def _answers(self) -> np.ndarray:
        answers = self.dataset.labels.answers()
        answers[~self.predictions().ready] = UNKNOWN
        return answers

    def _judged(self, columns: np.ndarray | slice) -> Outcomes:
        return outcomes(self._answers[:, columns], self._chosen[:, columns])

    def _tagged(self, columns: np.ndarray | slice) -> np.ndarray:
        return self.dataset.labels.states[:, columns] == YES

    def _bare_word(self, term: Term) -> np.ndarray:
        tags = self.dataset.labels.tags
        if not term.has_wildcard and len(columns := term.named_in(tags)):
            return self._tagged(columns).any(axis=1)
        found = term.found_in(self.dataset.names) | self._tagged(term.found_in(tags)).any(axis=1)
        return found | self._name(term) if term.has_wildcard else found

    def _name(self, term: Term) -> np.ndarray:
        return term.found_in([name.rpartition("/")[2] for name in self.dataset.names])

    def _score(self, term: Term) -> np.ndarray:
        if not (term.text and term.comparison) or term.number > 1:
            raise term.mistake("Give a tag and a score from 0 to 1, as in score:tiger>0.8.")
        columns = term.choose(self.dataset.labels.tags, "tag")
        predictions = self.predictions()
        return term.compare(predictions.probability[:, columns]).any(axis=1) & predictions.ready

    def _split(self, term: Term) -> np.ndarray:
        short = {"val": Split.VALIDATION, "valid": Split.VALIDATION}.get(term.text.lower())
        return np.isin(self.dataset.labels.splits, short or term.choose(SPLITS, "split"))

    def _cluster(self, term: Term) -> np.ndarray:
        if not re.fullmatch(r"[1-9][0-9]{0,5}(\.[1-9][0-9]{0,5})?", term.text):
            raise term.mistake("Give a cluster's number, as in cluster:2 or cluster:2.1.")
        wanted = [int(number) - 1 for number in term.text.split(".")]
        return (self.clusters()[:, : len(wanted)] == wanted).all(axis=1)

    @cached_property
    def _states(self) -> dict[str, Callable[[], np.ndarray]]:
        labels = self.dataset.labels
        return {
            "unlabelled": lambda: ~labels.complete,
            "labelled": lambda: labels.complete,
            "partial": lambda: ~labels.complete & (labels.states != UNKNOWN).any(axis=1),
            "unconfirmed": lambda: (labels.origins == Origin.BULK).any(axis=1),
            "edited": lambda: edited(self.dataset),
            "excluded": lambda: labels.excluded,
            "suspect": lambda: np.isin(range(len(self.dataset)), self.suspects().likely().rows),
        }

    def _state(self, term: Term) -> np.ndarray:
        if american := {"unlabeled": "unlabelled", "labeled": "labelled"}.get(term.text.lower()):
            return self._states[american]()
        tests = list(self._states.values())
        masks = [tests[position]() for position in term.choose(list(self._states), "state")]
        return np.any([np.zeros(len(self.dataset), bool), *masks], axis=0)


def _count(term: Term, counts: Callable[[], np.ndarray]) -> np.ndarray:
    if term.comparison and not term.text:
        return term.compare(counts())
    if term.comparison or not re.fullmatch("[0-9]{1,9}", term.text):
        raise term.mistake(f"{term.field}: takes a count, as in {term.field}:<3.")
    return counts() == int(term.text)
