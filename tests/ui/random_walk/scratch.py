"""The folder that a walk is kept inside: its datasets, and the answers to every file dialog."""

import contextlib
import csv
import os
import shutil
from unittest import mock

import numpy as np
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QFileDialog

from annotator_gui.dataset.formats.tables.table import CHANGES_HEADINGS
from annotator_gui.demo import draw_demo
from annotator_gui.ui.state.opener import Opener

# The sizes differ, so that a result of one dataset never fits another.
DEMOS = {"first": (60, 1), "second": (44, 2)}
UNLABELLED = 17


class Scratch:
    def __init__(self, home, random):
        self.home, self._random = home, random
        self._pristine, self.output = home / "pristine", home / "output"
        for name, (images, seed) in DEMOS.items():
            draw_demo(self._pristine / name, images, seed)
        (self._pristine / "unlabelled").mkdir()
        for image in sorted((self._pristine / "second").glob("*.jpg"))[:UNLABELLED]:
            shutil.copy(image, self._pristine / "unlabelled")
        self.datasets = [home / name for name in (*DEMOS, "unlabelled")]
        self.restore()
        self._write_inputs()

    def restore(self):
        """Bring back every file that has been removed."""
        for original in self._pristine.glob("*/*"):
            if not (copy := self.home / original.relative_to(self._pristine)).exists():
                copy.parent.mkdir(exist_ok=True)
                shutil.copy2(original, copy)

    def _to_open(self, _parent, title, *_):
        """Mostly the file that a dialog wants, and sometimes any other."""
        wanted = [path for path in sorted(self.output.iterdir()) if path.stem in title]
        if wanted and self._random.random() < 0.6:
            return str(wanted[0]), ""
        folder = self.output if self._random.random() < 0.7 else self._random.choice(self.datasets)
        files = sorted(path for path in folder.iterdir() if path.is_file())
        return str(self._random.choice(files)), ""

    @contextlib.contextmanager
    def confining(self):
        """Nothing is written outside `home`, no other program starts, and the hub is offline."""
        choice = self._random.choice

        def folder(*_, **__):
            return str(choice([*self.datasets, self.output, ""]))

        def to_save(_parent, _title, _name, kinds="", **_):
            name = choice(["saved", "saved.csv", "saved.svg", "missing/saved"])
            return str(self.output / name), choice(kinds.split(";;"))

        folders = ("ANNOTATOR_CACHE", "ANNOTATOR_DATA", "HF_HOME", "HF_HUB_CACHE")
        variables = {name: str(self.home / name.lower()) for name in folders}
        variables["PYTHONWARNINGS"] = "error::RuntimeWarning"  # so that a worker's is heard of
        with (
            contextlib.chdir(self.output),
            mock.patch.dict(os.environ, variables, HF_HUB_OFFLINE="1"),
            mock.patch.multiple(
                QFileDialog,
                getExistingDirectory=folder,
                getOpenFileName=self._to_open,
                getSaveFileName=to_save,
            ),
            mock.patch.object(QDesktopServices, "openUrl"),
            # The real demo is large enough to take up the whole walk.
            mock.patch.object(Opener, "open_demo", lambda opener: opener.open(self.datasets[0])),
        ):
            yield

    def _write_inputs(self):
        self.output.mkdir()
        names = sorted(image.name for image in self.datasets[0].glob("*.jpg"))
        numbers = np.random.default_rng(0)
        np.savez(self.output / "vectors.npz", images=names, vectors=numbers.random((len(names), 8)))
        with (self.output / "predictions.csv").open("w", newline="") as file:
            table = csv.writer(file)
            table.writerow(["image", "sky", "sea", "tree", "sun", "unheard of"])
            table.writerows([name, *numbers.random(5).round(3)] for name in names[3:])
        changes = [f"{name},tag,sun,no,yes,typed" for name in names[:9]]
        (self.output / "changes.csv").write_text("\n".join([",".join(CHANGES_HEADINGS), *changes]))
        shutil.copy(self.datasets[0] / names[0], self.output / "photo.jpg")
