import pytest

LABELS = "image,tags\na.jpg,sky|sea\nb.jpg,sky\nc.jpg,\nd.jpg,cat\n"


@pytest.fixture
def root(tmp_path):
    """Four stand-in images, of which c.jpg is unlabelled. Nothing here decodes them."""
    root = tmp_path / "photos"
    root.mkdir()
    for name in "abcd":
        (root / f"{name}.jpg").write_text(name)
    (root / "labels.csv").write_text(LABELS)
    return root
