import queue
import subprocess
import sys
import time

import numpy as np
import psutil
import pytest

from annotator_gui.dataset.labels import NO, YES
from annotator_gui.dataset.opening import open_dataset
from annotator_gui.jobs.worker import Job, Lane, Listener, Worker
from tests.jobs import example_tasks as tasks
from tests.writable import writable


class Owner:
    """Stands in for the window's event loop."""

    def __init__(self):
        self.calls, self.heard, self.deaths = queue.SimpleQueue(), [], []
        listener = Listener(self.calls.put, lambda: None, print, self.hear, self.deaths.append)
        self.worker = Worker(Lane.SCORES, listener)

    def hear(self, value):
        self.heard.append(value)

    def submit(self, task, *arguments, **options):
        self.worker.submit(Job(task, arguments, self.hear, self.hear, **options))

    def until(self, condition):
        while not condition():
            self.calls.get(timeout=60)()

    def finish(self):
        self.until(lambda: self.worker.running is None)
        heard, self.heard = self.heard, []
        return heard


@pytest.fixture
def owner():
    owner = Owner()
    yield owner
    owner.worker.close()


def test_partial_results_come_first_and_a_superseded_job_is_never_heard(owner):
    owner.submit(tasks.count_up, 7, slot="count")
    owner.submit(tasks.count_up, 5, slot="count")
    owner.submit(tasks.count_up, 2, slot="count")
    owner.submit(tasks.refuse)
    *counted, failure = owner.finish()
    assert counted == [0, 1, 2]
    assert (failure.message, failure.details) == ("No such thing.", "")


@pytest.mark.parametrize("polite", [True, False])
def test_cancel_stops_even_a_job_that_never_asks(owner, polite):
    owner.submit(tasks.run_forever, polite, on_cancel=lambda: owner.hear("cancelled"))
    owner.submit(tasks.count_up, 9)
    owner.until(lambda: owner.heard)
    owner.worker.cancel()
    owner.submit(tasks.count_up, 1)
    assert owner.finish() == ["started", "cancelled", 0, 1]
    assert owner.deaths == []


def test_what_cannot_be_pickled_is_reported_as_that_and_the_next_job_runs(owner):
    owner.submit(tasks.return_a_lambda)
    owner.submit(tasks.count_up, lambda: 3)
    owner.submit(tasks.return_what_cannot_be_loaded)
    owner.submit(tasks.count_up, 0)
    result, arguments, unloadable, counted = owner.finish()
    assert "result cannot be pickled" in result.message and "lambda" in result.details
    assert "arguments cannot be pickled" in arguments.message
    assert "cannot be unpickled" in unloadable.message
    assert (counted, owner.deaths) == (0, [])


def test_a_job_that_kills_its_process_is_tried_twice_and_the_next_one_runs(owner):
    owner.submit(tasks.crash)
    owner.submit(tasks.count_up, 0)
    failure, counted = owner.finish()
    assert "stopped twice" in failure.message
    assert (counted, len(owner.deaths)) == (0, 2)


def test_edits_reach_the_process_and_its_replacement(owner, pristine_demo):
    dataset = open_dataset(pristine_demo)
    labels = dataset.labels
    owner.worker.use(dataset)

    def tags_there():
        owner.submit(tasks.tags_of, 3)
        return owner.finish()[0]

    assert tags_there() == labels.tags_of(3)
    writable(labels).states[3] = NO
    owner.worker.relabel(np.array([3]))
    assert tags_there() == []
    labels.add_tags(["new"])
    writable(labels).states[3, -1] = YES
    owner.worker.relabel(None)
    assert tags_there() == ["new"]
    psutil.Process(owner.worker.pid).kill()
    assert tags_there() == ["new"]
    assert owner.deaths == [Lane.SCORES]


@pytest.mark.parametrize("towards", ["window", "worker"])
def test_a_score_file_that_is_deleted_on_its_way_is_sent_again(
    owner, towards, tmp_path, monkeypatch
):
    monkeypatch.setenv("ANNOTATOR_CACHE", str(tmp_path / "cache"))
    if towards == "window":
        owner.submit(tasks.large_predictions_lost_once, tmp_path / "cleared")
        mean = tasks.mean_score(None, None, *owner.finish()[0])
    else:
        arguments = tasks.large_predictions_lost_once(None, None, tmp_path / "cleared")
        owner.submit(tasks.mean_score, *arguments)
        (mean,) = owner.finish()
    assert (mean, owner.deaths) == (0.25, []) and (tmp_path / "cleared").exists()


def test_a_busy_worker_does_not_outlive_a_killed_parent():
    script = (
        "from tests.jobs.test_worker import *; o = Owner(); o.submit(tasks.run_forever, False);"
        "o.until(lambda: o.heard); print(o.worker.pid, flush=True); time.sleep(60)"
    )
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as parent:
        worker = psutil.Process(int(parent.stdout.readline()))
        parent.kill()
    assert has_ended(worker)


def has_ended(process, seconds=30):
    """An orphan stays a zombie where nothing reaps it, as in a container."""
    deadline = time.monotonic() + seconds
    try:
        while process.status() != psutil.STATUS_ZOMBIE and time.monotonic() < deadline:
            time.sleep(0.02)
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
