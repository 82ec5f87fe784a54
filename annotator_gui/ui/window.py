"""The main window. It puts the parts together; each of them looks after itself."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QMimeData
from PySide6.QtGui import (
    QActionGroup,
    QCloseEvent,
    QDragEnterEvent,
    QDragLeaveEvent,
    QDropEvent,
)
from PySide6.QtWidgets import QFileDialog, QMainWindow, QMenu, QStackedWidget

from annotator_gui.dataset.listing import FirstImages
from annotator_gui.ui.crashes import show_log
from annotator_gui.ui.extensions import EXPLANATIONS, PLUGINS, WORKSPACES
from annotator_gui.ui.places import PluginPlaces
from annotator_gui.ui.shell.banner import Banner
from annotator_gui.ui.shell.loading_page import LoadingPage
from annotator_gui.ui.shell.status import StatusBar
from annotator_gui.ui.shell.top_bar import TopBar
from annotator_gui.ui.shell.welcome import Welcome
from annotator_gui.ui.shell.work_area import WorkArea
from annotator_gui.ui.state.app_state import AppState
from annotator_gui.ui.theme import APPEARANCES, icon, theme
from annotator_gui.ui.widgets import info_dialogs
from annotator_gui.ui.widgets.basics import down, framed, literal
from annotator_gui.ui.widgets.dialog import close_dialogs


class Window(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.state = state = AppState(self)
        self._offer_appearances()
        state.actions.fill(self.menuBar())
        self.welcome = Welcome(state)
        self.work_area = WorkArea(state, WORKSPACES, EXPLANATIONS)
        self.top_bar = TopBar(state, self.work_area.workspaces.bar)
        self.banner = Banner(state.notices)
        self.status = StatusBar(state)
        self._pages = QStackedWidget()
        self.loading_page = LoadingPage(state.thumbnails)
        for page in (self.welcome, self.loading_page, self.work_area):
            self._pages.addWidget(page)
        self.setCentralWidget(framed(down(self.top_bar, self.banner, self._pages, spacing=0)))
        self.setStatusBar(self.status)
        self.top_bar.hide()
        self.setWindowTitle("Annotator")
        self.setWindowIcon(icon("annotator"))
        self.setAcceptDrops(True)
        self.resize(1280, 720)
        if geometry := state.preferences.value("geometry"):
            self.restoreGeometry(geometry)
        self._bind_actions()
        self._offer_recent()
        # One that was opened while the dataset loaded would edit its rows in place of the old.
        state.document.opened.connect(close_dialogs)
        state.document.opened.connect(self._show_dataset)
        state.opener.first_images_found.connect(self._show_first_images)
        places = PluginPlaces(
            top_bar=self.top_bar.tools,
            above_grid=self.work_area.browse.tools,
            above_tag_list=self.work_area.tag_list.tools,
            sidebar=self.work_area.sidebar,
            status_bar=self.status.tools,
            features_menu=self.top_bar.model.features_menu,
            inspector=self.work_area.inspector,
            workspace_titles=tuple(self.work_area.workspaces.tabs),
            focus_workspace=self.work_area.focus_workspace,
        )
        self.plugins = [install(state, places) for install in PLUGINS]
        self.top_bar.order_tab_stops()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if _dropped_path(event.mimeData()):
            self.welcome.highlight(True)
            event.acceptProposedAction()

    def dragLeaveEvent(self, event: QDragLeaveEvent) -> None:
        self.welcome.highlight(False)

    def dropEvent(self, event: QDropEvent) -> None:
        self.welcome.highlight(False)
        if path := _dropped_path(event.mimeData()):
            self.state.opener.open(path)

    def closeEvent(self, event: QCloseEvent) -> None:
        self.state.preferences.setValue("geometry", self.saveGeometry())
        if self.state.document.is_open:
            self.work_area.save_layout()
        self.state.close()

    def _bind_actions(self) -> None:
        state, view = self.state, self.state.view
        for name, handler in {
            "open": self._ask_for_folder,
            "demo": state.opener.open_demo,
            "reopen": state.opener.reopen,
            "problems": lambda: info_dialogs.show_problems(self, state.document.problems),
            "quit": self.close,
            "select-all": lambda: view.select(view.current, view.rows),
            "back": view.back,
            "refresh": view.refresh,
            "cancel": state.jobs.cancel,
            "shortcuts": lambda: info_dialogs.show_shortcuts(self),
            "log": show_log,
            "about": lambda: info_dialogs.show_about(self),
        }.items():
            state.actions.bind(name, handler)

    def _offer_appearances(self) -> None:
        def use(appearance: str) -> None:
            self.state.preferences.setValue("appearance", appearance)
            self.state.actions[f"appearance-{appearance}"].setChecked(True)
            theme().use(appearance)

        group = QActionGroup(self)
        for appearance in APPEARANCES:
            group.addAction(self.state.actions[f"appearance-{appearance}"])
            self.state.actions.bind(f"appearance-{appearance}", partial(use, appearance))
        saved = self.state.preferences.value("appearance")
        use(saved if saved in APPEARANCES else "system")

    def _offer_recent(self) -> None:
        def fill() -> None:
            menu.clear()
            for path in self.state.opener.recent():
                menu.addAction(literal(str(path)), partial(self.state.opener.open, path))
            if menu.isEmpty():
                menu.addAction("None yet").setEnabled(False)

        menu = QMenu("Open recent", self)
        menu.aboutToShow.connect(fill)
        self.state.actions.menus["File"].insertMenu(self.state.actions["demo"], menu)

    def _ask_for_folder(self) -> None:
        recent = self.state.opener.recent()
        start = str(recent[0].parent if recent else Path.home())
        if folder := QFileDialog.getExistingDirectory(self, "Open a folder of images", start):
            self.state.opener.open(Path(folder))

    def _show_first_images(self, images: FirstImages | None) -> None:
        if images:
            self.loading_page.images = images
        usual = self.work_area if self.state.document.is_open else self.welcome
        self._pages.setCurrentWidget(self.loading_page if images else usual)

    def _show_dataset(self) -> None:
        dataset, view = self.state.document.dataset, self.state.view
        self.setWindowTitle(f"{dataset.root.name}{' (synthetic)' * dataset.synthetic} — Annotator")
        self._pages.setCurrentWidget(self.work_area)
        self.top_bar.show()
        if self.state.document.moved is None:  # or the same folder has been read again
            self.work_area.browse.setFocus()
        view.step(0)


def _dropped_path(data: QMimeData) -> Path | None:
    return next((Path(url.toLocalFile()) for url in data.urls() if url.isLocalFile()), None)
