import json
import os
import shutil
import subprocess
from html.parser import HTMLParser

import numpy as np
import pytest
from sklearn.metrics import average_precision_score, precision_recall_fscore_support

from annotator_gui.dataset.labels import Split
from annotator_gui.dataset.opening import open_dataset
from tests.analysis.planted import HOSTILE, noisy_logits, save_logits
from tests.writable import writable


def test_evaluate_agrees_with_scikit_learn_on_a_users_file(run_cli, pristine_demo, tmp_path):
    dataset = open_dataset(pristine_demo)
    labels, logits = dataset.labels, noisy_logits(dataset.labels)
    writable(labels).tags[0] = "stranger"
    logits[:, 0] = -50
    file = save_logits(tmp_path / "mine.npz", dataset, logits)
    result = run_cli("evaluate", pristine_demo, "--predictions", file, "--json")
    figures = json.loads(result.stdout)

    rows = (labels.splits == Split.TEST) & labels.complete
    truth, scores = labels.states[rows], logits[rows]
    occurs, given = truth.any(axis=0), scores >= np.sort(scores)[:, -5:-4]
    precision, recall, *_ = precision_recall_fscore_support(
        truth[:, occurs], given[:, occurs], average="macro", zero_division=0
    )
    assert (figures["precision"], figures["recall"]) == pytest.approx((precision, recall))
    assert figures["f1"] == pytest.approx(2 * precision * recall / (precision + recall))
    assert figures["n_plus"] == (given & (truth == 1)).any(axis=0).sum()
    expected = average_precision_score(truth[:, occurs], scores[:, occurs])
    assert figures["map"] == pytest.approx(expected)
    assert (figures["split"], figures["images"]) == ("test", rows.sum())
    assert "stranger" in result.stderr and "stranger" in str(figures["unmatched"])


def test_our_own_predictions_score_the_same_when_read_back(run_cli, pristine_demo, tmp_path):
    file, model = tmp_path / "ours.csv", ("--features", "builtin")
    run_cli("predict", pristine_demo, "--out", file, "--top", 0, *model)
    scope = ("evaluate", pristine_demo, "--json", "--split", "all", "--where", "tag:water")
    direct = json.loads(run_cli(*scope, *model).stdout)
    read_back = json.loads(run_cli(*scope, "--predictions", file).stdout)
    assert read_back["f1"] == direct["f1"]
    assert read_back["map"] == pytest.approx(direct["map"], abs=1e-3)
    labels = open_dataset(pristine_demo).labels
    assert direct["images"] == labels.counts()[labels.tags.index("water")]
    summary = run_cli("evaluate", pristine_demo, "--predictions", file).stdout
    assert "the top 5 on the test split" in summary


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--predictions", "absent.csv"], "absent.csv"),
        (["--top", 3, "--threshold", 0.5], "only one of"),
        (["--features", "builtin", "--split", "validation"], "nothing to score"),
    ],
)
def test_a_mistake_is_one_line(run_cli, pristine_demo, words, cause):
    result = run_cli("evaluate", pristine_demo, *words)
    assert result.exit_code and cause in result.stderr.splitlines()[-1]


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.elements, self.text = [], ""
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.elements.append((tag, dict(attrs)))

    def handle_data(self, data):
        self.text += data


@pytest.fixture
def report(run_cli, demo_folder, tmp_path):
    table = demo_folder / "labels.csv"
    table.write_text(table.read_text().replace("water", HOSTILE))
    dataset = open_dataset(demo_folder)
    dataset.path(0).write_bytes(b"not a picture")
    mine, other = (
        save_logits(tmp_path / f"{skill}.npz", dataset, noisy_logits(dataset.labels, skill=skill))
        for skill in (2, 1)
    )
    options = ("--predictions", mine, "--baseline", other, "--features", "builtin")
    target = tmp_path / "report.html"
    assert (
        run_cli("report", demo_folder, "--out", target, "--split", "all", *options).exit_code == 0
    )
    return target


def check_self_contained(page):
    assert HOSTILE in page.text
    for heading in ("Causes of the", "Confusions", "Weak spots", "Map", "Compared with 1.npz"):
        assert heading in page.text
    tags = [tag for tag, _ in page.elements]
    assert tags.count("img") > 30 and tags.count("svg") == 3 and "script" not in tags
    assert "url(" not in page.text and "@import" not in page.text
    for _, attributes in page.elements:
        assert not any(name.startswith("on") for name in attributes)
        assert attributes.get("src", attributes.get("href", "#")).startswith(("data:", "#"))


def test_the_report_needs_nothing_else_and_keeps_tags_as_text(report):
    check_self_contained(Page(report.read_text(encoding="utf-8")))


@pytest.mark.skipif(not shutil.which("chromium"), reason="Chromium is not installed")
def test_a_browser_reads_the_report_the_same_way(report, tmp_path):
    quiet = "gpu quic background-networking component-update sync"
    flags = ["--headless", "--no-first-run", *(f"--disable-{what}" for what in quiet.split())]
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        flags.append("--no-sandbox")
    flags += [f"--user-data-dir={tmp_path / 'profile'}", "--enable-logging=stderr", "--dump-dom"]
    browser = subprocess.run(
        ["chromium", *flags, report.as_uri()], capture_output=True, encoding="utf-8", timeout=120
    )
    check_self_contained(Page(browser.stdout))
    # The page's policy forbids every request, and the browser logs any that it has to refuse.
    assert "default-src 'none'" in browser.stdout
    assert "CONSOLE" not in browser.stderr
