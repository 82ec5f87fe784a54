"""Whatever happens to the cache, the results are those of a sound one."""

import os
import pickle
import subprocess
import sys
import threading

import numpy as np
import pytest

from annotator_gui import api
from annotator_gui.dataset.fingerprints import fingerprints
from annotator_gui.features.encoders.network import Network
from annotator_gui.features.encoders.weights import choose_folder
from tests.cache.workload import (
    DAMAGE,
    IMAGES,
    SMALL_LIMITS,
    damage,
    do_everything,
    paint_dataset,
    spoil_until,
)
from tests.features.encoders import tiny


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("ANNOTATOR_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def folder(tmp_path, cache, monkeypatch):
    for name, value in SMALL_LIMITS.items():
        monkeypatch.setattr(name, value)
    choose_folder(tiny.write_siglip(tmp_path / "weights"))
    return paint_dataset(tmp_path / "photos")


@pytest.fixture
def expected(folder, cache):
    results = do_everything(folder)
    kinds = {"codebooks-1", "encoders", "labels", "maps", "predictions", "tables", "thumbnails"}
    assert kinds <= {each.name for each in (cache / "computed").iterdir()}
    return results


@pytest.mark.parametrize("kind", DAMAGE)
def test_a_damaged_cache_gives_the_same_results_and_mends(
    folder, cache, expected, kind, monkeypatch
):
    damage(cache, kind, np.random.default_rng(0))
    np.testing.assert_equal(do_everything(folder), expected)
    do_everything(folder)  # damage that only a write reveals loses that write
    monkeypatch.delattr(Network, "run")
    monkeypatch.delattr(api, "predict")
    np.testing.assert_equal(do_everything(folder), expected)


def test_a_damaged_score_file_is_not_recalled(folder, cache, expected):
    (scores,) = cache.rglob("*.scores")
    scores.write_bytes(scores.read_bytes()[::-1])
    np.testing.assert_equal(do_everything(folder), expected)


def test_a_cache_that_cannot_be_created(folder, expected, monkeypatch):
    monkeypatch.setenv("ANNOTATOR_CACHE", str(folder / "0.txt" / "cache"))
    np.testing.assert_equal(do_everything(folder), expected)


@pytest.mark.parametrize("room", [0, 20_000])
def test_a_full_cache(folder, expected, tmp_path, monkeypatch, room):
    pytest.importorskip("resource")
    monkeypatch.setenv("ANNOTATOR_CACHE", str(tmp_path / "full"))
    script = f"""
import pickle, resource, sys, pytest
from tests.cache.workload import *
for name, value in SMALL_LIMITS.items():
    pytest.MonkeyPatch().setattr(name, value)
resource.setrlimit(resource.RLIMIT_FSIZE, ({room}, {room}))
pickle.dump(do_everything(Path(sys.argv[1])), sys.stdout.buffer)
"""
    done = subprocess.run([sys.executable, "-B", "-c", script, folder], capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
    np.testing.assert_equal(pickle.loads(done.stdout), expected)


def test_a_cache_that_is_spoilt_again_and_again_under_running_jobs(folder, cache, expected):
    stop = threading.Event()
    spoiler = threading.Thread(target=spoil_until, args=(stop, cache))
    spoiler.start()
    try:
        for _ in range(6):
            np.testing.assert_equal(do_everything(folder), expected)
    finally:
        stop.set()
        spoiler.join()


@pytest.mark.parametrize("fault", ["garbage", "no folder"])
def test_edits_and_exports_go_ahead(folder, cache, run_cli, tmp_path, monkeypatch, fault):
    assert run_cli("tag", folder, "--where", "tag:red", "--add", "first").exit_code == 0
    damage(cache, "garbage", np.random.default_rng(0))
    if fault == "no folder":
        monkeypatch.setenv("ANNOTATOR_CACHE", str(folder / "0.txt" / "cache"))
    assert run_cli("tag", folder, "--where", "tag:boat", "--add", "second").exit_code == 0
    api.export(api.open_dataset(folder), "csv", out := tmp_path / "out.csv")
    assert out.read_text().count("second") == IMAGES


def test_index_says_once_that_it_could_not_keep_the_features(folder, run_cli, monkeypatch):
    monkeypatch.setenv("ANNOTATOR_CACHE", str(folder / "0.txt" / "cache"))
    result = run_cli("index", folder, "--features", "siglip")
    assert (result.exit_code, result.stderr.count("SigLIP: some results could not be kept")) == (
        0,
        1,
    )


def test_a_new_file_that_changes_within_one_tick_of_the_clock_is_read_again(
    cache, tmp_path, monkeypatch
):
    (file := tmp_path / "image").write_text("one")
    status, stat = file.stat(), os.stat
    monkeypatch.setattr(
        os, "stat", lambda path, **more: status if path == file else stat(path, **more)
    )
    before = fingerprints([file])
    file.write_text("two")
    assert fingerprints([file]) != before
