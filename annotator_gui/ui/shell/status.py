"""The status bar: what is open, what was just done, and what the workers are doing."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QProgressBar, QStatusBar

from annotator_gui.dataset.formats.choice import chosen_source
from annotator_gui.dataset.formats.reading import NO_LABELS, LabelSource
from annotator_gui.dataset.formats.wording import counted
from annotator_gui.jobs.lanes import Lane
from annotator_gui.jobs.messages import ProgressReport
from annotator_gui.ui.state.app_state import AppState
from annotator_gui.ui.widgets.basics import STRETCH, ElidedLabel, across, button, framed, label

QUIET_MS = 300  # a job that ends sooner than this is never announced
REMARK_MS = 6000


class StatusBar(QStatusBar):
    def __init__(self, state: AppState) -> None:
        super().__init__()
        self._state = state
        self._source = self._described = ""  # where the labels are from
        self.setSizeGripEnabled(False)
        self.summary = ElidedLabel(role="muted")
        self.problems = button("", state.actions["problems"].trigger, "quiet")
        self.tools = across(spacing=2)  # for plug-ins
        self.remark = ElidedLabel()
        self.activity = label(role="muted")
        self.bar = QProgressBar(textVisible=False)
        self.bar.setFixedWidth(110)
        self.bar.setAccessibleName("Progress")
        self.cancel = button("Cancel", state.jobs.cancel, "quiet")
        self.cancel.setFocusPolicy(
            Qt.FocusPolicy.TabFocus
        )  # a click leaves the keys where they were
        self._work = framed(across(self.activity, self.bar, self.cancel))
        line = across(
            self.summary,
            self.problems,
            self.tools,
            8,
            self.remark,
            STRETCH,
            self._work,
            margins=(10, 0, 4, 0),
        )
        line.addStrut(self.cancel.sizeHint().height())
        self.addPermanentWidget(framed(line), 1)
        self._work.hide()
        self.problems.hide()

        self._soon = QTimer(self, singleShot=True, interval=QUIET_MS)
        self._soon.timeout.connect(self._show_work)
        self._forget = QTimer(self, singleShot=True, interval=REMARK_MS)
        self._forget.timeout.connect(self.remark.clear)
        state.document.ready.connect(self._name_source)
        state.document.unsaved_changed.connect(self._follow_source)
        state.jobs.activity.connect(self._on_activity)
        state.document.opened.connect(self._clear_remark)
        state.notices.said.connect(self._remark)
        for signal in (state.view.selection_changed, state.document.problems_changed):
            signal.connect(self._summarise)

    def _summarise(self) -> None:
        document, view = self._state.document, self._state.view
        total, shown, selected = len(document.dataset), len(view.rows), int(view.selected.sum())
        parts = [
            counted(total, "image"),
            f"{shown:,} shown" * (shown != total),
            f"{selected:,} selected" * (selected > 1),
            self._source,
        ]
        self.summary.setText(" · ".join(filter(None, parts)))
        count = len(document.problems)
        self.problems.setText(f"⚠ {counted(count, 'problem')}")
        self.problems.setVisible(count > 0)

    def _follow_source(self) -> None:
        if self._state.document.dataset.imported.description != self._described:
            self._name_source()

    def _name_source(self) -> None:
        dataset = self._state.document.dataset
        asked = LabelSource.of(
            self._state.opener.options.get("labels") or chosen_source(dataset.root)
        )
        self._source = self._described = dataset.imported.description
        if asked.format == NO_LABELS:
            self._source = "no labels read, as you chose"
        elif dataset.synthetic:
            self._source = "synthetic demo data"
        self._summarise()

    def _remark(self, text: str) -> None:
        self.remark.setText(text)
        self._forget.start()

    def _clear_remark(self) -> None:
        if self._state.document.moved is None:  # it was about another folder
            self.remark.clear()

    def _on_activity(self) -> None:
        if self._work.isVisible() or self._state.jobs.idle:
            self._soon.stop()
            self._show_work()
        elif not self._soon.isActive():
            self._soon.start()

    def _show_work(self) -> None:
        workers = self._state.jobs.workers
        jobs = [job for lane in Lane if lane is not Lane.FIELDS for job in workers[lane].jobs]
        jobs = jobs or workers[Lane.FIELDS].jobs
        self._work.setVisible(bool(jobs))
        # Of several, the longest is the one worth watching.
        status = max(
            (job.status for job in jobs if job.status),
            key=lambda status: (status.seconds_left or 0, status.total - status.done),
            default=ProgressReport("Working"),
        )
        self.activity.setText(str(status))
        self.bar.setRange(0, status.total)
        self.bar.setValue(status.done)
