"""A view that does no work while it is out of sight."""

from PySide6.QtCore import QTimer, SignalInstance
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QFrame

from annotator_gui.ui.state.app_state import AppState


class Page(QFrame):
    """Calls `refresh` once after any number of followed signals, and only while it is shown."""

    def __init__(self, state: AppState, delay_ms: int = 0) -> None:
        super().__init__()
        self.state = state
        self._stale = True
        self._timer = QTimer(self, singleShot=True, interval=delay_ms)
        self._timer.timeout.connect(self._catch_up)
        self.follow(state.document.opened)

    def follow(self, *signals: SignalInstance) -> None:
        for signal in signals:
            signal.connect(self.invalidate)

    def invalidate(self) -> None:
        self._stale = True
        if self.isVisible() and not self._timer.isActive():
            self._timer.start()

    def refresh(self) -> None:
        """Bring the view up to date. A dataset is open."""

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        if self._stale:
            self._timer.start()

    def _catch_up(self) -> None:
        if self._stale and self.isVisible() and self.state.document.is_open:
            self._stale = False
            self.refresh()
