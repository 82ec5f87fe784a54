import pytest

from tests.dataset.saving.tables.editing import EditedFolder


@pytest.fixture
def abc(tmp_path):
    return EditedFolder(tmp_path / "photos").images("a.jpg", "b.jpg", "c.jpg")


@pytest.fixture
def folder(tmp_path):
    return EditedFolder(tmp_path / "photos")
