"""Random edits, undos and reopenings, by two editors, against a model made of plain dicts."""

import copy
import pickle
import tempfile
from pathlib import Path

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule

from annotator_gui.dataset import project
from annotator_gui.dataset.labels import NO, UNKNOWN, YES, Origin, Split
from annotator_gui.dataset.opening import open_dataset

FILE_SAYS = {"a": "sky|sea", "b": "sky", "c": "", "d": "cat", "e": ""}

images = st.lists(st.sampled_from(list(FILE_SAYS)), min_size=1, max_size=3, unique=True)
tags = st.sampled_from(["sky", "sea", "cat", "dog", "雲"])
origins = st.sampled_from([Origin.TYPED, Origin.ACCEPTED, Origin.BULK])
edits = st.one_of(
    st.tuples(st.just("Answer"), images, tags, st.sampled_from([YES, NO, UNKNOWN]), origins),
    st.tuples(st.just("Complete"), images),
    st.tuples(st.just("SetTags"), images, st.lists(tags, max_size=3, unique=True)),
    st.tuples(st.just("Exclude"), images, st.booleans()),
    st.tuples(st.just("AssignSplit"), images, st.sampled_from(Split)),
    st.tuples(st.just("Revert"), images),
    st.tuples(st.just("Mark"), images, st.just("kept"), tags),
    st.tuples(st.just("AddTag"), tags),
    st.tuples(st.just("RenameTag"), tags, tags),
    st.tuples(st.just("DeleteTag"), tags),
)


class Model:
    """`now[image]["answers"]` maps a tag to (state, origin), and lacks the unknown ones."""

    def __init__(self):
        self.tags = {"sky", "sea", "cat"}
        self.kept = set()
        self.imported = {
            image: {
                "answers": {tag: (int(tag in cell.split("|")), 0) for tag in self.tags if cell},
                "complete": bool(cell),
                "split": 0,
                "excluded": False,
            }
            for image, cell in FILE_SAYS.items()
        }
        self.now = copy.deepcopy(self.imported)

    def Answer(self, images, tag, state, origin):
        self.tags.add(tag)
        for image in images:
            before = self.now[image]["answers"].get(tag)
            if origin == Origin.BULK and before and before[1] != Origin.BULK:
                continue
            self.now[image]["answers"][tag] = (state, origin)
            if state == UNKNOWN:
                del self.now[image]["answers"][tag]

    def Complete(self, images):
        for image in images:
            self.now[image]["complete"] = True
            for tag in self.tags:
                self.now[image]["answers"].setdefault(tag, (NO, Origin.TYPED))

    def SetTags(self, images, tags):
        self.tags.update(tags)
        self.Complete(images)
        for image in images:
            answers = self.now[image]["answers"]
            for tag, (state, origin) in answers.items():
                if state != (tag in tags) or origin == Origin.BULK:
                    answers[tag] = (int(tag in tags), Origin.TYPED)

    def Exclude(self, images, excluded):
        for image in images:
            self.now[image]["excluded"] = excluded

    def AssignSplit(self, images, split):
        for image in images:
            self.now[image]["split"] = split

    def Revert(self, images):
        for image in images:
            self.now[image] = copy.deepcopy(self.imported[image])

    def Mark(self, images, _kind, tag):
        self.kept.update((image, tag) for image in images)

    def AddTag(self, tag):
        self.tags.add(tag)

    def RenameTag(self, old, new):
        if old == new:
            return
        self.kept = {(image, new if tag == old else tag) for image, tag in self.kept}
        if old not in self.tags:
            return
        merging = new in self.tags
        for entry in [*self.now.values(), *self.imported.values()]:
            theirs, ours = entry["answers"].pop(old, None), entry["answers"].get(new)
            if theirs is None:
                continue
            by_people = [each and each[1] != Origin.BULK for each in (theirs, ours)]
            if by_people == [False, True]:
                continue
            if by_people == [True, False] and entry["complete"]:
                entry["answers"][new] = theirs
            elif theirs[0] == YES:
                if ours is None or ours[0] == NO or ours[1] == Origin.BULK:
                    entry["answers"][new] = theirs
            elif ours is None and (entry["complete"] or not merging):
                entry["answers"][new] = theirs
        self.tags = self.tags - {old} | {new}

    def DeleteTag(self, old):
        self.tags.discard(old)
        self.kept = {(image, tag) for image, tag in self.kept if tag != old}
        for entry in [*self.now.values(), *self.imported.values()]:
            entry["answers"].pop(old, None)


