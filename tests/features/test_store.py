import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from annotator_gui.dataset.opening import open_dataset
from annotator_gui.features import store
from annotator_gui.features.batches import extract_batch
from annotator_gui.features.extractor import Block, Extractor
from annotator_gui.progress import Cancelled, Progress


class Reds(Extractor):
    """Its vector is the top left pixel's red, and it counts its work."""

    key, title, layout, decode_size, batch_size = "reds", "Reds", (Block("red", 1),), 8, 2

    def __init__(self):
        self.computed = []

    def extract(self, images):
        reds = [image.getpixel((0, 0))[0] for image in images]
        self.computed += reds
        return np.array(reds, np.float32)[:, None]


@pytest.fixture
def reds(monkeypatch, tmp_path):
    extractor = Reds()

    def make(features, training, progress):
        extractor.training = training
        return [extractor]

    monkeypatch.setenv("ANNOTATOR_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(store, "make_extractors", make)
    return extractor


@pytest.fixture
def folder(tmp_path):
    folder = tmp_path / "images"
    folder.mkdir()
    for red in range(40):
        paint(folder / f"{red}.png", red)
    return folder


def paint(path, red):
    Image.new("RGB", (8, 8), (red, 0, 0)).save(path)


def vectors_of(folder, **options):
    return store.compute_vectors(open_dataset(folder), "builtin", **options)


def test_only_new_content_is_computed(folder, reds):
    assert vectors_of(folder).values[:, 0].tolist() == list(range(40))
    reds.computed.clear()
    moved = folder.rename(folder.with_name("moved"))
    shutil.copy(moved / "3.png", moved / "40.png")
    paint(moved / "5.png", 200)
    vectors = vectors_of(moved)
    assert reds.computed == [200]
    assert vectors.values[[3, 5, 40], 0].tolist() == [3, 200, 3]
    assert vectors.groups[3] == vectors.groups[40] != vectors.groups[4]


def test_an_interrupted_run_resumes(folder, reds):
    class StopsHalfway(Progress):
        done = 0

        def stage(self, title, total=0):
            self.counting = title == "Reds"

        def advance(self, steps=1):
            self.done += steps * self.counting
            if self.done >= 20:
                raise Cancelled

    with pytest.raises(Cancelled):
        vectors_of(folder, progress=StopsHalfway())
    reds.computed.clear()
    with pytest.raises(store.NotCached):
        vectors_of(folder, at_most=19)
    assert vectors_of(folder).values[:, 0].tolist() == list(range(40))
    assert sorted(reds.computed) == list(range(20, 40))


def test_a_damaged_image_is_reported_and_the_rest_are_computed(folder, reds):
    (folder / "7.png").write_bytes((folder / "7.png").read_bytes()[:45])
    vectors = vectors_of(folder)
    assert [problem.where for problem in vectors.problems] == ["7.png"]
    assert np.flatnonzero(~vectors.readable).tolist() == [7]
    assert vectors.values[8, 0] == 8


def test_an_extractor_never_sees_a_test_image(folder, reds):
    rows = [f"{n}.png,a,{'test' if n < 10 else 'val' if n < 15 else 'train'}" for n in range(40)]
    (folder / "labels.csv").write_text("\n".join(["image,tags,split", *rows]))
    vectors_of(folder)
    assert [Path(path).stem for path in reds.training.paths] == [str(n) for n in range(15, 40)]


def test_the_cache_may_be_deleted(folder, reds, tmp_path):
    before = vectors_of(folder).values
    shutil.rmtree(tmp_path / "cache")
    np.testing.assert_array_equal(vectors_of(folder).values, before)


class Watched(Progress):
    """Calls `on_count` with the number of images done, and gives up where a fault would hang."""

    def __init__(self, on_count=lambda done: None):
        self.on_count, self.total, self.done, self.calls = on_count, 0, 0, 0

    def stage(self, title, total=0):
        self.total, self.done, self.calls = total * (title == "Reds"), 0, 0

    def advance(self, steps=1):
        self.done, self.calls = self.done + steps, (self.calls + 1) * (not steps)
        assert self.calls < 20, "it does not advance"
        if self.total:
            self.on_count(self.done)


@contextmanager
def held_halfway(folder):
    """Another run over the folder, which stops after 20 images until the event is set."""
    halfway, go_on = threading.Event(), threading.Event()

    def run(extractor, batches):
        for number, batch in enumerate(batches):
            if number == 10:
                halfway.set()
                go_on.wait()
            yield extract_batch(extractor, batch)

    with ThreadPoolExecutor(1) as pool:
        other = pool.submit(vectors_of, folder, run=run)
        try:
            assert halfway.wait(60)
            yield go_on
        finally:
            go_on.set()
        assert other.result().values[:, 0].tolist() == list(range(40))


def test_a_run_on_other_images_does_not_wait(folder, reds, tmp_path):
    (other := tmp_path / "other").mkdir()
    paint(other / "a.png", 200)
    with held_halfway(folder):
        assert vectors_of(other, progress=Watched()).values.tolist() == [[200]]


def test_a_run_on_the_same_images_counts_along_and_repeats_nothing(folder, reds):
    with held_halfway(folder) as go_on:
        progress = Watched(lambda done: done == 20 and go_on.set())
        assert vectors_of(folder, progress=progress).values[:, 0].tolist() == list(range(40))
    assert (progress.done, sorted(reds.computed)) == (40, list(range(40)))


def test_a_run_that_has_stalled_is_not_awaited_for_ever(folder, reds, monkeypatch):
    monkeypatch.setattr(store, "MOST_IDLE_LOOKS", 1, raising=False)
    with held_halfway(folder):
        assert vectors_of(folder, progress=Watched()).values[:, 0].tolist() == list(range(40))


def test_what_is_computed_after_the_cache_is_deleted_is_kept(folder, reds, tmp_path):
    vectors_of(folder, progress=Watched(lambda n: n == 20 and shutil.rmtree(tmp_path / "cache")))
    reds.computed.clear()
    assert vectors_of(folder).values[:, 0].tolist() == list(range(40))
    assert sorted(reds.computed) == list(range(20))
