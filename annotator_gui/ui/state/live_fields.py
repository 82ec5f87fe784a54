"""The open dataset's fields. Those that need the pictures arrive once a model has, or if asked."""

from functools import partial

from PySide6.QtCore import QObject, Signal

from annotator_gui.dataset.field_catalog import FieldCatalog, FieldSource
from annotator_gui.dataset.fields import Field
from annotator_gui.dataset.picture_fields import Survey
from annotator_gui.dataset.project import Change
from annotator_gui.errors import UserError
from annotator_gui.jobs.lanes import Lane
from annotator_gui.jobs.tasks.fields import survey_pictures
from annotator_gui.ui.state.document import Document
from annotator_gui.ui.state.jobs import Jobs
from annotator_gui.ui.state.remote import RemoteStatus, RemoteValue

FEW_IMAGES = 200  # so many are not worth a process of their own


class LiveFields(QObject):
    changed = Signal()  # more fields are at hand, or tags' sizes have other names

    catalog: FieldCatalog

    def __init__(self, parent: QObject, document: Document, jobs: Jobs) -> None:
        super().__init__(parent)
        self._document, self._jobs = document, jobs
        self._to_do: list[Survey] = []
        self._survey = RemoteValue[dict[str, Field]](self, jobs, Lane.FIELDS, interrupt=True)
        document.opened.connect(self._opened)
        document.labels_changed.connect(self._follow_tags)

    def listed(self) -> list[FieldSource]:
        """Those worth offering: no tag's size, none that is hidden, and none that is empty."""
        sources = (s for s in self.catalog if not s.tag and (s.is_folder or not s.is_hidden))
        return [s for s in sources if (f := self.catalog.at_hand(s)) is None or len(f.values)]

    def required(self, source: FieldSource) -> Field:
        """Raises `UserError` while the pictures are being read for it. `changed` follows."""
        if (field := self.catalog.at_hand(source)) is None:
            self.start()
            raise UserError(f"Reading the pictures for their {source.name}…")
        return field

    def start(self) -> None:
        """Go on with whatever has yet to be read, also after it was cancelled."""
        if self._to_do and not self._survey.pending:
            survey = self._to_do[0]
            self._survey.request(survey_pictures, survey, then=partial(self._arrived, survey))

    def start_unasked(self) -> None:
        if self._survey.status is RemoteStatus.IDLE:
            self.start()

    def _opened(self) -> None:
        dataset = self._document.dataset
        self.catalog, self._to_do = FieldCatalog(dataset), list(Survey)
        self._survey.lane = Lane.ANALYSIS if len(dataset) <= FEW_IMAGES else Lane.FIELDS

    def _follow_tags(self, change: Change) -> None:
        if change.vocabulary:
            self.catalog = FieldCatalog(self._document.dataset)
            self.changed.emit()

    def _arrived(self, survey: Survey, fields: dict[str, Field]) -> None:
        self.catalog.keep(fields)
        self._to_do.remove(survey)
        self.start()
        if not self._to_do:
            self._jobs.workers[Lane.FIELDS].close()  # it holds a copy of the dataset
        self.changed.emit()
