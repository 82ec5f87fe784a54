"""What `--out` may replace, and how it writes to what is not an ordinary file."""

import os
import shutil
import stat
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from annotator_gui import api
from annotator_gui.predictions import ScoreMatrix

posix_only = pytest.mark.skipif(os.name != "posix", reason="only POSIX has links and pipes for all")

IMAGES = [f"p{number}.png" for number in range(12)]
COMMANDS = ["predict", "audit", "report", "export"]
BEGINNINGS = {
    "predict": b"image,rank,tag,score",
    "audit": b"image,tag,problem,score",
    "report": b"<!doctype html>",
    "export": b"image,tags,split",
}


def table(headings, *cells):
    return "\n".join([headings, *(f"{name},{cells[n % 2]}" for n, name in enumerate(IMAGES))])


@pytest.fixture(autouse=True)
def photos(tmp_path, monkeypatch):
    """The dataset, in a working folder that also holds a model's scores and some vectors."""
    monkeypatch.chdir(tmp_path)
    (root := Path("photos")).mkdir()
    for number, name in enumerate(IMAGES):
        Image.new("RGB", (8, 8), (20 * number, 0, 0)).save(root / name)
    (root / "labels.csv").write_text(table("image,tags", "cat", "dog"))
    Path("scores.csv").write_text(table("image,cat,dog", ".8,.3", ".4,.6"))
    vectors = np.random.default_rng(0).normal(size=(len(IMAGES), 4))
    np.savez("vectors.npz", images=IMAGES, vectors=vectors)
    return root


@pytest.fixture
def run(run_cli):
    def run(command, out, *words):
        model = "--predictions", "scores.csv", "--features", "vectors.npz"
        return run_cli(command, "photos", "--out", out, *model, *words)

    return run


@pytest.fixture
def refuses(run):
    def contents():
        return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}

    def refuses(command, out, *words):
        before, result = contents(), run(command, out, *words)
        said = [line for line in result.stderr.splitlines() if not line.startswith("Warning")]
        # Any work would have announced the model that it uses.
        return contents() == before and len(said) == 1 and "Choose another name" in said[0]

    return refuses


@pytest.mark.parametrize("command", COMMANDS)
def test_images_the_project_and_the_inputs_are_never_replaced(command, refuses, photos):
    Path("more.txt").write_text("eel")
    shutil.copytree(photos, "teacher")
    assert refuses(command, "new.sqlite", "--project", "new.sqlite")
    api.tag(api.open_dataset(photos), "", add="seen")
    for out in ("photos/p1.png", "photos/.annotator/project.sqlite", "scores.csv", "vectors.npz"):
        assert refuses(command, out), out
    assert refuses(command, "more.txt", "--tags", "more.txt")
    for out in ("teacher/labels.csv", "teacher/p1.png"):
        assert refuses(command, out, "--learn-from", "teacher"), out


@pytest.mark.parametrize("suffix", ["-journal", "-wal", "-shm"])
def test_what_sqlite_keeps_beside_the_project_is_never_written(suffix, refuses, photos):
    api.tag(api.open_dataset(photos), "", add="seen")
    Path("link").symlink_to(part := f"photos/.annotator/project.sqlite{suffix}")
    assert refuses("predict", part)
    assert refuses("predict", "link")
    assert refuses("predict", part, "--project", "new.sqlite")


def test_the_baseline_is_never_replaced(refuses):
    shutil.copy("scores.csv", "before.csv")
    assert refuses("report", "before.csv", "--baseline", "before.csv")


@pytest.mark.parametrize("command", ["predict", "audit", "report"])
def test_label_files_are_replaced_only_by_an_export(command, refuses, photos):
    assert refuses(command, "photos/labels.csv")
    (photos / "second.csv").write_text(table("image,tags", "dog", "cat"))
    for name in ("p0.txt", "classes.txt", "train.txt"):
        (photos / name).write_text("cat")
    for name in ("second.csv", "p0.txt", "classes.txt", "train.txt", "p1.txt"):
        assert refuses(command, photos / name, "--labels", "photos/labels.csv"), name


def test_label_files_outside_the_folder_are_not_replaced(refuses):
    (boxes := Path("elsewhere/labels")).mkdir(parents=True)
    Path("elsewhere/classes.txt").write_text("cat\ndog")
    for number in range(len(IMAGES)):
        (boxes / f"p{number}.txt").write_text(f"{number % 2} 0.5 0.5 0.1 0.1")
    for out in ("elsewhere/classes.txt", boxes / "p3.txt"):
        assert refuses("predict", out, "--labels", boxes), out


