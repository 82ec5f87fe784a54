"""One lane computes features for another to read from the cache, which here keeps nothing."""

from annotator_gui.ui.why.tree.panel import TreePanel
from tests.ui.driving import click_tile, open_folder, wait_until


def test_predictions_and_explanations_still_arrive(window, demo_folder, tmp_path, monkeypatch):
    (tmp_path / "a file").touch()
    monkeypatch.setenv("ANNOTATOR_CACHE", str(tmp_path / "a file" / "cache"))
    state = open_folder(window, demo_folder, features="miniatures").state
    wait_until(lambda: state.modelling.active and state.modelling.active.features == "miniatures")
    assert state.document.predictions.ready.all()
    click_tile(window, 2)
    panel = window.findChild(TreePanel)
    wait_until(lambda: panel.explained and panel.explained.image == 2)
