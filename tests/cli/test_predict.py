import csv
import json

import pytest

from annotator_gui import api
from tests.conftest import DEMO_IMAGES


def test_demo_then_info(run_cli, tmp_path):
    folder = tmp_path / "drawn"
    assert run_cli("demo", folder, "--images", 30).exit_code == 0
    damaged = min(folder.glob("*.jpg"))
    damaged.write_bytes(damaged.read_bytes()[:2000])
    rows = list(csv.DictReader((folder / "labels.csv").read_text().splitlines()))
    tags = [row["tags"].split("|") for row in rows if row["tags"]]

    info = json.loads(run_cli("info", folder, "--json").stdout)
    assert (info["images"], info["labelled"], info["synthetic"]) == (30, len(tags), True)
    assert (info["tags"], info["pairs"]) == (len(set().union(*tags)), sum(map(len, tags)))
    assert [problem["where"] for problem in info["problems"]] == [damaged.name]
    assert damaged.name in run_cli("info", folder).stdout


def test_predict_writes_what_the_api_gives_and_leaves_the_folder_alone(run_cli, demo_folder):
    out, before = demo_folder.with_name("out.csv"), sorted(demo_folder.rglob("*"))
    result = run_cli("predict", demo_folder, "--out", out)
    assert (result.exit_code, result.stdout) == (0, "")
    assert "ridge on builtin" in result.stderr
    assert sorted(demo_folder.rglob("*")) == before

    header, *rows = csv.reader(out.read_text(encoding="utf-8").splitlines())
    assert header == ["image", "rank", "tag", "score"]
    assert len(rows) == 5 * DEMO_IMAGES
    dataset = api.open_dataset(demo_folder)
    expected = api.top_tags(api.predict(dataset), 0)
    assert [row[:3] for row in rows[:5]] == [
        [dataset.names[0], str(rank), tag] for rank, (tag, _) in enumerate(expected, 1)
    ]
    assert [float(row[3]) for row in rows[:5]] == pytest.approx([p for _, p in expected], abs=1e-4)

    run_cli("predict", demo_folder, "--out", out, "--top", 0)
    assert len(out.read_text().splitlines()) == 1 + DEMO_IMAGES * len(dataset.labels.tags)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--method", "svm"], "Unknown method 'svm'"),
        (["--features", "clip"], "Unknown features 'clip'"),
        (["--features", "absent.npz"], "absent.npz"),
        (["--set", "speed=3"], "no setting 'speed'"),
        (["--set", "speed"], "NAME=VALUE"),
        (["--labels", "absent.csv"], "absent.csv"),
        (["--tags", "absent.txt"], "absent.txt"),
        (["--top", "-1"], "--top"),
        (["--out", "absent/out.csv"], "absent does not exist"),
    ],
)
def test_a_mistake_gives_one_line_that_names_it(run_cli, pristine_demo, tmp_path, words, cause):
    result = run_cli("predict", pristine_demo, "--out", tmp_path / "out.csv", *words)
    errors = [line for line in result.stderr.splitlines() if not line.startswith("Using ")]
    assert result.exit_code != 0
    assert len(errors) == 1
    assert cause in errors[0]
    assert not (tmp_path / "out.csv").exists()


def test_a_folder_without_labels_opens_but_has_nothing_to_learn_from(run_cli, demo_folder):
    (demo_folder / "labels.csv").unlink()
    assert json.loads(run_cli("info", demo_folder, "--json").stdout)["labelled"] == 0
    result = run_cli("predict", demo_folder, "--out", demo_folder.with_name("out.csv"))
    assert result.exit_code != 0
    assert "nothing to learn from" in result.stderr


def test_settings_are_listed(run_cli):
    assert "preset=paper" in run_cli("settings", "hyperplane-tree").stdout