@posix_only
@pytest.mark.parametrize(("command", "name"), [("predict", "labels.csv"), ("export", "p1.png")])
def test_no_spelling_of_a_path_gets_round_it(command, name, refuses, photos):
    Path("soft.csv").symlink_to(photos / name)
    Path("hard.csv").hardlink_to(photos / name)
    Path("alias").symlink_to(photos)
    for out in ("soft.csv", "hard.csv", f"alias/{name}", f"photos/../photos/{name}"):
        assert refuses(command, out), out
    Path("hard.csv").unlink()
    (photos / name).rename("original.csv")
    (photos / name).symlink_to(Path("original.csv").absolute())
    assert refuses(command, "original.csv")


def test_python_is_held_to_the_same_rules(photos):
    dataset = api.open_dataset(photos)
    predictions, _ = api.read_predictions("scores.csv", dataset)
    for target in ("photos/p0.png", "photos/labels.csv", "scores.csv", "vectors.npz"):
        with pytest.raises(api.UserError, match="not replaced"):
            api.write_report(target, dataset, predictions, features="vectors.npz")
    with pytest.raises(api.UserError, match="not replaced"):
        api.export(dataset, "csv", "scores.csv")


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize("name", ["out.csv", "out.txt"])
def test_our_own_output_is_written_again_and_is_not_read_as_labels(command, name, run, photos):
    Path("scores.csv").write_text(table("image,cat,dog", "0,1", "1,0"))  # these look like answers
    for _ in range(2):
        assert run(command, photos / name).exit_code == 0
        dataset = api.open_dataset(photos)
        assert (dataset.imported.files, dataset.problems) == ([dataset.root / "labels.csv"], [])


def test_a_result_that_has_become_a_label_file_is_one(run, refuses, photos):
    run("report", photos / "out.csv")
    (photos / "labels.csv").rename(photos / "out.csv")
    assert api.open_dataset(photos).labels.tags == ["cat", "dog"]
    assert refuses("report", photos / "out.csv")


@posix_only
@pytest.mark.parametrize("command", COMMANDS)
def test_links_and_pipes_are_written_through(command, run):
    (file := Path("file")).write_text("old")
    file.chmod(0o640)
    Path("link").symlink_to(file)
    assert run(command, "link").exit_code == 0
    assert Path("link").is_symlink() and stat.S_IMODE(file.stat().st_mode) == 0o640
    assert file.read_bytes().startswith(BEGINNINGS[command])
    assert run(command, "-").stdout_bytes == file.read_bytes()
    assert not Path("-").exists()

    os.mkfifo("pipe")
    reading_end = os.open("pipe", os.O_RDONLY | os.O_NONBLOCK)
    os.set_blocking(reading_end, True)
    with os.fdopen(reading_end, "rb") as pipe, ThreadPoolExecutor() as threads:
        with Path("pipe").open("wb"):  # until it is closed, the reader waits for more
            received = threads.submit(pipe.read)
            run(command, "pipe")
        assert received.result() == file.read_bytes()
    assert Path("pipe").is_fifo()


@posix_only
def test_an_export_writes_through_label_files_that_are_links(photos, run):
    (photos / "labels.csv").unlink()
    Path("kept.txt").write_text("cat")
    (photos / "p0.txt").symlink_to(Path("kept.txt").absolute())
    api.tag(api.open_dataset(photos), "name:p0.png", add="dog")
    run("export", photos, "--format", "txt")
    assert (photos / "p0.txt").is_symlink() and Path("kept.txt").read_text() == "cat, dog"


def test_an_export_to_a_stream_has_the_noes_too(photos, run):
    api.tag(api.open_dataset(photos), "name:p0.png", add="eel")
    assert run("export", "-").stdout.startswith("image,tags,split,labelled,unknown")
    assert not list(Path().glob("-*"))


def test_a_failure_halfway_leaves_the_earlier_output(run, monkeypatch):
    run("predict", "out.csv")
    before = Path("out.csv").read_bytes(), set(Path().iterdir())

    def fail(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(ScoreMatrix, "top", fail)
    assert "No space left" in run("predict", "out.csv").stderr
    assert (Path("out.csv").read_bytes(), set(Path().iterdir())) == before
