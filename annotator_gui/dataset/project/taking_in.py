"""What the label files have changed since their baseline, as steps for the journal.

There are up to two. New images and new spellings are `FIXED`, since undoing those would only lose
them. All else is an ordinary step. Both are played at once, and stored with the next write.
"""

from collections.abc import Callable, Collection
from dataclasses import replace

import numpy as np

from annotator_gui.dataset.dataset import Dataset, Holds
from annotator_gui.dataset.formats.wording import counted
from annotator_gui.dataset.journal_state import DISPUTED, DISPUTED_SPLIT
from annotator_gui.dataset.labels import CODE, IS_KNOWN, IS_YES, PER_IMAGE, Labels, Origin
from annotator_gui.dataset.project import reversible
from annotator_gui.dataset.project.carrying_over import played
from annotator_gui.dataset.project.differences import (
    differing_yeses,
    settled_rows,
    spoken_for,
    translated,
)
from annotator_gui.dataset.project.edits import (
    AddTag,
    Arrive,
    Complete,
    Edit,
    Mark,
    RenameTag,
    Restate,
    Settle,
)
from annotator_gui.dataset.project.merging import IS_OWN, ThreeWays
from annotator_gui.dataset.project.merging_tags import TagNews
from annotator_gui.dataset.project.naming import likeliest_naming
from annotator_gui.dataset.project.respelling import respellings
from annotator_gui.dataset.project.steps import DONE, FIXED, Pending
from annotator_gui.dataset.renames import followed, translation
from annotator_gui.dataset.snapshot import Snapshot


def present_reading(dataset: Dataset) -> Snapshot:
    snapshot = Snapshot.of(dataset.imported.labels)
    snapshot.listed[dataset.imported.unlisted_rows] = False
    return snapshot


def take_in(dataset: Dataset, known: list[Snapshot], in_use: list[Snapshot] | None) -> None:
    """Merge `dataset.imported` into the labels, and make it the baseline.

    `known` is its source's baseline, if there is one. `in_use` is that of the source which the
    labels were last merged with, if that was another.
    """
    journal, present = dataset.journal, present_reading(dataset)
    journal.overruled = 0
    said = known or in_use or []
    if in_use is None and len(said) == 1 and _is_unchanged(said[0], present):
        journal.baseline = [replace(said[0], labels=present.labels)]
        return
    merge = _Merge(dataset, present, said, is_known=bool(known), in_use=in_use)
    journal.baseline = _joined([says for _, says in merge.parts], present)
    push_pending(dataset, merge.arrivals)
    push_pending(dataset, merge.changes)
    journal.overruled = merge.overruled
    journal.is_baseline_stored &= not (merge.has_news or journal.pending)


def push_pending(dataset: Dataset, make: Callable[[Callable[[Edit], None]], str]) -> None:
    """`make` calls its argument with each edit, which takes effect at once.

    It returns the step's name, or nothing for a step that is `FIXED`.
    """
    journal, tags = dataset.journal, dataset.labels.tags
    edits: list[Edit] = []
    undos: list[reversible.Undo] = []

    def apply(edit: Edit) -> None:
        undos.append(edit.apply(dataset))
        edits.append(edit)

    name = make(apply)
    if edits:
        journal.steps.append(step := -1 - len(journal.pending))
        journal.pending[step] = Pending(name, DONE if name else FIXED, edits)
        journal.played[step] = played(dataset, edits, undos, tags)


def _joined(parts: list[Snapshot], present: Snapshot) -> list[Snapshot]:
    """One for each naming among some parts of a reading. That of the last part stays last."""
    rewritten, joined = np.zeros(len(present.rows), bool), []
    for part in parts:
        rewritten[part.rows] = part.rewritten
    for naming in dict.fromkeys(part.renames for part in reversed(parts)):
        rows = np.sort(np.concatenate([part.rows for part in parts if part.renames == naming]))
        joined.append(replace(present, rewritten=rewritten, renames=naming).at(rows))
    return joined[::-1]


def _is_unchanged(said: Snapshot, says: Snapshot) -> bool:
    return (
        np.array_equal(said.rows, says.rows)
        and np.array_equal(said.listed, says.listed)
        and said.labels.is_identical(says.labels)
    )


