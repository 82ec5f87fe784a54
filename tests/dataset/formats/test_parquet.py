import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from click.testing import CliRunner

from annotator_gui import api
from annotator_gui.cli import annotator
from tests.dataset.formats.conftest import Folder, picture

PETS = {"a.jpg": {"cat", "dog"}, "b.jpg": {"dog"}}
CLASSES = {"_type": "ClassLabel", "names": ["cat", "dog", "eel"]}
CARD = """---
dataset_info:
  features:
  - name: animals
    sequence:
      class_label:
        names:
          '0': cat
          '1': dog
          '2': no
---
# Pets
"""


def parquet(features=None, **columns):
    described = {"huggingface": json.dumps({"info": {"features": features}})} if features else None
    pq.write_table(pa.table(columns, metadata=described), sink := pa.BufferOutputStream())
    return sink.getvalue().to_pybytes()


@pytest.mark.parametrize(
    "columns",
    [
        {"tags": [["cat", "dog"], ["dog"], None]},
        {"tags": pa.array(["cat|dog", "dog", None]).dictionary_encode()},
        {"cat": [1, 0, None], "dog": [True, True, None]},
        {"y": [[0, 1], [1], None], "features": {"y": {"_type": "List", "feature": CLASSES}}},
        {"labels": [[1.0, 1, 0], [0, 1, 0], None], "features": {"labels": [CLASSES]}},
        {
            "objects": [{"id": [7, 8], "category": [0, 1]}, {"id": [9], "category": [1]}, None],
            "features": {"objects": {"category": {"feature": CLASSES}}},
        },
    ],
)
def test_every_layout_gives_the_same_labels_and_fields(abc, columns):
    others = {
        "vector": [[0.5, 0.25]] * 3,
        "depth": pa.array([0.1, None, None], pa.float32()),
        "taken": pa.array([10**9 + 1, None, None], pa.timestamp("ns", "UTC")),
    }
    names = ["a.jpg", "b.jpg", "c.jpg"]
    abc.files({"metadata.parquet": parquet(file_name=names, **columns, **others)})
    assert abc.tags() == PETS
    assert "c.jpg" not in abc.denied()
    assert abc.fields() == {"a.jpg": {"depth": "0.1", "taken": "1970-01-01 00:00:01"}}


@pytest.mark.parametrize(
    "files",
    [
        {"metadata.csv": 'file_name,animals\na.jpg,"[0, 1]"\nb.jpg,1\nc.jpg,-1'},
        {
            "metadata.jsonl": [
                {"file_name": "a", "animals": [0, 1]},
                {"file_name": "b", "animals": 1},
            ]
        },
        {"metadata.parquet": parquet(file_name=["a.jpg", "b.jpg"], animals=[[0, 1], [1]])},
    ],
)
def test_class_numbers_are_named_by_the_dataset_card(folder, files):
    folder.images("train/a.jpg", "train/b.jpg", "train/c.jpg").files({"README.md": CARD})
    folder.files({f"train/{name}": content for name, content in files.items()})
    assert folder.tags() == {f"train/{image}": tags for image, tags in PETS.items()}
    assert folder.denied() == {"train/a.jpg": {"no"}, "train/b.jpg": {"cat", "no"}}


def test_a_damaged_file_is_reported_and_the_rest_is_read(abc):
    whole = parquet(file_name=["a.jpg"], tags=["cat"])
    abc.files({"1.parquet": whole, "2.parquet": whole[:-9], "3.parquet": "version https://git-lfs"})
    assert abc.tags() == {"a.jpg": {"cat"}}
    assert "2.parquet: it is not Parquet" in abc.problems()
    assert "git lfs pull" in abc.problems()


@pytest.fixture
def packed(folder):
    def shard(paths, labels):
        images = [None if path == "-" else {"bytes": picture(), "path": path} for path in paths]
        return parquet({"label": CLASSES}, image=images, label=labels, site=["roof"] * len(paths))

    return folder.files(
        {
            "data/train-00000-of-00002.parquet": shard(["../../a.jpg", "-"], [0, 0]),
            "data/train-00001-of-00002.parquet": shard(["C:\\x\\A.png", None], [1, 2]),
            "data/test-00000-of-00001.parquet": shard(["a.jpg"], [1]),
            "data/test-broken.parquet": "nothing",
        }
    )


def test_pictures_inside_are_unpacked_on_request_and_only_where_asked(packed, tmp_path):
    before = set(tmp_path.rglob("*"))
    with pytest.raises(api.UserError, match="annotator unpack"):
        packed.open()
    out = tmp_path / "out"
    result = CliRunner().invoke(annotator, ["unpack", str(packed.root), "--out", str(out)])
    assert "Unpacked 4 images" in result.stdout
    assert "left out 1 row" in result.stderr
    assert "test-broken.parquet: it is not Parquet" in result.stderr
    assert {path for path in tmp_path.rglob("*") if not path.is_relative_to(out)} == before
    unpacked = Folder(out)
    assert unpacked.tags() == {
        "test/a.jpg": {"dog"},
        "train/000002.jpg": {"eel"},
        "train/a.jpg": {"cat"},
        "train/A-2.png": {"dog"},
    }
    assert unpacked.splits()["test/a.jpg"] == "test"
    assert unpacked.fields()["train/a.jpg"] == {"site": "roof"}
    assert (out / "train/a.jpg").read_bytes() == picture()
    with pytest.raises(api.UserError, match="not empty"):
        api.unpack(packed.root, out)


def test_an_unpacking_that_fails_leaves_nothing(packed, tmp_path):
    class Interrupting(api.Progress):
        def advance(self, steps=1):
            if any(tmp_path.glob("out/*/*.jpg")):
                raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        api.unpack(packed.root, tmp_path / "out", progress=Interrupting())
    with pytest.raises(api.UserError, match="no pictures under “photo”"):
        api.unpack(packed.root, tmp_path / "out", image_column="photo")
    assert not (tmp_path / "out").exists()
