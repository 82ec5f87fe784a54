"""Build the standalone app into dist/Annotator, and check that it runs.

python packaging/start.py build
"""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import PyInstaller.__main__
from PySide6.QtGui import QGuiApplication

from annotator_gui.locations import resource
from annotator_gui.ui.theme import icon

CHECKOUT = Path(__file__).resolve().parents[1]
BUILD, APP = CHECKOUT / "build", CHECKOUT / "dist" / "Annotator"


def freeze() -> None:
    BUILD.mkdir(exist_ok=True)
    application = QGuiApplication(["", "-platform", "offscreen"])
    icon("annotator").pixmap(256).save(str(BUILD / "annotator.png"))
    application.shutdown()
    places = ["--workpath", str(BUILD), "--distpath", str(APP.parent)]
    spec = str(CHECKOUT / "packaging" / "annotator.spec")
    PyInstaller.__main__.run([spec, *places, "--noconfirm", "--log-level", "WARN"])
    shutil.copy(resource("annotator.desktop"), APP)
    shutil.copy(resource("icons", "annotator.svg"), APP)


def launch() -> None:
    """Draw a dataset with the one program, and have the other's worker predict its tags."""
    with tempfile.TemporaryDirectory() as scratch:
        private = dict.fromkeys(("ANNOTATOR_CACHE", "ANNOTATOR_DATA"), scratch)
        headless = sys.platform == "linux" and not {"DISPLAY", "WAYLAND_DISPLAY"} & set(os.environ)
        for command in (
            [APP / "annotator", "demo", "demo", "--images", "60"],
            [*["xvfb-run", "-a"] * headless, APP / "annotator-gui", "demo", "--self-test"],
        ):
            subprocess.run(command, cwd=scratch, env=os.environ | private, check=True, timeout=300)


if __name__ == "__main__":
    freeze()
    launch()
    print(f"Built and launched {APP}")
