import pytest
from PySide6.QtCore import QEvent, QObject
from PySide6.QtWidgets import QApplication

from annotator_gui.dataset.opening import open_dataset
from annotator_gui.jobs.lanes import Lane
from annotator_gui.ui.state.jobs import Jobs
from annotator_gui.ui.state.notices import Notices
from annotator_gui.ui.state.remote import RemoteStatus, RemoteValue
from tests.jobs import example_tasks as tasks
from tests.ui.driving import wait_until


@pytest.fixture
def owner(qapp):
    owner = QObject()
    owner.notices = Notices(owner)
    owner.jobs = Jobs(owner, owner.notices)
    yield owner
    owner.jobs.close()


def test_it_holds_the_latest_answer_until_that_is_stale_and_needed(owner):
    remote = RemoteValue(owner, owner.jobs, Lane.EXPLAIN, depends_on=[owner.notices.said])
    heard = []
    remote.changed.connect(lambda: heard.append(remote.value))
    remote.request(tasks.count_up, 1)
    remote.request(tasks.count_up, 2)
    wait_until(lambda: remote.settled)
    assert heard == [2] and remote.need(tasks.count_up, 3) == 2 and not remote.pending

    owner.notices.say("Something has changed")
    assert remote.stale and remote.need(tasks.refuse) == 2 and remote.pending
    wait_until(lambda: remote.settled)
    assert (remote.failure.message, remote.value) == ("No such thing.", 2)
    assert not owner.notices.standing

    remote.request(tasks.run_forever, True)
    remote.mark_stale()
    owner.jobs.cancel()
    remote.need(tasks.count_up, 4)
    assert remote.cancelled and owner.jobs.idle
    owner.jobs.use(None)
    assert (remote.status, remote.value, remote.failure) == (RemoteStatus.IDLE, None, None)

    remote.request(tasks.run_forever, True)
    remote.deleteLater()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    assert owner.jobs.idle


def test_missing_features_are_computed_by_the_long_lane_and_the_task_runs_again(
    owner, demo_folder, tmp_path, monkeypatch
):
    monkeypatch.setenv("ANNOTATOR_CACHE", str(tmp_path / "empty cache"))
    owner.jobs.use(open_dataset(demo_folder))
    remote, waits = RemoteValue(owner, owner.jobs, Lane.EXPLAIN), []
    remote.changed.connect(lambda: waits.append(remote.awaiting_features))
    remote.request(tasks.count_vectors, "miniatures")
    wait_until(lambda: remote.settled)
    assert (remote.value, waits) == (120, [True, False, False])
    assert owner.jobs.workers[Lane.LONG].pid
