"""Kill an editing process with SIGKILL at random moments, and check that no shown edit is lost.

    python -m tests.benchmarks.kills [--kills 200]

The child makes a seeded series of edits, bulk edits, undos and redos as fast as it can, and
reports each once the editor has returned, which is when the window would show it. After the kill,
the reopened labels must be exactly those after the last report, or after the one act in flight.
"""

import argparse
import contextlib
import itertools
import multiprocessing
import os
import random
import signal
import tempfile
import time
from pathlib import Path

import numpy as np

from annotator_gui.dataset.labels import NO, YES
from annotator_gui.dataset.opening import open_dataset
from annotator_gui.dataset.project import Answer, Editor

IMAGES, TAGS = 300, [f"tag{number}" for number in range(8)]
KILLS_PER_PROJECT = 10  # a fresh project now and then, so that its creation is hit too


def acts(seed):
    """Endless ("undo",), ("redo",) and ("edit", [(rows, tag, state), ...])."""
    dice = random.Random(seed)
    while True:
        kind = dice.choices(["edit", "undo", "redo"], [6, 2, 1])[0]
        if kind != "edit":
            yield (kind,)
            continue
        sizes = [dice.choice([1, 1, 1, 200]) for _ in range(dice.randint(1, 3))]
        rows = [dice.sample(range(IMAGES), size) for size in sizes]
        yield kind, [(some, dice.choice(TAGS), dice.choice([YES, NO])) for some in rows]


def edit_until_killed(root, seed, shown):
    editor = Editor(open_dataset(root, tags=TAGS))
    shown.send("ready")
    for kind, *rest in acts(seed):
        if kind == "edit":
            editor.apply([Answer(*answer) for answer in rest[0]])
        else:
            getattr(editor, kind)()
        shown.send("done")


def after(history, act):
    """The reference: `history` is (every state of the labels so far, which one is current)."""
    states, current = history
    if act[0] == "undo":
        return states, max(current - 1, 0)
    if act[0] == "redo":
        return states, min(current + 1, len(states) - 1)
    new = states[current].copy()
    for rows, tag, state in act[1]:
        new[rows, TAGS.index(tag)] = state
    return [*states[: current + 1], new], current + 1


def kill_once(root, seed, least_acts, delay):
    """How many acts the child had shown when it died."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["annotator_gui.dataset.opening"])
    receiver, sender = context.Pipe(duplex=False)
    child = context.Process(target=edit_until_killed, args=(root, seed, sender))
    child.start()
    sender.close()
    for _ in range(1 + least_acts):  # so that a slow machine has as much to lose
        receiver.recv()
    time.sleep(delay)
    child.kill()
    child.join()
    assert child.exitcode == -signal.SIGKILL, "the child failed by itself"
    shown = least_acts
    with contextlib.suppress(EOFError):
        while receiver.recv():
            shown += 1
    return shown


def run(folder, kills):
    """Returns (kills that lost or garbled an edit, acts shown, kills in the middle of a write)."""
    root = folder / "images"
    root.mkdir()
    for number in range(IMAGES):
        (root / f"{number}.jpg").write_text(str(number))
    file = root / ".annotator" / "project.sqlite"
    dice, lost, total, torn = random.Random(0), 0, 0, 0
    for seed in range(kills):
        fresh = seed % KILLS_PER_PROJECT == 0
        if fresh:
            for each in file.parent.glob("*"):
                each.unlink()
            history = [np.full((IMAGES, len(TAGS)), -1, np.int8)], 0
        shown = kill_once(root, seed, 0 if fresh else dice.randint(1, 12), dice.uniform(0, 0.03))
        total += shown
        torn += file.with_name("project.sqlite-journal").exists()
        *done, in_flight = itertools.islice(acts(seed), shown + 1)
        for act in done:
            history = after(history, act)
        editor = Editor(open_dataset(root, tags=TAGS))
        found = len(editor.history()) + 1, len(editor.dataset.journal.steps)
        for states, current in (history, after(history, in_flight)):
            same = np.array_equal(states[current], editor.dataset.labels.states)
            if same and found == (len(states), current):
                history = states, current
                break
        else:
            lost += 1
    return lost, total, torn


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=200)
    kills = parser.parse_args().kills
    with tempfile.TemporaryDirectory() as folder:
        os.environ["ANNOTATOR_CACHE"] = os.environ["ANNOTATOR_DATA"] = folder
        lost, shown, torn = run(Path(folder), kills)
    print(f"{kills} kills, {torn} of them during a write, after {shown:,} edits, undos and redos")
    print(f"kills that lost a shown edit or left half of one: {lost} (target 0)")
    raise SystemExit(bool(lost))


if __name__ == "__main__":
    main()
