"""The field in which a filter is typed. It completes, and underlines a mistake."""

from dataclasses import replace

from PySide6.QtCore import QEvent, QRectF, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QFocusEvent, QFontMetricsF, QKeyEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QLineEdit

from annotator_gui.dataset.query import Completions, QueryError, complete
from annotator_gui.errors import UserError
from annotator_gui.ui.plugins.filtering.arranger import RowArranger
from annotator_gui.ui.plugins.filtering.dropdown import Dropdown
from annotator_gui.ui.state.app_state import AppState
from annotator_gui.ui.theme import colours, icon, tint

PAUSE_MS = 350
Key = Qt.Key


class FilterBar(QLineEdit):
    """A sound filter is applied as it is typed. An unsound one leaves the images as they were."""

    finished = Signal()  # the user is done here, so the focus can go back to the images

    def __init__(self, state: AppState, arranger: RowArranger) -> None:
        super().__init__(
            placeholderText="Filter: tag:water AND missed:sun", clearButtonEnabled=True
        )
        self._state, self._arranger = state, arranger
        self.trouble: UserError | None = None
        self._applied = ""
        self._in_history = False  # one spell of typing is one step for Back
        self.setAccessibleName("Filter")
        self.setMinimumWidth(160)
        self.addAction(icon("search"), QLineEdit.ActionPosition.LeadingPosition)
        self.dropdown = Dropdown(state.window, self)
        self.dropdown.taken.connect(self._take)
        self._pause = QTimer(self, singleShot=True, interval=PAUSE_MS)
        self._pause.timeout.connect(self._apply)
        self.textEdited.connect(self._typed)
        arranger.arranged.connect(self._follow_view)
        state.actions.bind("filter", self._begin)

    def event(self, event: QEvent) -> bool:
        """Tab completes, where it would otherwise move the focus."""
        is_tab = isinstance(event, QKeyEvent) and event.key() == Key.Key_Tab
        if is_tab and event.type() == QEvent.Type.KeyPress and self.dropdown.options:
            self._take(self.dropdown.chosen or self.dropdown.options[0])
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, dropdown = event.key(), self.dropdown
        if key in (Key.Key_Down, Key.Key_Up):
            if dropdown.options:
                dropdown.move_choice(1 if key == Key.Key_Down else -1)
            else:
                dropdown.offer(self._completions().options)
        elif key in (Key.Key_Return, Key.Key_Enter):
            self._enter()
        elif key == Key.Key_Escape and dropdown.options:
            dropdown.offer({})
        elif key == Key.Key_Escape:
            self.setText(self._applied)
            self._enter()
        else:
            dropdown.offer({})
            super().keyPressEvent(event)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        self._in_history = False
        self.dropdown.offer({})
        if self.text().strip() == self._applied:
            self._say(self.trouble)
        else:
            self._apply()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not isinstance(self.trouble, QueryError):
            return
        width_to, text = QFontMetricsF(self.font()).horizontalAdvance, self.text()
        caret = QRectF(self.cursorRect())
        origin = caret.center().x() - width_to(text[: self._cursor()])
        left, right = (
            origin + width_to(text[:at]) for at in (self.trouble.start, self.trouble.end)
        )
        mark = QRectF(left, caret.top(), right - left, caret.height())
        with QPainter(self) as painter:
            painter.setClipRect(self.rect().adjusted(24, 0, -24, 0))
            painter.fillRect(mark, tint(colours().wrong, 0.16))
            painter.fillRect(mark.adjusted(0, mark.height() - 2, 0, 0), QColor(colours().wrong))

    def _begin(self) -> None:
        self.setFocus()
        self.selectAll()
        if not self.text():
            self.dropdown.offer(self._completions().options)

    def _cursor(self) -> int:
        """Qt counts UTF-16 units, in which an emoji is two."""
        before = self.text().encode("utf-16-le", "replace")[: 2 * self.cursorPosition()]
        return len(before.decode("utf-16-le", "ignore"))

    def _completions(self) -> Completions:
        return complete(self.text(), self._cursor(), self._arranger.facts().fields)

    def _typed(self) -> None:
        self._say(None)
        found = self._completions()
        word = self.text()[found.start : found.end]
        self.dropdown.offer(found.options if word and list(found.options) != [word] else {})
        self._pause.start()

    def _take(self, option: str) -> None:
        found, text = self._completions(), self.text()
        finished = not option.endswith(":")
        self.setText(text[found.end :])
        self.home(False)
        spaced = finished and not option.startswith("score:") and found.end == len(text)
        self.insert(text[: found.start] + option + " " * spaced)
        self._typed()
        if finished:
            self.dropdown.offer({})

    def _enter(self) -> None:
        if chosen := self.dropdown.chosen:
            self._take(chosen)
            if chosen.endswith(":") or chosen.startswith("score:"):
                return
        self.dropdown.offer({})
        if self._apply():
            self._state.view.refresh()  # the same filter may match other images by now
            self.finished.emit()

    def _apply(self) -> bool:
        self._pause.stop()
        view, query = self._state.view, self.text().strip()
        try:
            self._arranger.facts().matching(self.text())
        except QueryError as error:
            if not self.dropdown.options:  # else the word is only unfinished
                self._say(error)
            return False
        except UserError:  # it is sound, and will be applied when what it needs is ready
            pass
        if query != view.place.query:
            self._applied = query
            view.go(replace(view.place, query=query), remember=not self._in_history)
            self._in_history = self.hasFocus()
        return True

    def _follow_view(self) -> None:
        query = self._state.view.place.query
        if query != self._applied or not self.hasFocus():
            self._pause.stop()
            self._applied = query
            self.setText(query)
        if query == self.text().strip():
            self._say(self._arranger.trouble)

    def _say(self, trouble: UserError | None) -> None:
        self.trouble = trouble
        self.setAccessibleDescription(str(trouble or ""))
        if not self.dropdown.options:
            self.dropdown.offer({}, str(trouble or ""))
        self.update()
