"""The cache's size, its limit, and a way to clear it."""

from collections.abc import Callable

from PySide6.QtCore import QLocale, QObject, QTimer
from PySide6.QtWidgets import QSpinBox

from annotator_gui.cache import cache_limit, set_cache_limit
from annotator_gui.jobs.lanes import Lane
from annotator_gui.jobs.tasks import cache
from annotator_gui.locations import cache_folder
from annotator_gui.ui.places import PluginPlaces
from annotator_gui.ui.state.app_state import AppState
from annotator_gui.ui.state.remote import RemoteValue
from annotator_gui.ui.widgets.basics import STRETCH, ElidedLabel, across, button, down, label
from annotator_gui.ui.widgets.dialog import Dialog

TRIM_EVERY_MS = 5 * 60_000


class CacheControls(QObject):
    def __init__(self, state: AppState, places: PluginPlaces) -> None:
        super().__init__(state)
        state.actions.bind("cache", lambda: CacheDialog(state).open())
        timer = QTimer(self, interval=TRIM_EVERY_MS)
        timer.timeout.connect(lambda: state.jobs.submit(Lane.LONG, cache.trim, slot="trim"))
        timer.start()


class CacheDialog(Dialog):
    def __init__(self, state: AppState) -> None:
        super().__init__(state.window, "Cache")
        self._size = RemoteValue[int](self, state.jobs, Lane.ANALYSIS, announce_failure=True)
        self.used = label("Measuring…", "title")
        self.limit = QSpinBox(minimum=1, maximum=100_000, suffix=" GB")
        self.limit.setKeyboardTracking(False)
        self.limit.setAccessibleName("Size limit")
        self.limit.setValue(cache_limit())
        self.limit.valueChanged.connect(set_cache_limit)
        self.clear = button("Clear the cache", lambda: self._run(cache.clear))
        about = (
            "Features and thumbnails are kept so that no image is processed twice. Past the limit, "
            "those unused the longest are deleted. Your edits are not kept here."
        )
        self.setLayout(
            down(
                down(self.used, ElidedLabel(str(cache_folder()), "caption"), spacing=2),
                label(about, "muted", wrap=True),
                across(label("Keep at most"), self.limit, STRETCH),
                across(self.clear, STRETCH, button("Close", self.accept)),
                spacing=14,
                margins=18,
            )
        )
        self.setFixedWidth(440)
        self._run(cache.trim)

    def _run(self, task: Callable[..., int]) -> None:
        self._size.request(task, then=self._show_size)

    def _show_size(self, size: int) -> None:
        amount = self.locale().formattedDataSize(size, 1, QLocale.DataSizeFormat.DataSizeSIFormat)
        self.used.setText(f"{amount} in use" if size else "The cache is empty")
