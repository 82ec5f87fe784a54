"""Patch grids through the cache, `locate` and the search by a box, on small random weights."""

import csv
import shutil

import numpy as np
import pytest

from annotator_gui import api
from annotator_gui.arrays import unit
from annotator_gui.cache import clear_cache
from annotator_gui.dataset.images import load_image
from annotator_gui.dataset.labels import IS_KNOWN, UNKNOWN
from annotator_gui.errors import UserError
from annotator_gui.features import gradual
from annotator_gui.features.batches import on_this_machine
from annotator_gui.features.encoders import weights
from annotator_gui.features.store import NotCached, compute_vectors
from annotator_gui.locations import cache_folder
from annotator_gui.progress import SILENT, Progress
from tests.features.encoders import tiny
from tests.features.encoders.reference import Reference
from tests.writable import writable


@pytest.fixture
def siglip(tmp_path, monkeypatch):
    monkeypatch.setenv("ANNOTATOR_CACHE", str(tmp_path / "cache"))
    weights.choose_folder(folder := tiny.write_siglip(tmp_path / "siglip"))
    return folder


@pytest.fixture
def dataset(siglip, demo_folder):
    return api.open_dataset(demo_folder)


def computed_by(dataset):
    """How many pictures have to be encoded."""
    counts = []

    def counting(extractor, batches):
        counts.extend(map(len, batches))
        return on_this_machine(extractor, batches)

    compute_vectors(dataset, "siglip", run=counting)
    return sum(counts)


def test_a_grid_is_what_the_head_gives_for_each_patch_alone(siglip, dataset):
    grids = compute_vectors(dataset, "siglip").patches
    alone = unit(Reference(siglip).siglip_patches(load_image(dataset.path(3), 224)))
    cells = np.indices((4, 4)).reshape(2, -1).T
    blur = np.exp(-2 * np.square(cells[:, None] - cells).sum(axis=-1))
    ours = grids.read(np.array([3]))[0] @ grids.format.basis.T
    assert np.vecdot(unit(ours), unit(blur @ alone)).min() > 0.98


def test_grids_that_the_cache_has_lost_are_computed_again(dataset):
    first = compute_vectors(dataset, "siglip").patches
    expected = compute_vectors(dataset, "siglip").patches.read(rows := np.arange(5))
    assert computed_by(dataset) == 0
    next(cache_folder("tables").glob("patches-*")).unlink()
    with pytest.raises(NotCached):
        compute_vectors(dataset, "siglip", at_most=10)
    assert computed_by(dataset) == len(set(first.digests))
    clear_cache()
    assert np.array_equal(first.read(rows), expected)


def test_locate_gives_the_tags_of_predict_with_their_places(dataset, run_cli):
    (dataset.root / "broken.jpg").write_bytes(b"not a picture")
    for command in ("predict", "locate"):
        out = dataset.root / f"{command}.csv"
        assert run_cli(command, dataset.root, "--out", out, "--top", 3).exit_code == 0
    predicted, located = (
        list(csv.DictReader((dataset.root / f"{name}.csv").open()))
        for name in ("predict", "locate")
    )
    assert list(located[0]) == ["image", "tag", "score", "x", "y"]
    shared = ("image", "tag", "score")
    assert [[line[k] for k in shared] for line in located] == [
        [line[k] for k in shared] for line in predicted
    ]
    again = api.open_dataset(dataset.root)
    assert again.imported.files == dataset.imported.files and not again.imported.doubts
    name = located[0]["image"]
    for line, found in zip(located[:3], api.locate(again, 3, f'name:"{name}"'), strict=True):
        assert (float(line["x"]), float(line["y"])) == pytest.approx((found.x, found.y), abs=1e-4)
        assert found.box[0] < found.x < found.box[2] and found.box[1] < found.y < found.box[3]


def test_locate_without_an_encoder_says_how_to_get_one(demo_folder, run_cli):
    result = run_cli("locate", demo_folder, "--out", "-")
    assert result.exit_code == 1 and "encoders --download siglip2" in result.stderr


def test_a_copy_of_a_teachers_image_is_located_blind_to_its_twin(dataset, tmp_path):
    pupil = shutil.copytree(dataset.root, tmp_path / "pupil")
    taught = api.fit(api.open_dataset(pupil, learn_from=dataset.root))
    own, rows = api.fit(dataset), np.flatnonzero(dataset.labels.complete)[:20]
    assert taught.predict().probability[rows] == pytest.approx(
        own.predict().probability[rows], abs=0.01
    )
    columns = dataset.labels.states[rows].argmax(axis=1)
    for ours, theirs in zip(own.locate(rows, columns), taught.locate(rows, columns), strict=True):
        assert np.allclose(ours.matches, theirs.matches, atol=0.01)


def test_a_box_is_searched_for_by_the_command_as_by_python(dataset, run_cli):
    name, box = dataset.names[4], (0.25, 0, 0.75, 0.5)
    result = run_cli("search", dataset.root, "--like", name, "--box", "0.25, 0, .75, 0.5")
    expected = [image for image, _ in api.more_like(dataset, name, box=box)]
    assert [line.split(",")[0] for line in result.stdout.split()[1:]] == expected[:20]
    assert expected[0] == name and expected != [each for each, _ in api.more_like(dataset, name)]
    assert "from 0 to 1" in run_cli("search", dataset.root, "--like", name, "--box", "a,b").stderr
    with pytest.raises(UserError, match="one image"):
        api.more_like(dataset, dataset.names[:2], box=box)


def test_labelled_images_are_encoded_first_and_serve_before_the_rest(dataset, monkeypatch):
    monkeypatch.setattr(gradual, "MILESTONES", (10, 30))
    writable(dataset.labels).states[np.arange(len(dataset)) % 6 > 0] = UNKNOWN
    teaching = np.flatnonzero(dataset.labels.has_any(IS_KNOWN) & dataset.labels.may_train())
    parts = []

    class Watching(Progress):
        def partial(self, rows):
            with pytest.raises(NotCached):
                compute_vectors(dataset, "siglip", at_most=48)
            parts.append((rows, gradual.vectors_so_far(dataset, "siglip", rows, SILENT, 0)))

    with pytest.raises(NotCached):
        gradual.check_mostly_cached(dataset, "siglip", 48)
    gradual.encode_gradually(dataset, "siglip", Watching())
    gradual.check_mostly_cached(dataset, "siglip", 48)
    assert set(parts[0][0]) <= set(teaching) <= set(parts[1][0])
    whole = compute_vectors(dataset, "siglip", at_most=0)
    for rows, vectors in parts:
        assert set(np.flatnonzero(vectors.readable)) == set(rows)
        assert np.array_equal(vectors.values[rows], whole.values[rows])
        assert np.array_equal(vectors.patches.read(rows), whole.patches.read(rows))
