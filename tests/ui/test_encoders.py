"""The download offer, weights and vectors of the user's own, and search. The hub is offline."""

import numpy as np
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QFileDialog

from annotator_gui import api
from annotator_gui.ui.plugins.encoders import OFFER, EncoderControls, EncoderDialog
from annotator_gui.ui.plugins.search import SearchControls
from tests.features.encoders import tiny
from tests.ui.driving import click, click_tile, open_folder, press, settle, wait_until


def offered(window):
    return any(notice.topic == OFFER for notice in window.state.notices.standing)


def test_the_offer_stands_until_answered_and_a_failed_download_does_no_harm(window, demo_folder):
    state = window.state
    for _ in range(2):
        open_folder(window, demo_folder, features=None)
        assert offered(window)
    assert window.banner.buttons[0].text() == "Download 1,535 MB"
    click(window.banner.buttons[0])
    wait_until(lambda: state.notices.standing)
    assert window.banner.text.text().startswith("SigLIP 2 was not downloaded")
    settle(window)
    assert state.modelling.active.features == "builtin" and state.document.predictions.ready.all()
    open_folder(window, demo_folder, features=None)
    assert not offered(window)


def test_a_search_waits_for_weights_from_a_folder(demo_window, tmp_path, monkeypatch):
    window, state = demo_window, demo_window.state
    field = window.findChild(SearchControls).field
    press("Ctrl+Shift+F")
    assert field.hasFocus()
    QTest.keyClicks(field, "red boat")
    press("Return")
    dialog = window.findChild(EncoderDialog)
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(tmp_path))
    click(dialog.folder)
    assert dialog.error.isVisible() and "has no model.safetensors" in dialog.error.text()

    tiny.write_siglip(tmp_path)
    click(dialog.folder)
    assert state.modelling.active.features == "builtin"
    wait_until(lambda: state.view.place.picked is not None)
    wait_until(lambda: state.modelling.active and state.modelling.active.features == "siglip")
    dataset = state.document.dataset
    expected = [name for name, _ in api.search(dataset, "red boat")]
    assert [dataset.names[row] for row in state.view.rows] == expected
    assert "red boat" in window.work_area.browse.title.text()
    state.view.back()
    assert state.view.place.picked is None and not field.text()


def test_more_like_this_uses_the_users_own_vectors(demo_window, tmp_path, monkeypatch):
    window, state = demo_window, demo_window.state
    menu, names = window.top_bar.model, state.document.dataset.names
    menu.features_menu.aboutToShow.emit()
    assert menu.features["siglip+dinov2"].text().endswith("(downloads 903 MB)")
    file = tmp_path / "mine.npz"
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(file), ""))
    for kinds in (10, 6):  # the second time, the same file says something else
        np.savez(file, images=names, vectors=np.eye(kinds)[np.arange(len(names)) % kinds])
        window.findChild(EncoderControls).own_vectors.trigger()
        settle(window)
        assert state.modelling.active.features == str(file)
        state.view.show_query("")
        click_tile(window, 2)
        press("Ctrl+L")
        wait_until(lambda: state.view.place.picked is not None)
        assert state.view.current == state.view.rows[0] == 2
        assert set(state.view.rows[: len(names) // kinds] % kinds) == {2}
