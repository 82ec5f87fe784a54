"""Keeps every test away from the user's own files, and provides the datasets that tests share."""

import os
import shutil
from pathlib import Path

import pytest

os.environ["QT_QPA_PLATFORM"] = "offscreen"
os.environ["HF_HUB_OFFLINE"] = "1"
# Tests run side by side, each with its own workers, and their matrices are small.
os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

SHARED_DATA = Path(__file__).parents[2] / "shared" / "data"
DEMO_IMAGES = 120


@pytest.fixture(scope="session", autouse=True)
def private_folders(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        for variable in ("ANNOTATOR_CACHE", "ANNOTATOR_DATA", "HF_HUB_CACHE"):
            patch.setenv(variable, str(tmp_path_factory.mktemp(variable.lower())))
        yield


@pytest.fixture(autouse=True)
def fresh_preferences(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("ANNOTATOR_DATA", str(tmp_path_factory.mktemp("data")))


@pytest.fixture(scope="session")
def shared_data():
    if not SHARED_DATA.is_dir():
        pytest.skip("the public test data is not in ../shared/data")
    return SHARED_DATA


@pytest.fixture(scope="session")
def pristine_demo(tmp_path_factory):
    """A small demo that must only be read."""
    from annotator_gui.demo import draw_demo

    return draw_demo(tmp_path_factory.mktemp("pristine") / "demo", DEMO_IMAGES)


@pytest.fixture
def demo_folder(pristine_demo, tmp_path):
    """A copy to do anything with. Its features come from the cache after the first test."""
    return Path(shutil.copytree(pristine_demo, tmp_path / "demo"))


@pytest.fixture
def run_cli():
    """Runs `annotator` in this process, and gives click's result: stdout, stderr, exit_code."""
    from click.testing import CliRunner

    from annotator_gui.cli import annotator

    return lambda *words: CliRunner().invoke(annotator, map(str, words), catch_exceptions=False)
