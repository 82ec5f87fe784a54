"""Thumbnails of large photos, against Qt's own way of making them."""

import os
import tempfile
import time

from PySide6.QtCore import Qt
from PySide6.QtGui import QImage

from annotator_gui.dataset.thumbnails import load_thumbnail
from annotator_gui.ui.state.thumbnails import to_qimage
from tests.benchmarks.scale.report import report

SIDE = 256


def run(folder):
    files = sorted(folder.glob("*.jpg"))

    def each(make):
        started = time.perf_counter()
        for file in files:
            assert make(file).width() == SIDE
        return (time.perf_counter() - started) / len(files)

    def ours(file):
        return to_qimage(load_thumbnail(file, SIDE))

    smooth = Qt.TransformationMode.SmoothTransformation
    by_qt = each(lambda file: QImage(str(file)).scaledToWidth(SIDE, smooth))
    report("Qt: decode and scale", by_qt)
    with tempfile.TemporaryDirectory() as os.environ["ANNOTATOR_CACHE"]:
        for name, target in (("Ours, the first time", "4x"), ("Ours, from the cache", "")):
            seconds = each(ours)
            report(name, seconds, "s", target, f"{by_qt / seconds:.1f}x")
