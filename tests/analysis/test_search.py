import csv
import shutil

import numpy as np
import pytest

from annotator_gui import api
from annotator_gui.analysis import search
from annotator_gui.errors import UserError
from annotator_gui.features.encoders import weights
from annotator_gui.features.extractor import Block, Vectors
from annotator_gui.features.sphere import Sphere
from tests.features.encoders import tiny


@pytest.fixture
def vectors():
    """Two groups and an unreadable image. The block for texts is not the first."""
    values = [[1, 0, 1, 0], [0, 1, 0, 1], [1, 0.1, 0.8, 0.6], [0.1, 1, 0.6, 0.8], [0, 0, 0, 0]]
    layout = (Block("other", 2), Block("siglip", 2))
    return Vectors("", "", np.float32(values), layout, np.arange(5) < 4, np.arange(5))


def test_a_text_ranks_by_the_aligned_block(vectors, monkeypatch):
    asked = []

    def encode(encoder, texts, progress):
        asked.extend(texts)
        return np.float32([[0, 1]] * len(texts))

    monkeypatch.setattr(search, "encode_texts", encode)
    matches = search.by_text(vectors, " red_boat {0} ")
    assert "red boat {0}" in asked
    assert matches.rows.tolist() == [1, 3, 2, 0]
    assert matches.cosines == pytest.approx([1, 0.8, 0.6, 0])
    with pytest.raises(UserError, match="a few words"):
        search.by_text(vectors, "?!")


def test_examples_come_first_and_then_their_like(vectors):
    assert search.by_example(vectors, [3]).rows.tolist() == [3, 1, 2, 0]
    assert set(search.by_example(vectors, [0, 1, 4]).rows[:2]) == {0, 1}
    with pytest.raises(UserError, match="no features"):
        search.by_example(vectors, [4])


def test_the_command_finds_a_copy(run_cli, demo_folder):
    shutil.copy(demo_folder / "scene_0007.jpg", demo_folder / "=copy.jpg")
    result = run_cli("search", demo_folder, "--like", "scene_0007.jpg", "--limit", 3)
    lines = list(csv.reader(result.stdout.splitlines()))
    assert lines[:3] == [["image", "score"], ["scene_0007.jpg", "1.0"], ["'=copy.jpg", "1.0"]]
    assert len(lines) == 4 and float(lines[3][1]) < 1


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([], "either some words"),
        (["--like", "nothing.jpg"], "there is no image nothing.jpg"),
        (["boat"], "--download siglip"),
        (["boat", "--features", "builtin"], "Only siglip"),
    ],
)
def test_the_command_names_a_mistake(run_cli, demo_folder, words, message):
    result = run_cli("search", demo_folder, *words)
    assert result.exit_code == 1 and message in result.stderr


def test_the_api_ranks_every_image_that_is_not_excluded(demo_folder, tmp_path):
    weights.choose_folder(tiny.write_siglip(tmp_path / "weights"))
    dataset = api.open_dataset(demo_folder)
    dataset.labels.excluded[0] = True
    names, scores = zip(*api.search(dataset, "red boat"), strict=True)
    assert sorted(names) == dataset.names[1:]
    assert list(scores) == sorted(scores, reverse=True)


def test_likeness_is_the_cosine_on_the_taggers_sphere():
    values = np.random.default_rng(0).random((50, 12), np.float32) * np.repeat([1, 99], 6)
    values[7, :6] = 0
    layout = (Block("a", 6, "histogram"), Block("b", 6, "embedding"))
    vectors = Vectors("a+b", "key", values, layout, np.ones(50, bool), np.arange(50))
    points, matches = Sphere(values, layout)(values), search.by_example(vectors, [3])
    np.testing.assert_allclose(matches.cosines, (points @ points[3])[matches.rows], atol=1e-4)
