"""A canvas in plain pixels."""

from PySide6.QtGui import QTransform

from annotator_gui.ui.widgets.canvas import Canvas

SMALL, USUAL = 11, 13  # heights of type


class Chart(Canvas):
    """A larger one shows more, rather than the same things larger."""

    def transform(self) -> QTransform:
        return QTransform()

    def release(self) -> None:
        """Let go of whatever large thing was drawn."""
        self.spots = []
