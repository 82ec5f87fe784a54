"""A likely cause for each error: the first of a few stated rules that fits it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from annotator_gui.analysis.appearance import Appearance
from annotator_gui.analysis.confusions import find_confusions
from annotator_gui.analysis.evaluation import Evaluation
from annotator_gui.analysis.suspects import LIKELY, Suspects
from annotator_gui.analysis.tag_pairs import TagPairs, meetings
from annotator_gui.arrays import unit
from annotator_gui.dataset.blocks import cells_where, per_row
from annotator_gui.dataset.spelling import likely_duplicates
from annotator_gui.metrics.tagging import pairs_with
from annotator_gui.predictions import TOP

GUESS = "No better than chance"
ALIKE = 0.7  # the correlation of two tags' scores
CORRELATION_CELLS = 1_000_000
MIX_UP_IMAGES = 5
MIX_UP_STRENGTH = 10  # luck reaches it for about one pair in 100,000
FEW_EXAMPLES = 20
UNUSUAL_SHARE = 0.05
NEAR_PLACES = 3
NEAR_SCORE = 0.1
ON_LOOK_ALIKES = 2

RULE = (
    "Each wrong or missed tag counts once, under the first rule that fits: chance, the label, a "
    "synonym, a mix-up, the examples, the image, the cut-off, then the images like it."
)


@dataclass(frozen=True)
class Cause:
    title: str
    rule: str
    remedy: str
    checked: bool  # false where the rule needs something that has not been computed
    # One entry for each error, those that the model was surest of first.
    rows: np.ndarray
    columns: np.ndarray
    missed: np.ndarray  # bool: false for a wrong tag

    def __len__(self) -> int:
        return len(self.rows)

    def main_tags(self, most: int) -> list[tuple[int, int]]:
        """(column, errors) of the tags that it affects most."""
        errors = np.bincount(self.columns)
        ranked = np.argsort(-errors, kind="stable")[:most]
        return [(int(column), int(errors[column])) for column in ranked if errors[column]]


def find_causes(
    evaluation: Evaluation, suspects: Suspects | None = None, appearance: Appearance | None = None
) -> list[Cause]:
    """Every error under exactly one cause: the largest cause first, and "Other" last."""
    found = evaluation.outcomes
    positions, columns = pairs_with(found, "errors")
    missed = found.yes.at(positions, columns)
    probability = evaluation.probability.at(positions, columns)
    order = np.argsort(np.where(missed, probability, 1 - probability), kind="stable")
    errors = _Errors(evaluation, positions[order], columns[order], missed[order])

    rules = [
        *errors.at_chance(),
        errors.suspect_label(suspects),
        errors.near_synonym(),
        errors.mixed_up(),
        errors.few_examples(),
        errors.unusual_image(appearance),
        *errors.near_the_cut(),
        *errors.like_its_look_alikes(appearance),
        _Rule(
            "Other", "None of the other rules fits.", "Look at the pictures for a pattern.", True
        ),
    ]
    causes = []
    left = np.ones(len(order), bool)
    for rule in rules:
        taken = left & (False if rule.fits is None else rule.fits)
        left &= ~taken
        parts = (errors.rows[taken], errors.columns[taken], errors.missed[taken])
        causes.append(Cause(rule.title, rule.text, rule.remedy, rule.fits is not None, *parts))
    return [*sorted(causes[:-1], key=len, reverse=True), causes[-1]]


def near_synonyms(evaluation: Evaluation) -> TagPairs:
    """Both ways round: tags spelled alike, or scored so alike as to pass for one."""
    predictions, tags = evaluation.predictions, evaluation.tags
    ready = np.flatnonzero(predictions.ready)
    sample = ready[:: len(ready) * len(tags) // CORRELATION_CELLS + 1]
    # The root keeps a few near-certain images from deciding the correlation.
    scores = np.sqrt(predictions.scores.block(sample))
    varies = np.ptp(scores, axis=0) > 0
    scores -= scores.mean(axis=0)
    profiles = unit(scores.T) * varies[:, None]
    first, second = cells_where((len(tags),) * 2, lambda some: profiles[some] @ profiles.T >= ALIKE)
    place = {tag: column for column, tag in enumerate(tags)}
    spelt = [
        (place[rarer], place[commoner])
        for rarer, commoner, reason in likely_duplicates(tags, evaluation.support)
        if reason != "typing slip"  # too often another word: glass, grass
    ]
    pairs = np.r_[np.c_[first, second][first < second], np.array(spelt, int).reshape(-1, 2)]
    return TagPairs.of(len(tags), *np.r_[pairs, pairs[:, ::-1]].T)


def _among(values: np.ndarray, ascending: np.ndarray) -> np.ndarray:
    """As `np.isin`, which would take many times the memory."""
    return np.append(ascending, -1)[ascending.searchsorted(values)] == values


@dataclass(frozen=True)
class _Rule:
    title: str
    text: str
    remedy: str
    fits: np.ndarray | bool | None  # for each error; None where it cannot be checked


@dataclass(frozen=True)
class _Errors:
    evaluation: Evaluation
    positions: np.ndarray
    columns: np.ndarray
    missed: np.ndarray

    @cached_property
    def rows(self) -> np.ndarray:
        return self.evaluation.rows.astype(np.int32)[self.positions]

    def at_chance(self) -> list[_Rule]:
        """A rule only where some tag is, since no other cause or remedy applies to a guess."""
        at_chance = self.evaluation.predictions.at_chance
        if not at_chance.any():
            return []
        text = "The model's held-out scores for this tag are no better than chance."
        remedy = "If pictures can show the tag, label more images or use better features."
        return [_Rule(GUESS, text, remedy, at_chance[self.columns])]

    def suspect_label(self, suspects: Suspects | None) -> _Rule:
        fits = None
        if suspects is not None:
            likely, width = suspects.likely(), len(self.evaluation.tags)
            doubted = likely.rows.astype(np.int64) * width + likely.columns
            fits = _among(self.rows.astype(np.int64) * width + self.columns, np.sort(doubted))
        return _Rule(
            "Suspect label",
            f"The search for label errors gives this label a suspicion of {LIKELY} or more.",
            "Correct the labels that are wrong.",
            fits,
        )

    def near_synonym(self) -> _Rule:
        evaluation = self.evaluation
        alike = near_synonyms(evaluation)
        fits = np.where(
            self.missed,
            self._beside("chosen", alike),
            self._beside("yes", alike),
        )
        return _Rule(
            "Near-synonym",
            "The image has a tag much like the wrong one, or was given one much like the missed "
            f"one. Two tags are alike if their scores correlate at {ALIKE} or more, or if they "
            "differ only in case, spacing or plural.",
            "Merge the two tags, or agree on when each applies.",
            fits,
        )

    def mixed_up(self) -> _Rule:
        confusions = find_confusions(self.evaluation)
        usual = confusions.counts[confusions.missed, confusions.given] >= MIX_UP_IMAGES
        usual &= confusions.strength >= MIX_UP_STRENGTH
        pairs = TagPairs.of(
            len(self.evaluation.tags), confusions.missed[usual], confusions.given[usual]
        )
        return _Rule(
            "Mixed-up tags",
            f"One tag is given in place of another, here and on {MIX_UP_IMAGES} or more images in "
            "all, far more often than by chance.",
            "See which under Confusions.",
            np.where(
                self.missed, self._beside("wrong", pairs), self._beside("missed", pairs.swapped())
            ),
        )

    def few_examples(self) -> _Rule:
        examples = self.evaluation.examples
        return _Rule(
            "Too few examples",
            f"Fewer than {FEW_EXAMPLES} training images have the tag.",
            "Label more training images with these tags.",
            # A dataset that is all test images says nothing of what the model learnt from.
            examples[self.columns] < FEW_EXAMPLES if examples.any() else None,
        )

    def unusual_image(self, appearance: Appearance | None) -> _Rule:
        fits = None
        if appearance is not None:
            strangeness = appearance.strangeness
            fits = strangeness[self.rows] > np.quantile(strangeness, 1 - UNUSUAL_SHARE)
        return _Rule(
            "Unusual image",
            f"The image is among the {UNUSUAL_SHARE:.0%} that look least like any training image.",
            "Add more images like these, or exclude those that do not belong.",
            fits,
        )

    def near_the_cut(self) -> list[_Rule]:
        evaluation, scope = self.evaluation, self.evaluation.scope
        places = self._places((scope.fixed_count or TOP) + NEAR_PLACES)
        if (top := scope.fixed_count) is None:
            cut = scope.threshold
            cuts = evaluation.predictions.thresholds[self.columns] if cut is None else cut
            return [
                _Rule(
                    "Near the threshold",
                    f"The score is within {NEAR_SCORE} of the threshold.",
                    "Try another threshold on the tag's page.",
                    abs(evaluation.probability.at(self.positions, self.columns) - cuts)
                    <= NEAR_SCORE,
                ),
                _Rule(
                    "Threshold too high",
                    f"The missed tag is in the image's top {TOP}, yet well under the threshold.",
                    f"Lower the threshold, or give the top {TOP}.",
                    self.missed & (places < TOP),
                ),
            ]
        true_tags = evaluation.outcomes.yes.count_per_row()[self.positions]
        return [
            _Rule(
                f"Just outside the top {top}",
                f"The missed tag was ranked {top + 1} to {top + NEAR_PLACES}.",
                "Give more tags, or use the suggested set.",
                self.missed & (places < top + NEAR_PLACES),
            ),
            _Rule(
                f"Filling the top {top}",
                f"The image has fewer than {top} tags, and the wrong tag took a spare place: "
                "even a perfect model has to put something there.",
                "Use the suggested set, which may be of any length.",
                ~self.missed & (places >= true_tags),
            ),
        ]

    def like_its_look_alikes(self, appearance: Appearance | None) -> list[_Rule]:
        uneven = unexpected = None
        if appearance is not None and appearance.look_alikes.size:
            tagged, having = self.evaluation.tagged, np.zeros(len(self.columns), np.int8)
            for look_alike in appearance.look_alikes.T:
                having += tagged.at(look_alike[self.rows], self.columns)
            uneven = ~self.missed & (having >= ON_LOOK_ALIKES)
            unexpected = self.missed & (having < ON_LOOK_ALIKES)
        return [
            _Rule(
                "Usual in such scenes",
                f"The wrong tag is on {ON_LOOK_ALIKES} or more of the 5 most similar training "
                "images. Often it is in the picture, and the label leaves it out.",
                "Add it where it belongs, and agree on when it applies.",
                uneven,
            ),
            _Rule(
                "Rare in such scenes",
                f"The missed tag is on fewer than {ON_LOOK_ALIKES} of the 5 most similar training "
                "images.",
                "Label more images that show the tag in this setting.",
                unexpected,
            ),
        ]

    def _places(self, most: int) -> np.ndarray:
        """Each error's place in its image's ranking, from 0; `most` for all further down."""
        predictions, rows = self.evaluation.predictions, self.evaluation.rows
        shape = len(rows), len(predictions.tags)
        ranked = per_row(shape, lambda part: predictions.top(most, rows[part]).astype(np.int32))
        places = np.full(len(self.columns), most, np.int32)
        for place, columns in enumerate(ranked.T):
            places[(columns[self.positions] == self.columns) & (places == most)] = place
        places[predictions.scores.at(self.rows, self.columns) == 0] = most
        return places

    def _beside(self, outcome: str, related: TagPairs) -> np.ndarray:
        """For each error: whether its image has that outcome for a tag `related` to its own."""
        fits = np.zeros(len(self.columns), bool)
        asked = np.flatnonzero(np.isin(self.columns, related.columns[0], kind="table"))
        positions, columns = pairs_with(self.evaluation.outcomes, outcome)
        for ours, theirs in meetings(self.positions[asked], positions):
            fits[asked[ours][related[self.columns[asked[ours]], columns[theirs]] > 0]] = True
        return fits
