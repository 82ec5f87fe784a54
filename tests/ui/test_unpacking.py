from PySide6.QtCore import Qt
from PySide6.QtWidgets import QPushButton

from tests.dataset.formats.conftest import Folder, picture
from tests.dataset.formats.test_parquet import parquet
from tests.ui.driving import wait_until


def test_a_folder_of_parquet_files_is_unpacked_where_the_user_says_and_opened(
    window, qtbot, tmp_path, answer_with
):
    shard = parquet(image=[{"bytes": picture(), "path": "a.jpg"}], tags=[["cat"]])
    packed = Folder(tmp_path / "pets").files({"data/train-00000-of-00001.parquet": shard})
    answer_with(tmp_path / "here")

    def offers():
        buttons = window.findChildren(QPushButton)
        return [each for each in buttons if each.text().startswith("Unpack") and each.isVisible()]

    window.state.opener.open(packed.root)
    wait_until(offers)
    assert len(window.state.notices.standing) == 1
    qtbot.mouseClick(offers()[0], Qt.MouseButton.LeftButton)
    wait_until(lambda: window.state.document.is_open)
    dataset = window.state.document.dataset
    assert (dataset.root.name, dataset.names) == ("here", ["train/a.jpg"])
    assert dataset.labels.tags_of(0) == ["cat"]
