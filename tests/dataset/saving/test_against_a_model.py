"""Edits, renames, undo, saves, exports, outside edits, reopenings and kills, against plain sets.

In the model a tag is a number, which keeps its meaning whatever it is called.
"""

import copy
import os
import pickle
import random
from contextlib import ExitStack
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from unittest import mock

import pytest

from annotator_gui import api
from annotator_gui.dataset import project
from annotator_gui.dataset.project import sources
from tests.dataset.saving.other_programs import PROGRAMS, WHOLE_FILES, ListTable

SEEDS = int(os.environ.get("SAVING_SEEDS", 3))
MOVES = 40
FIRST = {"a.jpg": "sky sea", "b.jpg": "sky", "c.jpg": "cat sea", "d.jpg": "cat", "e.jpg": "dog sky"}
# These stay on every image, so that each file is plainly a list of tags.
ANCHORS = {"photo", "colour"}
NAMES = ["sky", "sea", "cat", "dog", "fox", "雲"]


class Killed(BaseException):
    pass


@dataclass
class State:
    """The labels after one step."""

    tags: dict  # by image: numbers
    names: dict  # by number
    heirs: dict = field(default_factory=dict)  # by number: what it was merged into, or None

    def number_of(self, name):
        return next((number for number, each in self.names.items() if each == name), None)

    def by_name(self):
        return {image: {self.names[n] for n in numbers} for image, numbers in self.tags.items()}