class _Merge:
    """`parts` pairs each snapshot of the baseline with what the files now say of its images."""

    def __init__(
        self,
        dataset: Dataset,
        present: Snapshot,
        said: list[Snapshot],
        is_known: bool,
        in_use: list[Snapshot] | None,
    ) -> None:
        self.dataset, self.is_known, self.in_use = dataset, is_known, in_use
        self.has_news = in_use is not None
        latest = said[-1]
        self.respelt = respellings(latest, present, dataset.imported)
        # Images that the baseline lacks are taken to be named as its latest part is.
        self.strangers = present.without(np.concatenate([each.rows for each in said])).rows
        blank = Labels.unlabelled(len(self.strangers)).in_vocabulary(latest.labels.vocabulary)
        unsaid = replace(Snapshot.of(blank, self.strangers), renames=latest.renames)
        self.overruled = 0  # answers of the user's that the files had, and have changed
        self.parts: list[tuple[Snapshot, Snapshot]] = []
        for old in said:
            new = replace(present.at(old.rows), rewritten=old.rewritten & is_known)
            # A folder that had no labels has nothing to compare with but our own.
            known = old if old.labels.tags else self._ours(old.rows)
            naming = likeliest_naming(known, new, dataset.journal.renames)
            self.has_news |= naming != old.renames
            self.parts.append((old, replace(new, renames=(*naming, *self.respelt))))
        if len(self.strangers):
            new = replace(present.at(self.strangers), renames=self.parts[-1][1].renames)
            self.parts.insert(-1, (unsaid, new))
        self.tags_before = set(dataset.labels.tags)

    def _ours(self, rows: np.ndarray) -> Snapshot:
        ours = Snapshot.of(self.dataset.labels.take(rows), rows)
        return replace(ours, renames=tuple(self.dataset.journal.renames))

    def arrivals(self, apply: Callable[[Edit], None]) -> str:
        journal = self.dataset.journal
        pending = translation(self.parts[-1][0].renames, journal.renames)
        for tag, to, _ in self.respelt:
            is_ours = followed(tag, pending) == tag and tag in self.dataset.labels.vocabulary
            if is_ours and to and to not in self.dataset.labels.tags:
                apply(RenameTag(tag, to))
        if len(self.strangers):
            old, new = self.parts[-2]
            is_edited = journal.touched[new.rows]
            arriving = new.at(np.flatnonzero(~is_edited))
            apply(Arrive(arriving.rows, arriving.labels, arriving.renames))
            self.parts[-2] = old.without(arriving.rows), new.without(arriving.rows)
        self.has_news |= bool(self.respelt or len(self.strangers))
        return ""

    def changes(self, apply: Callable[[Edit], None]) -> str:
        dataset, renames = self.dataset, self.dataset.journal.renames
        said = [old for old, _ in self.parts]
        tags = TagNews(said, self.parts[-1][1], renames)
        for edit in tags.additions(dataset.labels, is_other_source=self.in_use is not None):
            apply(edit)
        changed = sum(self._merge(old, new, tags, apply) for old, new in self.parts)
        for edit in tags.removals(dataset.labels, [*(self.in_use or ()), *said]):
            apply(edit)
        if len(rows := settled_rows(dataset)):
            apply(Settle(rows))
        self.has_news |= bool(tags.gained or tags.lost)
        # With no image changed there is nothing to undo, unless it goes with a rename that may be.
        concerned = self.tags_before.symmetric_difference(dataset.labels.tags).union(tags.gained)
        if not changed and concerned.isdisjoint(name for each in renames for name in each[:2]):
            return ""
        what = counted(changed, "image") if changed else "the tags"
        against = f", against {counted(self.overruled, 'saved answer')}" * bool(self.overruled)
        return f"Take in {what} from {dataset.imported.place}{against}"

    def _merge(
        self, old: Snapshot, new: Snapshot, tags: TagNews, apply: Callable[[Edit], None]
    ) -> int:
        """The number of images that changed."""
        dataset, journal, labels = self.dataset, self.dataset.journal, self.dataset.labels
        states_noes = Holds.NOES in dataset.imported.holds
        denying = new.rows[old.labels.complete & new.labels.complete & labels.complete[new.rows]]
        if tags.gained and len(denying := denying[labels.has_any(~IS_KNOWN, denying)]):
            apply(Complete(denying, Origin.IMPORTED, tags.denied_by_lists))
        is_return = self.is_known and self.in_use is not None
        places = np.flatnonzero(self._differing(old, new, states_noes) | is_return)
        self.has_news |= bool(len(places)) or not np.array_equal(old.listed, new.listed)
        if not len(places):
            return 0
        old, new = old.at(places), new.at(places)
        said, says = translated(old, journal.renames), translated(new, journal.renames)
        for tag in (says.tags[c] for c in np.flatnonzero(says.count_per_tag(IS_YES))):
            if tag not in labels.vocabulary:
                apply(AddTag(tag))
        vocabulary, ours = labels.vocabulary, labels.take(new.rows)

        def among(names: Collection[str]) -> np.ndarray:
            return np.fromiter(map(set(names).__contains__, labels.tags), bool, len(labels.tags))

        is_renamed = np.isin(new.rows, list(journal.former_names))
        ways = ThreeWays(
            ours,
            said.in_vocabulary(vocabulary),
            says.in_vocabulary(vocabulary),
            vouched=journal.vouched[new.rows],
            may_overrule=new.listed & self.is_known & ~is_renamed,
            implied=among([*tags.gained, *tags.lost] if states_noes else [*said.tags, *says.tags]),
            vanished=among(tags.lost),
            states_noes=states_noes,
        )
        if is_return:
            ways.lossy = old.rewritten & ours.has_any(IS_KNOWN), among(self.tags_before)
            ways.meanwhile = spoken_for(self.in_use or [], new.rows, journal.renames, vocabulary)
        merged, (positions, columns), splits = ways.merged()
        own = ours.pairs(IS_OWN)
        self.overruled += int((merged.at(*own) != ours.at(*own)).sum())
        differing = [getattr(merged, name) != getattr(ours, name) for name in PER_IMAGE]
        changed = np.flatnonzero(np.any([merged.differs_from(ours, CODE), *differing], axis=0))
        if len(changed):
            apply(Restate(new.rows[changed], merged.take(changed)))
        for column in np.unique(columns).tolist():
            apply(Mark(new.rows[positions[columns == column]], DISPUTED, labels.tags[column]))
        if len(splits):
            apply(Mark(new.rows[splits], DISPUTED_SPLIT))
        return len(np.unique(np.concatenate([changed, positions, splits])))

    def _differing(self, old: Snapshot, new: Snapshot, states_noes: bool) -> np.ndarray:
        """(images,) bool: those of which the files may say something else."""
        said, says = translated(old, new.renames), new.labels
        differing = [getattr(said, name) != getattr(says, name) for name in PER_IMAGE]
        differing.append(differing_yeses(said, says))
        if states_noes:
            differing.append(said.in_vocabulary(says.vocabulary).differs_from(says))
        return np.any(differing, axis=0)
