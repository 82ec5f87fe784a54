"""Each subcommand, from the start of its process to its end."""

import os
import subprocess
import sys
import time
from pathlib import Path

from tests.benchmarks.scale.report import report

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


def _time(*words, target=""):
    started = time.perf_counter()
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    process = subprocess.Popen([ANNOTATOR, *map(str, words)], **quiet)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = status
    remark = "FAILED" if status else f"peak {usage.ru_maxrss / 1000:,.0f} MB"
    report(f"annotator {words[0]}", time.perf_counter() - started, "s", target, remark)
