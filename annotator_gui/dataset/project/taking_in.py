"""What the label files have changed since their baseline, as steps for the journal.

There are up to two. New images and new spellings are `FIXED`, since undoing those would only lose
them. All else is an ordinary step. Both are played at once, and stored with the next write.
"""

from collections.abc import Callable, Sequence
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
    ForgetTag,
    Mark,
    RenameTag,
    Restate,
    SetParent,
    Settle,
)
from annotator_gui.dataset.project.merging import IS_OWN, ThreeWays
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
    journal.baseline = [says for _, says in merge.parts]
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


def _is_unchanged(said: Snapshot, says: Snapshot) -> bool:
    return (
        np.array_equal(said.rows, says.rows)
        and np.array_equal(said.listed, says.listed)
        and said.labels.is_identical(says.labels)
    )


class _Merge:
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
        nothing = np.zeros(0, np.int64)
        before, now = (translated(side.at(nothing), renames).vocabulary for side in self.parts[-1])
        had = {tag for old, _ in self.parts for tag in translated(old.at(nothing), renames).tags}
        is_new = {tag: tag not in had for tag in now.names}
        for tag in now.names:
            if tag not in dataset.labels.vocabulary and (is_new[tag] or self.in_use is not None):
                apply(AddTag(tag))
        for tag in now.names if now.relations or before.relations else ():
            parent, ours = now.ancestors(tag)[:1], dataset.labels.vocabulary
            is_moved = (
                is_new[tag] or tag not in self.tags_before or parent != before.ancestors(tag)[:1]
            )
            if is_moved and tag in ours and ours.ancestors(tag)[:1] != parent:
                apply(SetParent(tag, next(iter(parent), None)))
        gained = [tag for tag in now.names if is_new[tag]]
        lost = [tag for tag in before.names if tag not in now]
        changed = sum(self._merge(old, new, gained, lost, apply) for old, new in self.parts)
        for tag in self._abandoned(now.names):
            apply(ForgetTag(tag))
        if len(rows := settled_rows(dataset)):
            apply(Settle(rows))
        self.has_news |= bool(gained or lost)
        # With no image changed there is nothing to undo, unless it goes with a rename that may be.
        renamed = {name for rename in renames for name in rename[:2]}
        if not changed and renamed.isdisjoint(
            set(dataset.labels.tags) ^ self.tags_before | {*gained}
        ):
            return ""
        what = counted(changed, "image") if changed else "the tags"
        against = f", against {counted(self.overruled, 'saved answer')}" * bool(self.overruled)
        return f"Take in {what} from {dataset.imported.place}{against}"

    def _merge(
        self,
        old: Snapshot,
        new: Snapshot,
        gained: list[str],
        lost: list[str],
        apply: Callable[[Edit], None],
    ) -> int:
        """The number of images that changed."""
        dataset, journal, labels = self.dataset, self.dataset.journal, self.dataset.labels
        states_noes = Holds.NOES in dataset.imported.holds
        denying = new.rows[old.labels.complete & new.labels.complete & labels.complete[new.rows]]
        if gained and len(denying := denying[labels.has_any(~IS_KNOWN, denying)]):
            # A tag that stands above others is unknown on the images that have those.
            above = new.labels.vocabulary.parent_columns
            branches = {new.labels.tags[column] for column in above[above >= 0].tolist()}
            apply(Complete(denying, Origin.IMPORTED, [t for t in gained if t not in branches]))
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

        def among(tags: Sequence[str] | set[str]) -> np.ndarray:
            return np.fromiter(map(set(tags).__contains__, labels.tags), bool, len(labels.tags))

        ways = ThreeWays(
            ours,
            said.in_vocabulary(vocabulary),
            says.in_vocabulary(vocabulary),
            vouched=journal.vouched[new.rows],
            may_overrule=new.listed
            & self.is_known
            & ~np.isin(new.rows, list(journal.former_names)),
            implied=among([*gained, *lost] if states_noes else [*said.tags, *says.tags]),
            vanished=among(lost),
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

    def _abandoned(self, present: list[str]) -> list[str]:
        """The tags that images had only by the files' word, and that the files no longer have."""
        labels, renames = self.dataset.labels, self.dataset.journal.renames
        gone: set[str | None] = set()
        for old in [*(self.in_use or ()), *(old for old, _ in self.parts)]:
            pending = translation(old.renames, renames)
            names = [followed(tag, pending) for tag in old.labels.tags]
            if set(names).difference(present):
                used = np.flatnonzero(old.labels.count_per_tag(IS_YES)).tolist()
                gone.update(names[column] for column in used)
        if not (gone := gone.difference(present)):
            return []
        in_use = labels.count_per_tag(IS_YES) + labels.count_per_tag(IS_OWN)
        return [tag for tag, n in zip(labels.tags, in_use, strict=True) if tag in gone and not n]
