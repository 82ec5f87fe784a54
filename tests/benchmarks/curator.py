"""How many keystrokes it takes to give Corel5k's 499 test images exactly their published tags.

    python -m tests.benchmarks.curator [--features siglip2] [--images N]

The test images start unlabelled. A simulated curator, who knows their tags, reads the inspector
of the real window and presses real keys. The result is checked in a freshly opened project.

The baseline is a tag field with completion and no model. It is given every advantage: the fewest
possible letters and arrows for each tag, and the better of two orders of completion (most used
first, or last used first). Both pay one key to accept a tag and one to go to the next image.
"""

import argparse
import csv
import os
import tempfile
from collections import Counter
from pathlib import Path

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from annotator_gui.dataset.listing import natural_order
from annotator_gui.dataset.opening import open_dataset
from tests.ui.driving import close_window, new_window, open_folder, pause, press, wait_until

COREL = Path(__file__).parents[3] / "shared" / "data" / "corel5k"
TARGET = 2.5


class Curator:
    """Sees only what the inspector shows."""

    def __init__(self, window):
        self.inspector = window.work_area.inspector
        self.keys = Counter()

    def press(self, purpose, *keys):
        self.keys[purpose] += len(keys)
        press(*keys)

    def label(self, wanted):
        pause(1)
        for line in self.inspector.top.lines:
            if line.ticked != (line.tag in wanted):
                self.press("numbers", line.key)
        while unwanted := set(self.ticked()) - wanted:
            pointed_at = next(line.tag for line in self.inspector.truth.lines if line.pointed_at)
            self.press("deleting", "Del" if pointed_at in unwanted else "Alt+Up")
        for tag in sorted(wanted - set(self.ticked())):
            self.type(tag)
        shown = self.inspector.name.text()
        self.press("confirming", "Return")
        if not wanted and self.inspector.name.text() == shown:
            self.press("confirming", "Return")

    def ticked(self):
        return [line.tag for line in self.inspector.truth.lines]

    def type(self, tag):
        """A letter at a time, until the tag is first or second in the list."""
        for letter in tag:
            self.keys["typing"] += 1
            QTest.keyClicks(QApplication.focusWidget(), letter)
            pause(1)
            offered = [line.tag for line in self.inspector.top.lines]
            if tag in offered[:2]:
                break
        self.press("typing", *["Down"] * offered.index(tag), "Return")


def typing_with_completion(truths, uses, recent_first):
    """The keystrokes for a list of tag sets, given how often each tag has been used so far."""
    uses, last_used, keys = Counter(uses), Counter(), 0
    for moment, truth in enumerate(truths, 1):
        order = sorted(uses, key=lambda tag: (-last_used[tag] * recent_first, -uses[tag], tag))
        for tag in sorted(truth, key=order.index):
            offers = (
                (typed, [each for each in order if each.startswith(tag[:typed])])
                for typed in range(1, len(tag) + 1)
            )
            keys += 1 + min(len(tag), *(typed + offer.index(tag) for typed, offer in offers))
            order.remove(tag)
            uses[tag] += 1
            last_used[tag] = moment
        keys += 1
    return keys


def curate(root, truth, features, **opening):
    """Label the images named in `truth`, and return the keys pressed and the images now right."""
    window = open_folder(new_window(), root, features, **opening)
    state, curator = window.state, Curator(window)
    wait_until(lambda: state.modelling.active and state.modelling.active.features == features, 3600)
    rows = [state.document.dataset.names.index(name) for name in truth]
    state.view.show_rows(rows, "To label")
    state.view.select(rows[0])
    for wanted in truth.values():
        curator.label(wanted)
    close_window(window)
    labels = open_dataset(root, **opening).labels
    right = sum(
        labels.complete[row] and set(labels.tags_of(row)) == wanted
        for row, wanted in zip(rows, truth.values(), strict=True)
    )
    return curator.keys, right


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--features", default="siglip2")
    parser.add_argument("--images", type=int, help="only the first so many")
    arguments = parser.parse_args()
    with (COREL / "labels.csv").open(newline="") as file:
        header, *lines = csv.reader(file)
    tags = {name: set(filter(None, cell.split("|"))) for name, cell, _ in lines}
    tested = sorted((name for name, _, split in lines if split == "test"), key=natural_order)
    truth = {name: tags[name] for name in tested[: arguments.images]}
    uses = Counter(tag for name, _, split in lines if split != "test" for tag in tags[name])

    with tempfile.TemporaryDirectory() as scratch:
        os.environ["ANNOTATOR_DATA"] = scratch
        labels, project = Path(scratch, "labels.csv"), Path(scratch, "project.sqlite")
        with labels.open("w", newline="") as file:
            hidden = [[name, cell * (split != "test"), split] for name, cell, split in lines]
            csv.writer(file).writerows([header, *hidden])
        keys, right = curate(COREL, truth, arguments.features, labels=labels, project=project)

    ours = keys.total()
    by_use, by_time = (typing_with_completion(truth.values(), uses, r) for r in (False, True))
    print(f"exactly right: {right} of {len(truth)} images (target: all)")
    print(f"ridge on {arguments.features}: {ours:,} keys, {ours / len(truth):.2f} an image")
    print("  " + ", ".join(f"{purpose} {count:,}" for purpose, count in keys.most_common()))
    print(f"typing with completion: {by_use:,} most used first, {by_time:,} last used first")
    print(f"fewer keystrokes: {min(by_use, by_time) / ours:.2f}x (target {TARGET}x)")


if __name__ == "__main__":
    main()
