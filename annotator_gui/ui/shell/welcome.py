"""The first page: open a folder, drop one, go back to a recent one, or try the demo."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QLabel, QWidget

from annotator_gui.ui.state.app_state import AppState
from annotator_gui.ui.state.opener import OPENING
from annotator_gui.ui.theme import font, icon
from annotator_gui.ui.widgets.basics import (
    STRETCH,
    ElidedLabel,
    across,
    button,
    down,
    framed,
    label,
)

WIDTH = 520
RECENT_SHOWN = 5


class Welcome(QWidget):
    def __init__(self, state: AppState) -> None:
        super().__init__()
        self._state = state
        logo = QLabel()
        logo.setPixmap(icon("annotator").pixmap(64, 64))
        name = label("Annotator")
        name.setFont(font(2.1, bold=True))
        purpose = label(
            "See where a tagger goes wrong, and why. Then put the labels right.", "muted"
        )
        self.prompt = label("", "title")
        hint = label("Labels are found inside it. A folder with none works too.", "muted")
        for each in (logo, name, purpose, self.prompt, hint):
            each.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.open_button = button("Open folder…", state.actions["open"].trigger, "primary")
        self.demo_button = button("Try the demo", state.actions["demo"].trigger)
        self.demo_button.setToolTip("800 synthetic scenes, drawn on this computer")
        buttons = across(STRETCH, self.open_button, self.demo_button, STRETCH)
        self._target = framed(down(self.prompt, hint, 10, buttons, margins=32), "drop")
        self._recent = down(spacing=0)
        column = framed(down(logo, name, purpose, 18, self._target, 10, self._recent, spacing=6))
        column.setFixedWidth(WIDTH)
        self.setLayout(down(STRETCH, across(STRETCH, column, STRETCH), STRETCH, 30))
        state.jobs.activity.connect(self._show_prompt)
        self._show_prompt()

    def highlight(self, hovered: bool) -> None:
        self._target.setProperty("hovered", hovered)
        self._target.style().polish(self._target)

    def showEvent(self, event: QShowEvent) -> None:
        if self._recent.count() or not (recent := self._state.opener.recent()):
            return
        self._recent.addLayout(across(label("Recent", "caption"), margins=(9, 0, 0, 4)))
        for path in recent[:RECENT_SHOWN]:
            name = self.fontMetrics().elidedText(path.name, Qt.TextElideMode.ElideRight, WIDTH // 2)
            link = button(name, partial(self._state.opener.open, path), "quiet")
            where = ElidedLabel(str(path.parent), "muted", Qt.TextElideMode.ElideMiddle)
            self._recent.addLayout(across(link, STRETCH, where, margins=(0, 0, 9, 0)))

    def _show_prompt(self) -> None:
        opening = self._state.jobs.pending(OPENING)
        self.prompt.setText("Opening…" if opening else "Drop a folder of images here")
