"""What a lesson gives the Lab's frame. A new lesson is a subclass and a line in `LESSONS`."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from annotator_gui.jobs.lanes import Lane
from annotator_gui.jobs.tasks.lab import Question
from annotator_gui.taggers.settings import Setting
from annotator_gui.ui.state.app_state import AppState

LESSONS = (
    "tree.lesson:TreeLesson",
    "two_level.lesson:TwoLevelLesson",
    "two_level.evolution:EvolutionLesson",
)


@dataclass(frozen=True)
class LessonStep:
    name: str  # a word or two, for the row of steps
    figure: QWidget  # what "Save figure" saves
    seconds: float = 0  # if not 0, the figure is a `Canvas` whose `phase` plays for this long
    controls: QWidget | None = None  # shown under the figure; steps may share one


@dataclass(frozen=True)
class Caption:
    title: str
    text: str  # two plain sentences
    formula: str = ""  # in general
    worked: str = ""  # with this image's numbers


class Lesson(QObject):
    """A method taught in steps.

    The frame sends a `Question` to `task` in a worker, and hands the result to `show`.
    """

    changed = Signal()  # the caption should be read again
    asked = Signal()  # `arguments` have changed, so the task should run again

    title: ClassVar[str]
    method: ClassVar[str]  # its name in `taggers.catalog`
    lane: ClassVar[Lane] = Lane.EXPLAIN
    # Their values start as those in the result's `settings`.
    sliders: ClassVar[tuple[Setting, ...]] = ()
    # Wrap both in `staticmethod`. The task is (context, progress, question, *arguments).
    task: ClassVar[Callable[..., Any]]
    # (context, progress, question) -> true tags won by the method, for "Find a good example".
    # None for a lesson that is not about one image, and whose question then names none.
    gain: ClassVar[Callable[..., int] | None] = None

    steps: list[LessonStep]

    def __init__(self, state: AppState, parent: QObject) -> None:
        super().__init__(parent)
        self.state = state

    def arguments(self, question: Question) -> tuple[Any, ...]:
        return ()

    def show(self, result: Any) -> None:
        """Put a result into the figures."""
        raise NotImplementedError

    def caption(self, step: int) -> Caption:
        """Called only once there is a result."""
        raise NotImplementedError

    def set_type_scale(self, scale: float) -> None:
        """Presentation has begun or ended. A `Canvas` grows by itself; other figures may not."""
