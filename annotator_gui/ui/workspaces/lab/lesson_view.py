"""The view of one lesson: a step's figure, its caption, and the way to the next step."""

from PySide6.QtCore import QSignalBlocker, Qt, QTimer, QVariantAnimation
from PySide6.QtGui import QFont, QHideEvent
from PySide6.QtWidgets import QSizePolicy, QSlider, QStackedWidget, QWidget

from annotator_gui.ui.theme import font
from annotator_gui.ui.widgets.basics import STRETCH, Switch, across, button, down, framed, label
from annotator_gui.ui.widgets.canvas import Canvas
from annotator_gui.ui.workspaces.lab.lesson import Lesson, LessonStep

READING_MS = 7000  # that Play stays on a step, after any animation
TICKS = 100


class LessonView(QWidget):
    def __init__(self, lesson: Lesson) -> None:
        super().__init__()
        self.lesson = lesson
        self._figures = QStackedWidget()
        for step in lesson.steps:
            self._figures.addWidget(step.figure)
        self._controls = list(dict.fromkeys(s.controls for s in lesson.steps if s.controls))
        self.title, self.text = label(), label(wrap=True)
        self.formula, self.worked = label(role="muted", wrap=True), label(wrap=True)
        self._card = framed(
            down(self.formula, self.worked, spacing=2, margins=(14, 6, 14, 6)), "card"
        )
        self.steps = Switch("Steps", [f"{n}  {s.name}" for n, s in enumerate(lesson.steps, 1)])
        self.steps.chosen.connect(self.go)
        self.back = button("Back", lambda: self.advance(-1))
        self.next = button("Next", lambda: self.advance(1), "primary")
        self.play = button("Play", self.toggle_play)
        self.scrubber = QSlider(Qt.Orientation.Horizontal)
        self.scrubber.setMaximum(TICKS)
        self.scrubber.setAccessibleName("Position in the animation")
        self.scrubber.valueChanged.connect(self._scrub)
        self._animation = QVariantAnimation(self)
        self._animation.setStartValue(0.0)
        self._animation.setEndValue(1.0)
        self._animation.valueChanged.connect(self._set_phase)
        self._player = QTimer(self, singleShot=True)
        self._player.timeout.connect(self._play_on)
        self._has_result = False
        self._arrange()
        self.set_type_scale(1.0)
        lesson.changed.connect(self.caption)
        self.go(0)

    @property
    def step(self) -> LessonStep:
        return self.lesson.steps[self.steps.index()]

    def show_result(self, result: object) -> None:
        self._has_result = True
        self.lesson.show(result)
        self.caption()

    def go(self, index: int) -> None:
        self.steps.set_index(index)
        if any(step.figure.hasFocus() for step in self.lesson.steps):
            self.step.figure.setFocus()
        self._figures.setCurrentWidget(self.step.figure)
        self.setFocusProxy(self.step.figure)
        for controls in self._controls:
            controls.setVisible(controls is self.step.controls)
        self.scrubber.setVisible(self.step.seconds > 0)
        self._animation.stop()
        if self.step.seconds and self.isVisible():
            self._animation.setDuration(round(1000 * self.step.seconds))
            self._set_phase(0.0)
            self._animation.start()
        if self._player.isActive():
            self._wait()
        self.caption()

    def advance(self, by: int) -> None:
        if 0 <= self.steps.index() + by < len(self.lesson.steps):
            self.go(self.steps.index() + by)

    def toggle_play(self) -> None:
        if self._player.isActive():
            self._pause()
            return
        self.play.setText("Pause")
        self._wait()
        self.go(self.steps.index() if self.steps.index() < len(self.lesson.steps) - 1 else 0)

    def caption(self) -> None:
        if self._has_result:
            caption = self.lesson.caption(self.steps.index())
            self.title.setText(caption.title)
            self.text.setText(caption.text)
            self.formula.setText(caption.formula)
            self.worked.setText(caption.worked)
            self._card.setVisible(bool(caption.formula))

    def set_type_scale(self, scale: float) -> None:
        self.title.setFont(font(1.45 * scale, bold=True))
        self.text.setFont(font(1.1 * scale))
        serif = font(1.15 * scale)
        serif.setFamilies(["Cambria Math", "STIX Two Text", "DejaVu Serif", "serif"])
        serif.setStyleHint(QFont.StyleHint.Serif)
        for each in (self.formula, self.worked):
            each.setFont(serif)
        # Room for the longest caption, so that the figure does not jump from step to step.
        self.text.setMinimumHeight(2 * self.text.fontMetrics().lineSpacing())
        self.lesson.set_type_scale(scale)

    def hideEvent(self, event: QHideEvent) -> None:
        if self._player.isActive():
            self._pause()

    def _arrange(self) -> None:
        self.text.setAlignment(Qt.AlignmentFlag.AlignTop)
        for each in (self.title, self.text, self.formula, self.worked):
            each.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        for each in (self.formula, self.worked):
            each.setAlignment(Qt.AlignmentFlag.AlignCenter)
        several = len(self.lesson.steps) > 1
        for widget in (self.steps, self.back, self.next, self.play):
            if not several:
                widget.hide()
        navigation = across(self.steps, STRETCH, self.play, self.back, self.next, spacing=6)
        heading = down(self.title, self.text, spacing=2)
        layout = down(
            heading, self._figures, *self._controls, self.scrubber, self._card, navigation
        )
        layout.setStretchFactor(self._figures, 1)
        self.setLayout(layout)

    def _wait(self) -> None:
        self._player.start(READING_MS + round(1000 * self.step.seconds))

    def _play_on(self) -> None:
        if self.steps.index() < len(self.lesson.steps) - 1:
            self._wait()
            self.advance(1)
        else:
            self._pause()

    def _pause(self) -> None:
        self._player.stop()
        self._animation.stop()
        self.play.setText("Play")

    def _scrub(self, tick: int) -> None:
        self._pause()
        self._set_phase(tick / TICKS)

    def _set_phase(self, phase: float) -> None:
        if isinstance(figure := self.step.figure, Canvas) and self.step.seconds:
            figure.phase = phase
            figure.update()
            with QSignalBlocker(self.scrubber):
                self.scrubber.setValue(round(phase * TICKS))
            self.caption()
