"""Whole runs under strace, which also sees native code: no connection, and no stray file."""

import os
import re
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from annotator_gui.demo import draw_demo
from tests.features.encoders import tiny

CHECKOUT = Path(__file__).parents[1]
ORT_FOLDER = ".cache/Microsoft/DeveloperTools/.onnxruntime"
# Every connection is made to fail, so that even a run which tries to report sends nothing.
STRACE = ["strace", "-f", "-y", "-qq", "--seccomp-bpf", "-e", "inject=connect:error=ENETUNREACH"]
STRACE += ["-e", "status=successful,failed"]  # one whole line for each call
CALLS = "connect,sendto,sendmsg,sendmmsg,?open,openat,?creat,?mkdir,mkdirat"
# Shared memory, which is gone with the process, and the system's index of its fonts.
HARMLESS = re.compile("^/dev/|^/proc/|/fontconfig")

COMMANDS = """
from annotator_gui.cli import annotator
for words in (
    "encoders --folder ../weights",
    "predict ../photos --out predictions.csv",
    "report ../photos --out report.html",
    "search ../photos red boat",
):
    annotator(words.split(), standalone_mode=False)
"""
PYTHON = """
from pathlib import Path
from annotator_gui import api
from annotator_gui.features.encoders.weights import choose_folder
choose_folder(Path("../weights"))
api.search(api.open_dataset("../photos"), "red boat")
"""
WINDOW = """
from pathlib import Path
from annotator_gui.features.encoders import catalog, weights
from annotator_gui.progress import SILENT
from annotator_gui.ui.app import _launch
weights.choose_folder(Path("../weights"))
catalog.siglip(None, SILENT)  # or the first prediction would come from the built-in features
_launch(["../photos", "--features", "siglip", "--self-test"])
"""


class Sandbox:
    """A new home folder, and an environment that asks for telemetry."""

    def __init__(self, root):
        self.root, self.home = root, root / "home"
        self.ours = [self.home / ".cache/annotator", self.home / ".local/share/annotator"]
        self.ours.append(root / "out")
        for folder in (*self.ours, root / "tmp"):
            folder.mkdir(parents=True)
        tiny.write_siglip(root / "weights")
        draw_demo(root / "photos", 30)

    def run(self, script):
        """What it printed to stderr, its calls to the network, and the stray paths it wrote."""
        # Nothing is inherited: onnxruntime keeps quiet by itself where it finds variables of CI.
        environment = {
            "PATH": os.environ["PATH"],
            "HOME": str(self.home),
            "TMPDIR": str(self.root / "tmp"),
            "PYTHONPATH": str(CHECKOUT),
            "PYTHONDONTWRITEBYTECODE": "1",
            "QT_QPA_PLATFORM": "offscreen",
            "OMP_NUM_THREADS": "1",
            "ORT_DISABLE_TELEMETRY": "0",
        }
        log = self.root / "calls.txt"
        command = [*STRACE, "-e", f"trace={CALLS}", "-o", log, sys.executable, "-c", script]
        done = subprocess.run(
            command, cwd=self.ours[-1], env=environment, capture_output=True, text=True, timeout=300
        )
        assert done.returncode == 0, done.stderr
        calls = log.read_text().splitlines()
        network = [call for call in calls if "sa_family=AF_INET" in call]
        return done.stderr, network, sorted(filter(self._is_stray, set(_written(calls))))

    def _is_stray(self, path):
        return not (HARMLESS.search(path) or any(map(Path(path).is_relative_to, self.ours)))


def _written(calls):
    for call in calls:
        if re.search("O_WRONLY|O_RDWR|O_CREAT|mkdir|creat\\(", call) and "EEXIST" not in call:
            folder, name = re.search('(?:<([^>]*)>, )?"([^"]*)"', call).groups("")
            yield os.path.normpath(Path(folder, name))


@pytest.fixture
def sandbox(tmp_path):
    trial = [*STRACE, "-e", "trace=connect", "true"]
    if not shutil.which("strace") or subprocess.run(trial, capture_output=True).returncode:
        pytest.skip("strace is not installed, or is not allowed to trace here")
    return Sandbox(tmp_path)


@pytest.mark.parametrize("script", [COMMANDS, PYTHON, WINDOW], ids=["commands", "python", "window"])
def test_a_whole_run_connects_to_nothing_and_writes_only_in_our_folders(sandbox, script):
    _, network, strays = sandbox.run(script)
    assert (network, strays) == ([], [])
    assert list(sandbox.ours[0].rglob("*.onnx")), "no encoder ran"


def test_the_watch_sees_native_code(sandbox):
    script = """
import socket, sqlite3
sqlite3.connect("../stray.db").execute("CREATE TABLE t (a)")
socket.socket().connect_ex(("127.0.0.1", 0))
"""
    _, network, strays = sandbox.run(script)
    assert len(network) == 1 and str(sandbox.root / "stray.db") in strays


def test_after_the_caller_imported_onnxruntime_nothing_more_is_reported(sandbox):
    """That import alone queues events, which no later code can take back."""

    def kinds_queued_by(script):
        warned, _, strays = sandbox.run(f"import onnxruntime\n{script}")
        assert [path for path in strays if not re.search(r"/Microsoft|/\.ses$", path)] == []
        if not (queue := sandbox.home / ORT_FOLDER / "onnxruntime.db").exists():
            pytest.skip("this build of onnxruntime has no telemetry")
        with closing(sqlite3.connect(queue)) as database:
            events = database.execute("SELECT payload FROM events").fetchall()
        shutil.rmtree(queue.parent)
        return {re.search(rb"[A-Za-z._]{8,}", event)[0] for (event,) in events}, warned

    by_the_import, _ = kinds_queued_by("")
    with_ours, warned = kinds_queued_by(PYTHON)
    assert with_ours == by_the_import
    assert "import annotator_gui first" in warned
