"""Edits in a few words each, so that a case fits on a line beside the file before and after."""

import re

from annotator_gui import api
from annotator_gui.dataset.labels import NO, UNKNOWN, YES, Origin
from annotator_gui.dataset.opening import open_dataset
from annotator_gui.dataset.project import (
    Answer,
    AssignSplit,
    Complete,
    DeleteTag,
    Editor,
    Exclude,
    RenameTag,
)
from tests.dataset.formats.conftest import Folder

STATES = {"+": YES, "-": NO, "?": UNKNOWN}


def edit_for(dataset, words):
    """`a +cat`, `a -cat`, `a ?cat`, `a ~cat` (in bulk), `a @test`, `a .` (finished), `a !`
    (excluded), `cat > lion`, and `cat >` to delete it."""
    if renaming := re.fullmatch(r"(.+) >(?: (.+))?", words):
        return RenameTag(*renaming.groups()) if renaming[2] else DeleteTag(renaming[1])
    image, (sign, *rest) = words.split(" ", 1)
    rows, rest = [dataset.names.index(f"{image}.jpg")], "".join(rest)
    if sign in STATES:
        return Answer(rows, rest, STATES[sign])
    if sign == "~":
        return Answer(rows, rest, YES, Origin.BULK)
    return {"@": AssignSplit(rows, rest), ".": Complete(rows), "!": Exclude(rows)}[sign]


class EditedFolder(Folder):
    def edited(self, *edits, labels=None):
        dataset = self.open(labels)
        for words in edits:
            Editor(dataset).apply([edit_for(dataset, words)], words)
        return dataset

    def save(self, *edits, labels=None):
        """What Save has to say."""
        return "\n".join(api.save(self.edited(*edits, labels=labels)).losses)

    def saved(self, name, content, *edits):
        """The file after those edits, as text or bytes as it was given."""
        self.said = self.files({name: content}).save(*edits)
        data = (self.root / name).read_bytes()
        return data if isinstance(content, bytes) else data.decode()

    def text(self, name):
        return (self.root / name).read_bytes().decode()

    def afresh(self):
        """As someone sees it who has the files and not the project."""
        return open_dataset(self.root, project=f"{self.root}-other.sqlite")