class Trial:
    def __init__(self, root, program, seed):
        self.root, self.program, self.random = root, program(root), random.Random(seed)
        self.numbers = count(100)
        names = dict(enumerate(NAMES[:4]))
        self.said = {image: set(words.split()) for image, words in FIRST.items()}
        state = State({i: {NAMES.index(t) for t in tags} for i, tags in self.said.items()}, names)
        self.done, self.undone = [state], []
        self.meant = {image: {name: n for n, name in names.items()} for image in FIRST}
        for image in FIRST:
            (root / image).write_text(image)
        self.write_outside(self.said, FIRST)
        self.reopen()

    # The model

    def merged(self):
        """The last step's labels, with what the files had changed when they were last read."""
        state = copy.deepcopy(self.done[-1])
        for image in FIRST:
            before, now = (
                {self.meaning(image, t, state) for t in side[image]}
                for side in (self.said, self.seen)
            )
            state.tags[image] = (state.tags[image] - (before - now) | now - before) - {None}
        return state

    def meaning(self, image, name, state):
        number = self.meant[image].get(name)
        while number in state.heirs:
            if (number := state.heirs[number]) is None:
                return None
        if number not in state.names and (number := state.number_of(name)) is None:
            state.names[number := next(self.numbers)] = name
        return number

    def note_write(self):
        """Any write to the project first stores the merge, which is a step if it has any effect."""
        state, steps = self.merged(), self.history()
        if steps > len(self.done) - 1:
            self.done.append(state)
        assert state.by_name() == self.done[-1].by_name()
        self.said = self.seen

    def note_saved(self, images):
        state = self.done[-1]
        self.said = self.seen = self.on_disk()
        for image in images:
            self.meant[image] = {name: number for number, name in state.names.items()}

    # The real thing

    def history(self):
        return sum(step.done for step in api.history(self.dataset))

    def on_disk(self):
        return {image: tags - ANCHORS for image, tags in self.program.read().items()}

    def write_outside(self, tags, changed):
        self.program.write({image: some | ANCHORS for image, some in tags.items()}, changed)

    def check(self):
        labels = self.dataset.labels
        found = {name: set(labels.tags_of(row)) for row, name in enumerate(self.dataset.names)}
        assert found == {i: tags | ANCHORS for i, tags in self.merged().by_name().items()}

    def step(self, edits, change):
        self.note_write()
        self.done.append(state := copy.deepcopy(self.done[-1]))
        self.undone = []
        change(state)
        api.Editor(self.dataset).apply(edits)

    def has_read(self):
        """A conflict is an answer of ours that an outside edit turned round. Ours is kept."""
        self.seen = self.on_disk()
        if not self.dataset.project_file.exists():  # the first edit starts from the latest reading
            self.done, self.said = [self.merged()], self.seen
            self.meant = {i: {name: n for n, name in self.done[0].names.items()} for i in FIRST}
        if found := api.conflicts(self.dataset):
            state = self.merged()
            for conflict in found:
                image = self.dataset.names[conflict.row]
                for tag, theirs in conflict.tags.items():
                    numbers = state.tags[image] - {state.number_of(tag)}
                    state.tags[image] = numbers if theirs else numbers | {state.number_of(tag)}
                    assert (tag in self.done[-1].by_name()[image]) != bool(theirs)
            self.done, self.undone, self.said = (
                [*self.done, state, copy.deepcopy(state)],
                [],
                self.seen,
            )
            api.settle(self.dataset)

    # The moves

    def edit(self):
        image, name = self.random.choice(list(FIRST)), self.random.choice(NAMES)
        has = name in self.merged().by_name()[image]

        def change(state):
            if (number := state.number_of(name)) is None:
                state.names[number := next(self.numbers)] = name
            state.tags[image] ^= {number}

        self.step(project.Answer([self.dataset.names.index(image)], name, int(not has)), change)

    def rename(self):
        """To a name in use, it is a merge."""
        old, new = self.random.sample(NAMES, 2)
        if old in self.in_use():
            self.step(project.RenameTag(old, new), lambda state: self.renamed(state, old, new))

    def swap(self):
        if len(names := self.in_use()) > 1:
            one, other = self.random.sample(names, 2)
            pairs = [(one, "spare"), (other, one), ("spare", other)]
            edits = [project.RenameTag(*pair) for pair in pairs]
            self.step(edits, lambda state: [self.renamed(state, *pair) for pair in pairs])

    def delete(self):
        if len(names := self.in_use()) > 2:
            name = self.random.choice(names)
            self.step(project.DeleteTag(name), lambda state: self.renamed(state, name, None))

    def in_use(self):
        return sorted(set().union(*self.merged().by_name().values()))

    def renamed(self, state, old, new):
        number, heir = state.number_of(old), state.number_of(new)
        if new and new not in self.dataset.labels.tags and heir is not None:
            del state.names[heir]  # a tag that no image has any more may have been forgotten
            heir = None
        if new and heir is None:
            state.names[number] = new
            return
        del state.names[number]
        state.heirs[number] = heir
        for image, numbers in state.tags.items():
            if number in numbers:
                state.tags[image] = (numbers | {heir}) - {number, None}

    def undo(self):
        if self.history():
            self.note_write()
            self.undone.append(self.done.pop())
            api.undo(self.dataset)

    def redo(self):
        if self.undone and self.said == self.seen and self.history() == len(self.done) - 1:
            self.done.append(self.undone.pop())
            api.redo(self.dataset)

    def edit_outside(self):
        tags, image = self.on_disk(), self.random.choice(list(FIRST))
        name = self.random.choice([*sorted(self.meant[image]), f"new{next(self.numbers)}"])
        tags[image] ^= {name}
        self.write_outside(tags, [image])
        self.undone = []  # they stay in the project, and the model does not follow them

    def reopen(self):
        self.dataset = pickle.loads(pickle.dumps(api.open_dataset(self.root)))
        self.has_read()

    def before_writing(self):
        api.plan_save(self.dataset)
        self.has_read()

    def save(self, write=api.save):
        self.before_writing()
        if not api.plan_save(self.dataset).rewriting.after and write is api.save:
            assert self.on_disk() == self.merged().by_name()
            return
        self.note_write()
        write(self.dataset)
        assert self.on_disk() == self.done[-1].by_name()
        assert not api.unsaved(self.dataset).any()
        assert not api.plan_save(self.dataset).files
        self.note_saved(FIRST)

    def export_over(self):
        if self.program.export and self.history():
            self.save(lambda dataset: api.export(dataset, self.program.export, self.program.file))

    def export_elsewhere(self):
        (other := self.root.with_name(f"elsewhere{next(self.numbers)}")).mkdir()
        if api.export(self.dataset, "csv", other / "labels.csv").rewriting.after:
            self.note_write()
        expected = {i: tags | ANCHORS for i, tags in self.merged().by_name().items()}
        assert ListTable(other).read() == expected

    def kill(self):
        """After some of the files are replaced, nothing more happens to the disk."""
        self.before_writing()
        if not (files := api.plan_save(self.dataset).files):
            return
        self.note_write()
        allowed, replace = self.random.randint(0, len(files)), Path.replace
        replaced = []

        def replace_some(draft, target):
            if len(replaced) == allowed:
                raise Killed
            replaced.append(replace(draft, target))

        def finish(database, root, *is_whole, real=sources.finish_writing):
            if is_whole:
                raise Killed
            return real(database, root)

        with ExitStack() as stack, pytest.raises(Killed):
            stack.enter_context(mock.patch.object(Path, "replace", replace_some))
            stack.enter_context(mock.patch.object(sources, "finish_writing", finish))
            api.save(self.dataset)
        if replaced:
            waiting = {file.name for file in files.keys() - set(replaced)}
            self.note_saved([i for i in FIRST if not any(n.startswith(i) for n in waiting)])
        self.reopen()


WEIGHTS = {
    Trial.edit: 6,
    Trial.rename: 2,
    Trial.swap: 2,
    Trial.delete: 1,
    Trial.undo: 3,
    Trial.redo: 1,
    Trial.save: 3,
    Trial.export_over: 1,
    Trial.export_elsewhere: 1,
    Trial.edit_outside: 4,
    Trial.reopen: 3,
    Trial.kill: 2,
}


@pytest.mark.parametrize("seed", range(SEEDS))
@pytest.mark.parametrize("program", PROGRAMS)
def test_no_answer_is_lost_doubled_or_invented(tmp_path, program, seed):
    (root := tmp_path / "photos").mkdir()
    trial = Trial(root, program, f"{program.__name__} {seed}")
    for move in trial.random.choices(list(WEIGHTS), list(WEIGHTS.values()), k=MOVES):
        print(move.__name__, trial.merged().by_name(), trial.on_disk())
        move(trial)
        trial.check()
    for move in (Trial.edit, Trial.save, Trial.reopen):
        move(trial)
        trial.check()
    if program not in WHOLE_FILES:
        assert [file.name for file in root.glob(".*")] == [".annotator"]
