"""The Errors workspace: its pages, under the bar that says what is being scored."""

from importlib import import_module

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QFrame, QMenu

from annotator_gui.ui.state.app_state import AppState
from annotator_gui.ui.widgets.basics import STRETCH, across, button, down, framed
from annotator_gui.ui.widgets.figures import ask_to_save_figure
from annotator_gui.ui.widgets.tabs import Tab, Tabs
from annotator_gui.ui.workspaces.errors.analysis import ErrorAnalysis
from annotator_gui.ui.workspaces.errors.causes import CausesPage
from annotator_gui.ui.workspaces.errors.compare import ComparePage
from annotator_gui.ui.workspaces.errors.confusions import ConfusionsPage
from annotator_gui.ui.workspaces.errors.files import ask_to_save_table
from annotator_gui.ui.workspaces.errors.map import MapPage
from annotator_gui.ui.workspaces.errors.overview import OverviewPage
from annotator_gui.ui.workspaces.errors.page import AnalysisPage
from annotator_gui.ui.workspaces.errors.scope_bar import ScopeBar
from annotator_gui.ui.workspaces.errors.weak_spots import WeakSpotsPage

PRELOAD_AFTER_MS = 150


def _tags_page(analysis: ErrorAnalysis) -> AnalysisPage:
    """Imported late, as it brings in pyqtgraph."""
    from annotator_gui.ui.workspaces.errors.tags import TagsPage

    return TagsPage(analysis)


class ErrorsWorkspace(QFrame):
    def __init__(self, state: AppState) -> None:
        super().__init__()
        self._state = state
        analysis = state.findChild(ErrorAnalysis)
        assert analysis, "made with the window, by files.install"
        self.analysis = analysis
        tabs = [
            Tab("Overview", lambda _: OverviewPage(analysis, self._open_cause), "How good is it?"),
            Tab("Tags", lambda _: _tags_page(analysis), "Which tags does it fail on?"),
            Tab("Confusions", lambda _: ConfusionsPage(analysis), "Which tags does it mix up?"),
            Tab("Causes", lambda _: CausesPage(analysis), "Is the model or the label at fault?"),
            Tab("Weak spots", lambda _: WeakSpotsPage(analysis), "Which kinds of image defeat it?"),
            Tab("Map", lambda _: MapPage(analysis), "All images, with similar ones together"),
            Tab("Compare", lambda _: ComparePage(analysis), "Is it better than another model?"),
        ]
        self.pages = Tabs(state, "Error analysis", tabs)
        self.scope_bar = ScopeBar(analysis)
        self.export = QMenu(self)
        self.save_table = self.export.addAction("Table as CSV…", self._save_table)
        self.save_figure = self.export.addAction("Figure as PNG or SVG…", self._save_figure)
        self.export.addAction(state.actions["report"])
        self.export.aboutToShow.connect(self._offer_exports)
        state.document.opened.connect(self.export.close)  # its entries were for the last dataset
        export = button("Export", role="menu")
        export.setMenu(self.export)
        bar = framed(across(self.pages.bar, STRETCH, export, margins=(4, 2, 12, 0)), "bar")
        scope = down(self.scope_bar, margins=(15, 8, 12, 0))
        self.setProperty("role", "panel")
        self.setLayout(down(bar, scope, self.pages, spacing=0))
        self.setFocusProxy(self.pages.bar)
        self.pages.bar.currentChanged.connect(self._turn_to)
        self.pages.show_page("Overview")
        # On another thread, once the first page is up, so that the click on Tags need not wait.
        QTimer.singleShot(
            PRELOAD_AFTER_MS, self, lambda: analysis.side_thread.submit(import_module, "pyqtgraph")
        )

    @property
    def page(self) -> AnalysisPage:
        page = self.pages.currentWidget()
        assert isinstance(page, AnalysisPage)
        return page

    def _turn_to(self, index: int) -> None:
        self.pages.show_page(self.pages.bar.tabText(index))
        for page in self.findChildren(AnalysisPage):
            if self.analysis.large and page is not self.page:
                page.release()
        self.page.invalidate()  # so that the scope bar describes this page

    def _open_cause(self, title: str) -> None:
        self.pages.show_page("Causes")
        assert isinstance(self.page, CausesPage)
        self.page.open_cause(title)

    def _offer_exports(self) -> None:
        self.save_table.setEnabled(self.page.showing)
        self.save_figure.setEnabled(self.page.showing)

    def _file_name(self) -> str:
        title = self.pages.bar.tabText(self.pages.bar.currentIndex())
        return title.lower().replace(" ", "-") + "-provisional" * bool(self.page.provisional)

    def _save_table(self) -> None:
        ask_to_save_table(self.analysis, self._file_name(), self.page.table())

    def _save_figure(self) -> None:
        ask_to_save_figure(self.page.figure(), self._file_name(), self._state)
