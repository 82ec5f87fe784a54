"""Which columns hold a model's predictions: a column for each tag, or a column that names tags."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

from annotator_gui.analysis.predictions_file.collector import UNMATCHED, Collector
from annotator_gui.analysis.predictions_file.score_columns import (
    ScoreColumn,
    best_of,
    listed,
    only_truth,
    score_merit,
)
from annotator_gui.dataset.formats.files import UnreadableFile
from annotator_gui.dataset.formats.tables.headings import (
    RANK_WORDS,
    SCORE_WORDS,
    SPLIT,
    TAG_WORDS,
    Says,
    is_made_of,
    is_named,
    preference,
    says,
    singular,
)

_EDGE = re.compile(r"^|$|(?<=[\W_])(?=[^\W_])|(?<=[^\W_])(?=[\W_])|(?<=[a-z])(?=[A-Z])")
LONGEST_HEADING = 120  # characters; a longer one is not searched for a tag

Affixes = tuple[str, str]


@dataclass(eq=False)
class Wide:
    """A column for each tag, headed alike: `cat` and `dog`, or `prob_cat` and `prob_dog`."""

    prefix: str
    suffix: str
    columns: list[ScoreColumn]  # those whose tag the dataset has
    strangers: list[ScoreColumn]  # those headed in the same way whose tag it lacks

    @property
    def name(self) -> str:
        return f"{self.prefix} {self.suffix}"

    @cached_property
    def says(self) -> Says:
        return says(self.name)

    @cached_property
    def is_a_models(self) -> bool:
        """By its headings or by its numbers."""
        return self.says > Says.NOTHING or any(column.is_graded for column in self.columns)

    def tag_of(self, column: ScoreColumn) -> str:
        return column.heading.removeprefix(self.prefix).removesuffix(self.suffix)


@dataclass
class Long:
    """A column that names a tag or several, and those that go with it."""

    tag: ScoreColumn
    score: ScoreColumn | None
    rank: ScoreColumn | None


def find_layout(
    columns: list[ScoreColumn], has_repeats: bool, collector: Collector
) -> Wide | Long | None:
    """None if no column has tags. `has_repeats` is whether some image has several rows."""
    families = _families(columns, collector)
    named = [
        column
        for column in columns
        if is_made_of(column.heading, TAG_WORDS + SCORE_WORDS + RANK_WORDS)
    ]
    wide = max((each for each in families if each.says != Says.TRUTH), key=_merit, default=None)
    if wide and _is_wide(wide, named, collector):
        return _choose_family(families, collector)
    if long := _long(columns, named, has_repeats, collector):
        return long
    if wide:
        return _choose_family(families, collector)
    if families:
        raise only_truth(column.heading for column in families[0].columns)
    return None


def _is_wide(wide: Wide, named: list[ScoreColumn], collector: Collector) -> bool:
    """A dataset may well have a tag called "label" or "score", which is then no sign of either."""
    signs = [c for c in named if c.says > Says.NOTHING and not _is_tag(c.heading, collector)]
    if wide.is_a_models != bool(signs):
        return wide.is_a_models
    beside_the_signs = wide.says > Says.NOTHING and set(wide.columns).isdisjoint(named)
    return beside_the_signs or len(wide.columns) > len(named)


def _is_tag(text: str, collector: Collector) -> bool:
    return collector.column_of(text) != UNMATCHED


def _families(columns: list[ScoreColumn], collector: Collector) -> list[Wide]:
    """The columns with a tag in their headings, grouped by what stands before and after it."""
    choices = {column: list(_affixes(column.heading, collector)) for column in columns}
    uses = Counter(affixes for each in choices.values() for affixes in each)
    grouped: dict[Affixes, list[ScoreColumn]] = defaultdict(list)
    for column, each in choices.items():
        if each:  # "p_sea_lion" is not about "lion" with the prefix "p_sea_"
            grouped[max(each, key=lambda ends: (uses[ends], -len("".join(ends))))].append(column)
    tagless = [column for column in columns if not choices[column]]
    return [
        Wide(start, end, own, [c for c in tagless if _lies_between(c.heading, start, end)])
        for (start, end), own in grouped.items()
    ]


def _lies_between(heading: str, prefix: str, suffix: str) -> bool:
    return heading.startswith(prefix) and heading.endswith(suffix)


def _affixes(heading: str, collector: Collector) -> Iterator[Affixes]:
    """Each way in which the heading is a tag with something before and after it."""
    if _is_tag(heading, collector):
        yield "", ""
    elif len(heading) <= LONGEST_HEADING:
        edges = [edge.start() for edge in _EDGE.finditer(heading)]
        for start, end in combinations(edges, 2):
            if (tag := heading[start:end]) == tag.strip() and _is_tag(tag, collector):
                yield heading[:start], heading[end:]


def _merit(family: Wide) -> tuple:
    # Size comes early, since "score board" is more likely an unknown tag than a score for "board".
    graded = any(column.is_graded for column in family.columns)
    is_called_one, rank = family.says > Says.NOTHING, preference(family.name, SCORE_WORDS)
    return family.is_a_models, len(family.columns), graded, is_called_one, rank


def _choose_family(families: list[Wide], collector: Collector) -> Wide:
    rivals = [family for family in families if family.says != Says.TRUTH]
    best = best_of(rivals, _merit, lambda family: family.columns[0].heading)
    if best.says == Says.NOTHING and len(rivals) > 1:
        others = [column for family in rivals if family is not best for column in family.columns]
        _report_guess(best.columns, others, collector)
    return best


def _long(
    columns: list[ScoreColumn], named: list[ScoreColumn], has_repeats: bool, collector: Collector
) -> Long | None:
    def with_tags(column: ScoreColumn) -> float:
        return column.share_with_tags(lambda text: _is_tag(text, collector))

    def is_score(column: ScoreColumn) -> bool:
        if preference(column.heading, SCORE_WORDS):
            return not any(isinstance(cell, dict) for cell in column.sample)
        # `y_pred` may be a tag, a tag's number, or what the model says of the tag beside it.
        if column.says <= Says.NOTHING or not column.numbers or with_tags(column):
            return False
        in_lists = len(column.numbers) > len(column.sample)
        return has_repeats or in_lists or column.has_fractions

    def could_name_tags(column: ScoreColumn) -> bool:
        if column in named:
            return not (column in scores or singular(column.heading) in RANK_WORDS)
        # With no scores to say that it is a model's, a column called `label` is in doubt.
        is_other_fact = column.numbers or is_named(column.heading, SPLIT)
        return (
            not is_other_fact
            and with_tags(column) > 0.5
            and (column.says > Says.NOTHING or not scores)
        )

    scores = [column for column in named if is_score(column)]
    naming = [column for column in columns if could_name_tags(column)]
    usable_scores = [column for column in scores if column.says != Says.TRUTH]
    rivals = [column for column in naming if column.says != Says.TRUTH]
    if (naming and not rivals) or (rivals and scores and not usable_scores):
        raise only_truth(c.heading for c in naming + scores if c.says == Says.TRUTH)
    if not rivals:
        return None
    tag = best_of(
        _distinct(rivals),
        lambda column: (column.says > Says.NOTHING, bool(with_tags(column)), column.says),
        lambda column: column.heading,
    )
    score = None
    if usable_scores and tag.says != Says.SCORES:  # an object from tag to score needs no other
        score = best_of(_distinct(usable_scores), score_merit, lambda column: column.heading)
    ranks = [column for column in named if singular(column.heading) in RANK_WORDS]
    if not score and has_repeats and tag.says != Says.SCORES:
        score = _unnamed_score([c for c in columns if c not in (*naming, *ranks)], collector)
    return Long(tag, score, next(iter(ranks), None))


def _unnamed_score(columns: list[ScoreColumn], collector: Collector) -> ScoreColumn | None:
    """The column of fractions in a table with a row for each image and tag, whatever its heading.

    Without it, every tag that has a row would count as predicted.
    """
    fractions = [c for c in columns if c.says != Says.TRUTH and c.has_fractions]
    if not fractions:
        return None
    shares = [column for column in fractions if all(0 <= each <= 1 for each in column.numbers)]
    if len(shares) != 1:
        raise UnreadableFile(
            f"its scores may be in {listed(column.heading for column in fractions)}; "
            "call the model's column score, or remove these"
        )
    collector.report(0, f"the column {shares[0].heading!r} is taken as the model's scores")
    return shares[0]


def _distinct(columns: list[ScoreColumn]) -> list[ScoreColumn]:
    """Between columns that say the same there is nothing to choose."""
    by_claim = sorted(columns, key=lambda column: column.says)
    return list({repr(column.sample): column for column in by_claim}.values())


def _report_guess(
    taken: list[ScoreColumn], others: list[ScoreColumn], collector: Collector
) -> None:
    used, unused = (listed(column.heading for column in each) for each in (taken, others))
    collector.report(0, f"the columns {used} are taken as the model's, and {unused} left out")