def as_model(dataset):
    labels = dataset.labels
    return {
        name[0]: {
            "answers": {
                tag: (labels.states[row, column], labels.origins[row, column])
                for column, tag in enumerate(labels.tags)
                if labels.states[row, column] != UNKNOWN
            },
            "complete": labels.complete[row],
            "split": labels.splits[row],
            "excluded": labels.excluded[row],
        }
        for row, name in enumerate(dataset.names)
    }


class Editing(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.scratch = tempfile.TemporaryDirectory()
        self.root = Path(self.scratch.name, "photos")
        self.root.mkdir()
        for image in FILE_SAYS:
            (self.root / f"{image}.jpg").write_text(image)
        lines = [f"{image}.jpg,{cell}" for image, cell in FILE_SAYS.items()]
        (self.root / "labels.csv").write_text("\n".join(["image,tags", *lines]))
        self.done, self.undone = [Model()], []
        self.editor, self.other = self.open(), self.open()

    def open(self):
        """By way of a pickle, as the window gets it from its worker."""
        return project.Editor(pickle.loads(pickle.dumps(open_dataset(self.root))))

    def teardown(self):
        self.scratch.cleanup()

    @rule(step=st.lists(edits, min_size=1, max_size=3), by_other=st.booleans())
    def edit(self, step, by_other):
        model, real = copy.deepcopy(self.done[-1]), []
        for kind, first, *rest in step:
            getattr(model, kind)(first, *rest)
            if isinstance(first, list):
                first = [list(FILE_SAYS).index(image) for image in first]
            if kind == "SetTags":
                real.append(project.SetTags(first, tags=rest[0]))
            else:
                real.append(getattr(project, kind)(first, *rest))
        self.done, self.undone = [*self.done, model], []
        if by_other:
            self.other.apply(real)
            self.watch(self.editor.refresh)
        else:
            self.watch(lambda: self.editor.apply(real))

    @rule(count=st.integers(1, 3))
    def undo(self, count):
        self.watch(lambda: self.editor.undo(count))
        for _ in range(min(count, len(self.done) - 1)):
            self.undone.append(self.done.pop())

    @rule(count=st.integers(1, 2))
    def redo(self, count):
        self.watch(lambda: self.editor.redo(count))
        for _ in range(min(count, len(self.undone))):
            self.done.append(self.undone.pop())

    @rule(moved=st.booleans())
    def reopen(self, moved):
        if moved:
            self.root = self.root.rename(f"{self.root}x")
            self.other = self.open()
        self.editor = self.open()

    def watch(self, act):
        """Whatever differs afterwards must have been reported."""
        dataset = self.editor.dataset
        before, tags = as_model(dataset), list(dataset.labels.tags)
        change = act()
        if not change.vocabulary:
            assert dataset.labels.tags == tags
            after = as_model(dataset)
            differing = {row for row, image in enumerate(after) if after[image] != before[image]}
            assert differing <= set(change.rows)

    @invariant()
    def agrees_with_the_model(self):
        dataset, model = self.editor.dataset, self.done[-1]
        assert sorted(dataset.labels.tags) == sorted(model.tags)
        assert as_model(dataset) == model.now
        kept = {(dataset.names[row][0], tag) for row, tag in dataset.journal.kept_pairs()}
        assert kept == model.kept
        expected = [True] * (len(self.done) - 1) + [False] * len(self.undone)
        assert [step.done for step in self.editor.history()] == expected


TestEditing = Editing.TestCase
TestEditing.settings = settings(
    max_examples=40, stateful_step_count=25, deadline=None, derandomize=True, database=None
)
