"""The manual's examples are run as they stand, and its links are followed."""

import re
import shlex
from pathlib import Path

import pytest

from annotator_gui import api

CHECKOUT = Path(__file__).parents[1]
PAGES = [CHECKOUT / "README.md", *sorted((CHECKOUT / "docs").glob("*.md"))]
# What needs a download, or takes minutes.
NOT_RUN = re.compile(r"siglip|dinov2|annotator (encoders|select)|annotator search (?!.*--like)")


def examples(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S)


@pytest.fixture
def readers_folder(demo_folder, run_cli, monkeypatch):
    """With the folder, tags and files that the examples speak of."""
    monkeypatch.chdir(demo_folder.parent)
    photos = demo_folder.rename("photos")
    labels = photos / "labels.csv"
    labels.write_text(
        labels.read_text()
        .replace("trees", "tiger")
        .replace("clouds", "sky")
        .replace("water", "cat")
    )
    run_cli("predict", photos, "--out", "scores.csv", "--top", 0)
    Path("mine.csv").write_bytes(Path("scores.csv").read_bytes())
    theirs = api.open_dataset(photos, project="sam.sqlite")
    api.tag(theirs, "tag:tiger", remove=["grass"])
    api.export(theirs, "changes", "from-sam.csv")


@pytest.mark.parametrize(
    "page", [p for p in PAGES if p.stem != "architecture"], ids=lambda page: page.stem
)
def test_examples_run(page, request, run_cli):
    lines = [line for block in examples(page, "sh") for line in block.splitlines()]
    commands = [
        line for line in lines if line.startswith("annotator ") and not NOT_RUN.search(line)
    ]
    programs = examples(page, "python")
    if not commands and not programs:
        pytest.skip("it has no examples")
    request.getfixturevalue("readers_folder")
    for command in commands:
        result = run_cli(*shlex.split(command, comments=True)[1:])
        assert result.exit_code == 0, f"{command}\n{result.stderr}"
    names = {}
    for program in programs:
        exec(program, names)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []
