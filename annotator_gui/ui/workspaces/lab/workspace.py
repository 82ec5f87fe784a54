"""The Lab's frame: it chooses the lesson, its image and its settings, and asks the worker."""

from dataclasses import replace
from functools import partial
from itertools import count
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from PySide6.QtCore import QMimeData, Qt
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QHideEvent
from PySide6.QtWidgets import (
    QAbstractButton,
    QComboBox,
    QMenu,
    QPushButton,
    QSlider,
    QStackedWidget,
    QToolTip,
    QWidget,
)

from annotator_gui.features.catalog import FEATURES
from annotator_gui.features.encoders.catalog import downloaded
from annotator_gui.jobs.lanes import Lane
from annotator_gui.jobs.tasks.lab import Question, find_example
from annotator_gui.taggers.catalog import features_for
from annotator_gui.taggers.settings import Recipe
from annotator_gui.ui.state.app_state import AppState
from annotator_gui.ui.state.remote import RemoteValue
from annotator_gui.ui.widgets.answer_view import AnswerView
from annotator_gui.ui.widgets.basics import STRETCH, Switch, across, button, down, framed, tooltip
from annotator_gui.ui.widgets.figures import ask_to_save_figure
from annotator_gui.ui.widgets.page import Page
from annotator_gui.ui.widgets.teacher_note import TeacherNote
from annotator_gui.ui.workspaces.lab.lesson import LESSONS, Lesson
from annotator_gui.ui.workspaces.lab.lesson_image import WIDTH, LessonImage
from annotator_gui.ui.workspaces.lab.lesson_view import LessonView
from annotator_gui.ui.workspaces.lab.presentation import Presentation
from annotator_gui.ui.workspaces.lab.sliders import Sliders

MOST_DESCRIBED = 20_000  # images; past this, the 15 descriptors take gigabytes and most of an hour


class LabWorkspace(Page):
    def __init__(self, state: AppState) -> None:
        super().__init__(state)
        lessons: list[Lesson] = [
            resolve_name(f"annotator_gui.ui.workspaces.lab.{name}")(state, self) for name in LESSONS
        ]
        self.stages = [LessonView(lesson) for lesson in lessons]
        self._sliders = [Sliders(lesson.sliders) for lesson in lessons]
        self._stack = QStackedWidget()
        self.lessons = Switch("Lessons", [lesson.title for lesson in lessons])
        self.subject = LessonImage(state)
        self.form = Switch(
            "Form of the method",
            ["Ours", "The paper's"],
            ["With our improvements. Click to reset the sliders.", "As its authors describe it."],
        )
        self.features = QComboBox()
        self.features.setAccessibleName("Features")
        self.example = button("Find a good example", role="menu")
        self._seeds = count()
        self._search = RemoteValue[int](
            self, state.jobs, Lane.EXPLAIN, interrupt=True, announce_failure=True
        )
        self._arrange()
        self._connect()
        self.choose_lesson(0)

    @property
    def stage(self) -> LessonView:
        return self.stages[self.lessons.index()]

    @property
    def sliders(self) -> Sliders:
        return self._sliders[self.lessons.index()]

    def choose_lesson(self, index: int) -> None:
        self.lessons.set_index(index)
        self._stack.setCurrentIndex(index)
        self._stack.setFocusProxy(self.stage)
        for sliders in self._sliders:
            sliders.setVisible(sliders is self.sliders)
        for widget in (self._image_panel, self.example):
            widget.setVisible(self.stage.lesson.gain is not None)
        self.features.clear()
        self._search.reset()
        self.answer_view.forget()
        self.invalidate()

    def refresh(self) -> None:
        view, lesson = self.state.view, self.stage.lesson
        if self.subject.image is None and lesson.gain:
            if len(view.rows):
                view.step(0)  # which brings us back here
            else:
                self.answer_view.say(
                    "No image is selected", "Select one in Browse, or drop a photo here."
                )
            return
        self._offer_features()
        question = self._question()
        arguments = lesson.arguments(question)
        self.answer_view.ask(
            lesson.task, question, *arguments, on_result=self._show, lane=lesson.lane
        )

    def find_example(self, helps: bool) -> None:
        lesson, seed, select = self.stage.lesson, next(self._seeds), self.state.view.select
        self._search.lane = lesson.lane
        self._search.request(find_example, lesson.gain, self._question(), helps, seed, then=select)
        self._show_search()

    def save_figure(self) -> None:
        name = f"{self.stage.lesson.method}-{self.stage.step.name}".lower().replace(" ", "-")
        ask_to_save_figure(self.stage.step.figure, name, self.state)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(_photo_in(event.mimeData()) is not None)

    def dropEvent(self, event: QDropEvent) -> None:
        self.subject.use_photo(_photo_in(event.mimeData()))

    def hideEvent(self, event: QHideEvent) -> None:
        if not event.spontaneous():
            self.presentation.end()

    def _question(self) -> Question:
        lesson = self.stage.lesson
        recipe = self.state.modelling.recipe_for(lesson.method)
        if (features := self.features.currentData()) != features_for(recipe):
            recipe = replace(recipe, features=features)
        if self.form.index():
            recipe = replace(recipe, settings={"preset": "paper"})
        return Question(recipe, self.subject.image if lesson.gain else None, self.sliders.moved)

    def _show(self, result: Any) -> None:
        self.stage.show_result(result)
        if self.stage.lesson.sliders:
            self.sliders.show_values(result.settings)

    def _offer_features(self) -> None:
        method, modelling = self.stage.lesson.method, self.state.modelling
        recipes = (modelling.recipe_for(method), Recipe(method))
        names = [*map(features_for, recipes), modelling.alike, *downloaded()]
        if names[0] == "descriptors" and len(self.state.document.dataset) > MOST_DESCRIBED:
            names = [name for name in names if name != "descriptors"]
        for name in names:
            if self.features.findData(name) < 0:
                title = FEATURES[name].title if name in FEATURES else Path(name).name
                self.features.addItem(title, name)
        self.features.setVisible(self.features.count() > 1)

    def _show_search(self) -> None:
        search = self._search
        self.example.setText("Looking…" if search.pending else "Find a good example")
        # A presentation hides the window's banner.
        if search.failure and not search.cancelled and self.presentation.isVisible():
            corner = self.example.mapToGlobal(self.example.rect().bottomLeft())
            QToolTip.showText(corner, tooltip(search.failure.message), self.example)

    def _reset_sliders(self) -> None:
        for sliders in self._sliders:
            sliders.moved = {}
        self.invalidate()

    def _scale_type(self, scale: float) -> None:
        self._present.setText("Present" if scale == 1 else "Leave")
        self._side.setFixedWidth(round(WIDTH * scale**0.7))
        for stage in self.stages:
            stage.set_type_scale(scale)
        self.answer_view.setFocus()

    def _arrange(self) -> None:
        for stage in self.stages:
            self._stack.addWidget(stage)
        self.answer_view = AnswerView(self.state, self._stack, self.invalidate)
        self.setFocusProxy(self.answer_view)
        photo = button("A photo…", self.subject.ask_for_photo, tip="Or drop one on the Lab")
        others = across(
            self._stepper("‹", -1, "Previous image"),
            photo,
            self._stepper("›", 1, "Next image"),
            spacing=4,
        )
        others.setStretch(1, 1)
        self._image_panel = framed(down(others, self.subject, spacing=6))
        side = down(self._image_panel, self.features, self.form, *self._sliders, STRETCH)
        side.setStretch(0, 100)
        self._image_panel.setMaximumHeight(2 * WIDTH)
        self._side = framed(side)
        self._side.setFixedWidth(WIDTH)
        self._present = button("Present", self.state.actions["present"].trigger, tip="Full screen")
        save = button("Save figure…", self.save_figure, tip="As PNG or SVG")
        bar = across(self.lessons, STRETCH, self.example, save, self._present, spacing=6)
        columns = across(self.answer_view, self._side, spacing=20)
        note = TeacherNote(self, self.state.document, margins=0)
        body = framed(down(bar, note, columns, spacing=10, margins=(16, 10, 16, 12)), "panel")
        self.setLayout(down(body))
        # The focus stays on the figure, or a clicker would move whichever slider was used last.
        for control in body.findChildren(QWidget):
            if isinstance(control, QAbstractButton | QComboBox | QSlider):
                control.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.presentation = Presentation(self, body)
        self.setAcceptDrops(True)

    def _stepper(self, arrow: str, offset: int, name: str) -> QPushButton:
        made = button(arrow, partial(self.state.view.step, offset), tip=name)
        made.setAccessibleName(name)
        return made

    def _connect(self) -> None:
        state, actions = self.state, self.state.actions
        self.follow(self.subject.changed, self.features.activated, state.modelling.recipe_changed)
        self.follow(state.document.labels_changed)
        self.follow(*(sliders.changed for sliders in self._sliders))
        self.follow(*(stage.lesson.asked for stage in self.stages))
        state.document.opened.connect(self.features.clear)
        for signal in (self._search.changed, state.document.opened):
            signal.connect(self._show_search)
        self.lessons.chosen.connect(self.choose_lesson)
        self.form.chosen.connect(self._reset_sliders)
        self.presentation.scaled.connect(self._scale_type)
        menu = QMenu(self.example)
        menu.addAction("Where the method helps", partial(self.find_example, True))
        menu.addAction("Where the method fails", partial(self.find_example, False))
        self.example.setMenu(menu)
        actions.bind("lab-next", lambda: self.stage.advance(1))
        actions.bind("lab-back", lambda: self.stage.advance(-1))
        actions.bind("lab-play", lambda: self.stage.toggle_play())
        actions.bind("present", self.presentation.toggle)
        # Not on the whole page: the arrow keys belong to a slider while it has the focus.
        actions.attach(self.answer_view, "lab-next", "lab-back", "lab-play")
        for widget in (self, self.presentation):
            actions.attach(widget, "present")


def _photo_in(dropped: QMimeData) -> Path | None:
    paths = (Path(url.toLocalFile()) for url in dropped.urls() if url.isLocalFile())
    return next((path for path in paths if path.is_file()), None)
