import re
import shutil

import numpy as np
from PIL import Image, ImageEnhance, ImageOps

from annotator_gui import api
from annotator_gui.analysis.duplicates import merging
from annotator_gui.dataset.labels import NO, UNKNOWN, YES, Labels
from annotator_gui.dataset.project import Editor
from tests.writable import writable


def groups(dataset):
    return {frozenset(dataset.names[row] for row in d.rows): d for d in api.duplicates(dataset)}


def test_the_planted_copies_are_found_and_no_look_alike(pristine_demo):
    notes = (pristine_demo / "SYNTHETIC.md").read_text()
    planted = re.findall(r"- (\S+): (exact|near) copy of (\S+jpg)", notes)
    found = groups(api.open_dataset(pristine_demo))
    assert {names: group.exact for names, group in found.items()} == {
        frozenset([copy, original]): kind == "exact" for copy, kind, original in planted
    }


def test_altered_copies_and_awkward_files(pristine_demo, tmp_path):
    picture = Image.open(pristine_demo / "scene_0001.jpg")
    picture.save(tmp_path / "a.png")
    picture.reduce(3).save(tmp_path / "a small.jpg", quality=50)
    picture.crop((15, 10, 500, 375)).save(tmp_path / "a trimmed.webp")
    ImageEnhance.Brightness(picture).enhance(0.85).save(tmp_path / "a dark.jpg")
    ImageOps.mirror(picture).save(tmp_path / "a mirrored.jpg")
    picture.rotate(90, expand=True).convert("L").save(tmp_path / "a turned grey.jpg")
    for name in ("b.jpg", "b again.jpg"):
        shutil.copy(pristine_demo / "scene_0002.jpg", tmp_path / name)
    for name, shade in (("black.png", 0), ("white.png", 255)):
        Image.new("L", (1, 1), shade).save(tmp_path / name)
    for name in ("broken.jpg", "broken too.jpg"):
        (tmp_path / name).write_bytes(b"no picture")
    (tmp_path / "labels.csv").write_text(
        "image,tags,split\nb.jpg,sun|sea,train\nb again.jpg,sea,test\na.png,sea,train\n"
    )
    (first, worst), (second, other) = groups(api.open_dataset(tmp_path)).items()
    assert first == {"b.jpg", "b again.jpg"}
    assert (worst.exact, worst.crosses_splits, worst.disputed) == (True, True, ["sun"])
    assert second == {file.name for file in tmp_path.glob("a*")}
    assert (other.exact, other.crosses_splits, other.disputed) == (False, False, [])


def test_merging_keeps_every_yes_and_invents_no_answer(demo_folder):
    dataset = api.open_dataset(demo_folder)
    labels = dataset.labels = Labels.unlabelled(len(dataset), ["a", "b", "c", "new"])
    writable(labels).states[:2] = [[YES, NO, NO, UNKNOWN], [NO, YES, NO, UNKNOWN]]
    labels.complete[:2] = True
    Editor(dataset).apply(merging(labels, np.arange(3)), "Merge")
    assert labels.states[:3].tolist() == [[YES, YES, NO, UNKNOWN]] * 3
    assert labels.complete[:3].all() and not merging(labels, np.arange(3))
