"""Each subcommand, from the start of its process to its end."""

import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil

from tests.benchmarks.scale.report import private_memory, report

ANNOTATOR = Path(sys.executable).with_name("annotator")


def run(folder, vectors, scratch):
    dataset = [folder, "--project", scratch / "commands.sqlite"]
    model = [*dataset, "--features", vectors]
    _time("--help", target="0.3 s")
    _time("info", *dataset)
    _time("predict", *model, "--out", scratch / "predictions.csv")
    _time("evaluate", *model)
    _time("audit", *model, "--out", scratch / "audit.csv", "--limit", 1000)
    _time("report", *model, "--out", scratch / "report.html")
    _time("tag", *dataset, "--where", "tag:tag001", "--add", "checked")
    _time("export", *dataset, "--format", "csv", "--out", scratch / "labels.csv")


def evaluate_twice(folder, vectors, scratch):
    """The second run finds the digests, the copies and the vectors' matrix in the cache."""
    for _ in range(2):
        _time("evaluate", folder, "--project", scratch / "commands.sqlite", "--features", vectors)


def _time(*words, target=""):
    started, peak = time.perf_counter(), 0
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    process = psutil.Popen([ANNOTATOR, *map(str, words)], **quiet)
    while process.poll() is None:
        with suppress(psutil.Error):
            peak = max(peak, private_memory(process))
        time.sleep(0.01)
    remark = "FAILED" if process.returncode else f"peak {peak:,.0f} MB"
    report(f"annotator {words[0]}", time.perf_counter() - started, "s", target, remark)
