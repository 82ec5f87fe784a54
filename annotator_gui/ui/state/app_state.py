"""Everything that views share, in one object that each is handed."""

from PySide6.QtCore import QObject, QSettings, Signal
from PySide6.QtWidgets import QWidget

from annotator_gui.locations import data_folder
from annotator_gui.ui.actions import Actions
from annotator_gui.ui.state.clustering import Clustering
from annotator_gui.ui.state.document import Document
from annotator_gui.ui.state.heatmaps import Heatmaps
from annotator_gui.ui.state.jobs import Jobs
from annotator_gui.ui.state.live_fields import LiveFields
from annotator_gui.ui.state.notices import Notices
from annotator_gui.ui.state.opener import Opener
from annotator_gui.ui.state.own_predictions import OwnPredictions
from annotator_gui.ui.state.qt_modelling import QtModelling
from annotator_gui.ui.state.suspect_search import SuspectSearch
from annotator_gui.ui.state.thumbnails import Thumbnails
from annotator_gui.ui.state.view import View


class AppState(QObject):
    closing = Signal()
    crop_sought = Signal(object)  # emit a `Crop` to search for
    tagging_keys_wanted = Signal(QWidget)  # emit a widget in which the inspector's keys should work

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self.window = window  # the parent for dialogs
        file = str(data_folder() / "preferences.ini")
        self.preferences = QSettings(file, QSettings.Format.IniFormat, self)
        self.notices = Notices(self)
        self.jobs = Jobs(self, self.notices)
        self.document = Document(self, self.jobs, self.notices)
        self.thumbnails = Thumbnails(self, self.document)
        self.fields = LiveFields(self, self.document, self.jobs)
        self.view = View(self, self.document)
        self.document.opened.connect(self.notices.clear)
        self.modelling = QtModelling(self, self.document, self.view, self.jobs, self.notices)
        self.modelling.replaced.connect(self.fields.start_unasked)
        self.own_predictions = OwnPredictions(
            self, self.document, self.modelling, self.jobs, self.notices
        )
        self.heatmaps = Heatmaps(self, self.document, self.view, self.modelling, self.jobs)
        self.clustering = Clustering(self, self.document, self.view, self.modelling, self.jobs)
        self.suspects = SuspectSearch(self, self.document, self.modelling, self.jobs)
        self.opener = Opener(self, self.document, self.jobs, self.preferences)
        self.actions = Actions(window)
        self.document.opened.connect(self.actions.enable_for_dataset)

    def close(self) -> None:
        self.document.leaving.emit()
        self.closing.emit()
        self.jobs.close()
        self.thumbnails.close()
        self.preferences.sync()
