import pytest

from annotator_gui.taggers.ridge import names
from tests.taggers.ridge.worlds import read_last_words


@pytest.fixture(autouse=True)
def text_encoder(monkeypatch):
    monkeypatch.setattr(names, "encode_texts", read_last_words)
