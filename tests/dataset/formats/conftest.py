import io
import json
from functools import cache

import pytest
from PIL import Image

from annotator_gui.dataset.labels import NO, YES, Split
from annotator_gui.dataset.opening import open_dataset


@cache
def picture():
    file = io.BytesIO()
    Image.new("RGB", (4, 4), "teal").save(file, "JPEG")
    return file.getvalue()


class Folder:
    """A dataset on disk, and its labels in a form that is easy to compare."""

    def __init__(self, root):
        self.root = root
        root.mkdir(parents=True, exist_ok=True)

    def images(self, *names):
        return self.files(dict.fromkeys(names, picture()))

    def files(self, contents):
        for name, content in contents.items():
            if isinstance(content, dict | list):
                content = json.dumps(content)
            (self.root / name).parent.mkdir(parents=True, exist_ok=True)
            (self.root / name).write_bytes(
                content.encode() if isinstance(content, str) else content
            )
        return self

    def open(self, labels=None):
        labels = self.root / labels if isinstance(labels, str) else labels
        return open_dataset(self.root, labels=labels, project=f"{self.root}.sqlite")

    def tags(self, labels=None, state=YES):
        """For each image that has any such answer, the set of tags."""
        dataset = self.open(labels)
        found = {
            name: {tag for tag, s in zip(dataset.labels.tags, states, strict=True) if s == state}
            for name, states in zip(dataset.names, dataset.labels.states, strict=True)
        }
        return {name: tags for name, tags in found.items() if tags}

    def denied(self, labels=None):
        return self.tags(labels, NO)

    def splits(self, labels=None):
        dataset = self.open(labels)
        pairs = zip(dataset.names, dataset.labels.splits, strict=True)
        return {name: Split(split).word for name, split in pairs if split}

    def fields(self, labels=None):
        """For each image that has any, the text of its imported fields."""
        dataset = self.open(labels)
        found = {n: dataset.imported.fields.of_image(row) for row, n in enumerate(dataset.names)}
        return {name: fields for name, fields in found.items() if fields}

    def assumed(self, labels=None):
        return "\n".join(self.open(labels).imported.assumed)

    def problems(self, labels=None):
        return "\n".join(map(str, self.open(labels).problems))


@pytest.fixture
def folder(tmp_path):
    return Folder(tmp_path / "photos")


@pytest.fixture
def abc(folder):
    return folder.images("a.jpg", "b.jpg", "c.jpg")


@pytest.fixture(scope="session")
def new_folder(tmp_path_factory):
    return lambda: Folder(tmp_path_factory.mktemp("case") / "photos")
