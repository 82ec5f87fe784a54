"""What the words of a filter mean, for one dataset and one model."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import compress, repeat
from operator import contains

import numpy as np

from annotator_gui.analysis.field_terms import FieldTerms
from annotator_gui.analysis.suspects import Suspects
from annotator_gui.arrays import chunks
from annotator_gui.dataset.blocks import per_row
from annotator_gui.dataset.dataset import Dataset
from annotator_gui.dataset.field_catalog import FieldCatalog, FieldSource
from annotator_gui.dataset.fields import Field
from annotator_gui.dataset.formats.splits import WORDS
from annotator_gui.dataset.labels import (
    ANSWER,
    IS_ANSWERED,
    IS_KNOWN,
    IS_UNCONFIRMED,
    IS_YES,
    NO,
    YES,
    Split,
)
from annotator_gui.dataset.project import edited, unsaved
from annotator_gui.dataset.query import Term, TermKind, TermKinds, evaluate, parse
from annotator_gui.dataset.vocabulary import LEVEL_MARK
from annotator_gui.predictions import Predictions
from annotator_gui.predictions.sheet import ROWS_AT_A_TIME, Best

SPLITS = [split.name.lower() for split in Split]
MODEL_FIELDS = {"predicted", "missed", "wrong", "correct", "score", "errors", "cluster"}

ERRORS_IF_GIVEN = (ANSWER == NO).astype(np.int8) - (ANSWER == YES)  # by a label's code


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
    get_field: Callable[[FieldSource], Field] | None = None  # by default, computed on the spot

    def matching(self, text: str) -> np.ndarray:
        """(images,) bool. Excluded images match only a filter that mentions `is:excluded`."""
        query = parse(text)
        mask = evaluate(query, self.fields, len(self.dataset))
        if any(term.field == "is" and term.text.lower() == "excluded" for term in query.terms):
            return mask
        return mask & ~self.dataset.labels.excluded

    @cached_property
    def field_catalog(self) -> FieldCatalog:
        return FieldCatalog(self.dataset)

    def field(self, source: FieldSource) -> Field:
        return (self.get_field or self.field_catalog.get)(source)

    @cached_property
    def field_terms(self) -> FieldTerms:
        return FieldTerms(self.field_catalog, self._own_terms, self.field)

    @cached_property
    def fields(self) -> TermKinds:
        return {**self._own_terms, **self.field_terms.kinds()}

    @cached_property
    def _own_terms(self) -> TermKinds:
        tags = self.dataset.labels.tags

        def by_tag(
            example: str, meaning: str, rows: Callable[[np.ndarray], np.ndarray]
        ) -> TermKind:
            # The tag is chosen first, so that a mistake fits no model.
            return TermKind(example, meaning, lambda t: self._mask(rows(self._tags(t))), tags)

        def counting(example: str, meaning: str, counts: Callable[[], np.ndarray]) -> TermKind:
            return TermKind(example, meaning, lambda t: _count(t, counts), compares=True)

        fields = [
            TermKind("tiger", "a tag, or part of a tag or path", self._bare_word, tags),
            by_tag("tag:tiger", "has this tag", self._tagged),
            by_tag("predicted:tiger", "the model gives it", lambda c: self._given(c).rows),
            by_tag("missed:tiger", "has it; the model does not", self._missed),
            by_tag("wrong:tiger", "only the model gives it", partial(self._given_where, NO)),
            by_tag("correct:tiger", "has it; the model agrees", partial(self._given_where, YES)),
            TermKind("score:tiger>0.8", "a tag's score, 0 to 1", self._score, tags, compares=True),
            TermKind("is:unlabelled", "edited, suspect and so on", self._state, list(self._states)),
            counting("tags:<3", "how many tags it has", self._tag_counts),
            counting("errors:>2", "how many are wrong or missed", self.error_counts),
            TermKind("name:beach", "part of the file name", self._name),
            TermKind("path:2024/", "part of the path", self._path),
            TermKind("split:test", "train, validation, test or none", self._split, SPLITS),
            TermKind("cluster:2.1", "visual cluster 2, semantic 1", self._cluster),
        ]
        return {field.example.rpartition(":")[0]: field for field in fields}

    def error_counts(self) -> np.ndarray:
        """(images,): the tags that are given wrongly, and the true ones that are not given."""
        labels, predictions = self.dataset.labels, self.predictions()
        counts = labels.count_per_image(IS_YES & IS_ANSWERED)
        for part in chunks(len(counts), ROWS_AT_A_TIME):
            given = predictions.given(self.top, part)
            gains = labels.at(given.rows + part.start, given.columns, ERRORS_IF_GIVEN)
            counts[part] += np.bincount(given.rows, gains, len(counts[part])).astype(int)
        return counts * (predictions.ready & ~labels.excluded)

    def _mask(self, rows: np.ndarray) -> np.ndarray:
        return np.bincount(rows, minlength=len(self.dataset)) > 0

    # For some columns, these give the rows that fit for any of them, in any order, with repeats.

    def _tagged(self, columns: np.ndarray) -> np.ndarray:
        return self.dataset.labels.yeses(columns).rows

    def _given_where(self, answer: int, columns: np.ndarray) -> np.ndarray:
        labels, (rows, tags, _) = self.dataset.labels, self._given(columns)
        return rows[(labels.at(rows, tags, ANSWER) == answer) & ~labels.excluded[rows]]

    def _missed(self, columns: np.ndarray) -> np.ndarray:
        labels, images = self.dataset.labels, len(self.dataset)
        true = np.bincount(labels.yeses(columns, IS_ANSWERED).rows, minlength=images)
        found = np.bincount(self._given_where(YES, columns), minlength=images)
        return np.flatnonzero((true > found) & self.predictions().ready & ~labels.excluded)

    def _given(self, columns: np.ndarray) -> Best:
        wanted = np.isin(np.arange(len(self.dataset.labels.tags)), columns)
        predictions, found = self.predictions(), []
        for part in chunks(len(self.dataset), ROWS_AT_A_TIME):
            given = predictions.given(self.top, part)
            rows, tags, scores = given.where(wanted[given.columns])
            found.append((rows + part.start, tags, scores))
        return Best(*map(np.concatenate, zip(*found, strict=True)))

    def _tag_counts(self) -> np.ndarray:
        return self.dataset.labels.count_per_image(IS_YES)

    def _tags(self, term: Term) -> np.ndarray:
        """The columns of the tags that a term names, and of all beneath them."""
        vocabulary = self.dataset.labels.vocabulary
        return vocabulary.with_descendants(self._chosen_tags(term))

    def _chosen_tags(self, term: Term) -> np.ndarray:
        """As `_named_tags`, but an unknown name is a mistake."""
        vocabulary, columns = self.dataset.labels.vocabulary, self._named_tags(term)
        spellings = vocabulary.paths if LEVEL_MARK in term.text else vocabulary.names
        return columns if len(columns) else term.choose(spellings, "tag")

    def _named_tags(self, term: Term) -> np.ndarray:
        """By their names, their paths or, for those that are named by a path, its last part."""
        vocabulary = self.dataset.labels.vocabulary
        columns = term.named_in(vocabulary.names)
        if vocabulary.relations and LEVEL_MARK in term.text:
            meant = vocabulary.columns([vocabulary.meant_by(term.text)])
            return np.r_[columns, term.named_in(vocabulary.paths), meant[meant >= 0]]
        if len(columns) or not vocabulary.relations:
            return columns
        parts = list(dict.fromkeys(map(vocabulary.last_part, vocabulary.names)))
        named = [vocabulary.ending_in(parts[place]) for place in term.named_in(parts)]
        return np.concatenate([columns, *named])

    def _bare_word(self, term: Term) -> np.ndarray:
        tags = self.dataset.labels.tags
        if not term.has_wildcard and len(self._named_tags(term)):
            return self._mask(self._tagged(self._tags(term)))
        found = self._path(term)
        found |= self._mask(self._tagged(np.flatnonzero(term.found_in(tags))))
        return found | self._name(term) if term.has_wildcard else found

    def _name(self, term: Term) -> np.ndarray:
        return self._path(term, lambda path: path.rpartition("/")[2])

    def _path(self, term: Term, part: Callable[[str], str] = str) -> np.ndarray:
        """Looking for the term's plain letters is quicker than matching, and rules most out."""
        letters = max(re.split(r"[*?]", term.text), key=len).lower()
        found = np.fromiter(map(contains, self._lower_paths, repeat(letters)), bool)
        found[found.copy()] = term.found_in(list(map(part, compress(self.dataset.names, found))))
        return found

    @cached_property
    def _lower_paths(self) -> list[str]:
        return list(map(str.lower, self.dataset.names))

    def _score(self, term: Term) -> np.ndarray:
        if not (term.text and term.comparison) or term.number > 1:
            raise term.mistake("Give a tag and a score from 0 to 1, as in score:tiger>0.8.")
        columns = np.unique(self._chosen_tags(term))
        predictions = self.predictions()
        scores, shape = predictions.scores, (len(self.dataset), len(columns))
        passing = per_row(shape, lambda rows: np.any(term.compare(scores.block(rows, columns)), 1))
        return passing & predictions.ready

    def _split(self, term: Term) -> np.ndarray:
        named = WORDS.get(term.text.lower())
        return np.isin(self.dataset.labels.splits, named or term.choose(SPLITS, "split"))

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
            "partial": lambda: ~labels.complete & labels.has_any(IS_KNOWN),
            "unconfirmed": lambda: labels.has_any(IS_UNCONFIRMED),
            "edited": lambda: edited(self.dataset),
            "unsaved": lambda: unsaved(self.dataset),
            "excluded": lambda: labels.excluded,
            "suspect": lambda: np.isin(np.arange(len(self.dataset)), self.suspects().likely().rows),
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
