"""What a user, or the world, may do next. Each move returns a line that says what it did."""

import shutil
from contextlib import suppress

import psutil
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QContextMenuEvent, QHelpEvent, QKeySequence, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QDialog,
    QLineEdit,
    QMenu,
    QScrollBar,
    QTabBar,
    QWidget,
)
from shiboken6 import isValid

from annotator_gui.garbage import collector_paused
from annotator_gui.locations import cache_folder
from annotator_gui.taggers.catalog import METHODS
from annotator_gui.ui.action_table import GROUPS
from annotator_gui.ui.actions import key_sequences
from annotator_gui.ui.widgets.basics import Switch
from annotator_gui.ui.widgets.canvas import Canvas
from tests.ui.driving import pause, wait_until

LEFT, MODIFIERS = Qt.MouseButton.LeftButton, Qt.KeyboardModifier
ACTIONS = [each for group in GROUPS.values() for each in group if each and each.name != "quit"]
# These start processes afresh or keep them busy, so they are let through less often.
COSTLY = ("cancel", "select-dimensions", "open", "demo", "reopen", "learn-from", "learn-here")
KEYS = (
    *("Left", "Right", "Up", "Down", "Home", "End", "PgUp", "PgDown", "Tab", "Shift+Tab"),
    *("Return", "Return", "Space", "Esc", "Del", "Backspace", "Shift+Right", "1", "2", "5", "9"),
)
WORDS = ("sky", "sea", "tree", "sun", "Sky", "new tag", "<b>a&b</b>", "=1+1", "7", "a, b", " ", "s")
FILTERS = (
    *("", "", "", "sky", "-sea", "sky or sun", "is:unlabelled", "is:suspect", "is:excluded"),
    *("is:duplicate", "is:edited", "cluster:1", "missed:sky", "wrong:*", "split:test", "(", "none"),
)
SIZES = ((1280, 720), (1280, 720), (1000, 600), (1600, 900))


class Moves:
    def __init__(self, window, scratch, random):
        self._window, self._state = window, window.state
        self._scratch, self._random, self._choice = scratch, random, random.choice
        self._haunt = "1"
        self._at_panel = True  # rather than at the window, while a panel is open beside it
        self._anywhere = {
            self.click: 300,
            self.press_button: 170,
            self.turn_page: 50,
            self.wait: 25,
            self.press_key: 150,
            self.type_word: 35,
            self.drag: 35,
            self.scroll: 20,
            self.hover: 20,
            self.ask_for_menu: 5,
            self.remove_file: 2,
            self.kill_worker: 1.5,
            self.empty_cache: 0.2,
        }
        self._in_window = {
            self.use_action: 130,
            self.return_to_haunt: 70,
            self.select_image: 30,
            self.tag_image: 20,
            self.undo: 15,
            self.filter: 12,
            self.switch_method: 4,
            self.switch_dataset: 3,
            self.resize: 3,
        }

    def next(self):
        if self._random.random() < 0.1:
            self._at_panel = not self._at_panel
        surface = self.surface
        if isinstance(surface, QMenu):
            return self.choose_from_menu
        if not surface.isActiveWindow() and not QApplication.activePopupWidget():
            surface.activateWindow()
        for field in self._visible(QLineEdit):
            # A key in the middle of a path could lead out of the scratch folder.
            if self._scratch.home.name in field.text():
                field.setReadOnly(True)
        free = surface is self._window and self._state.document.is_open
        weights = self._anywhere | (self._in_window if free else {self.dismiss: 70})
        return self._random.choices(list(weights), list(weights.values()))[0]

    @property
    def surface(self):
        """The window, dialog or popup that takes the user's input now."""
        with collector_paused():
            shown = [each for each in QApplication.topLevelWidgets() if each.isVisible()]
        presenting = next((each for each in shown if each.isFullScreen()), None)
        popup, modal = QApplication.activePopupWidget(), QApplication.activeModalWidget()
        panel = next((each for each in shown if isinstance(each, QDialog) and self._at_panel), None)
        return popup or modal or panel or presenting or self._window

    def click(self):
        widget, point = self._aim()
        modifier = self._choice(
            [MODIFIERS.NoModifier] * 8 + [MODIFIERS.ShiftModifier, MODIFIERS.ControlModifier]
        )
        how = QTest.mouseDClick if self._random.random() < 0.1 else QTest.mouseClick
        return self._click_on(widget, point, modifier, how)

    def press_button(self):
        if not (buttons := self._visible(QAbstractButton)):
            return "none in sight"
        button = self._choice(buttons)
        return self._click_on(button, button.rect().center())

    def turn_page(self):
        """A tab or a switch: small to aim at, but with a whole page behind it."""
        bars = self._visible(QTabBar | Switch)
        bars = [bar for bar in bars if not self._window.top_bar.isAncestorOf(bar)]
        if not bars:
            return "none in sight"
        bar = self._choice(bars)
        if isinstance(bar, Switch):
            area = self._choice(bar.buttons).geometry()
        else:
            area = bar.tabRect(self._random.randrange(bar.count()))
        return self._click_on(bar, area.center())

    def wait(self):
        with suppress(TimeoutError):
            wait_until(lambda: self._state.jobs.idle, 1)

    def drag(self):
        widget, point = self._aim()
        said, top = describe(widget), widget.window()
        handle, start = top.windowHandle(), widget.mapTo(top, point)
        way = QPoint(self._random.randint(-120, 120), self._random.randint(-80, 80))
        QTest.mousePress(handle, LEFT, MODIFIERS.NoModifier, start)
        for share in (0.3, 0.7, 1):
            if isValid(handle):  # the press may have closed its window
                QTest.mouseMove(handle, start + way * share)
        if isValid(handle):
            QTest.mouseRelease(handle, LEFT, MODIFIERS.NoModifier, start + way)
        return said

    def scroll(self):
        widget, point = self._aim()
        notches = QPoint(0, 120 * self._choice([-5, -1, 1, 5]))
        modifier = self._choice([MODIFIERS.NoModifier, MODIFIERS.ControlModifier])
        places = QPointF(point), QPointF(widget.mapToGlobal(point))
        rest = Qt.MouseButton.NoButton, modifier, Qt.ScrollPhase.NoScrollPhase, False
        QApplication.sendEvent(widget, QWheelEvent(*places, QPoint(), notches, *rest))
        return describe(widget)

    def hover(self):
        widget, point = self._aim()
        top = widget.window()
        QTest.mouseMove(top.windowHandle(), widget.mapTo(top, point))
        tip = QHelpEvent(QHelpEvent.Type.ToolTip, point, widget.mapToGlobal(point))
        QApplication.sendEvent(widget, tip)
        return describe(widget)

    def ask_for_menu(self):
        widget, point = self._aim()
        event = QContextMenuEvent(QContextMenuEvent.Reason.Mouse, point, widget.mapToGlobal(point))
        QApplication.sendEvent(widget, event)
        return describe(widget)

    def choose_from_menu(self):
        menu = self.surface
        entries = [each for each in menu.actions() if each.isEnabled() and each.text()]
        entries = [each for each in entries if each is not self._state.actions["quit"]]
        if not entries or self._random.random() < 0.5:
            menu.close()
            return "closed"
        entry = self._choice(entries)
        said = entry.text()
        menu.setActiveAction(entry)
        QTest.keyClick(menu, Qt.Key.Key_Return)
        return said

    def press_key(self):
        return self._press(self._choice(KEYS))

    def type_word(self):
        fields = [field for field in self._visible(QLineEdit) if not field.isReadOnly()]
        if not fields:
            return "no field in sight"
        field, word = self._choice(fields), self._choice(WORDS)
        said = f"{word!r} in {describe(field)}"
        field.setFocus()
        field.selectAll()
        QTest.keyClicks(field, word)
        if self._random.random() < 0.5:
            self._press("Return")
        return said

    def use_action(self):
        declared = self._choice(ACTIONS)
        if declared.name in COSTLY and self._random.random() < 0.7:
            return "spared"
        if keys := key_sequences(declared):
            return self._press(self._choice(keys).toString())
        self._state.actions[declared.name].trigger()
        return declared.name

    def return_to_haunt(self):
        """Many clicks lead to the grid, so other workspaces are explored only by coming back."""
        if self._random.random() < 0.15:
            self._haunt = self._choice("12222333455555")
        return self._press(f"Ctrl+{self._haunt}")

    def select_image(self):
        self._state.view.step(self._random.randint(-9, 9))

    def tag_image(self):
        self._state.view.show_workspace("Browse")
        self._window.work_area.browse.setFocus()
        return [self._press(self._choice(["1", "2", "3", "Del", "Return"])) for _ in range(2)]

    def undo(self):
        return self._press(self._choice(["Ctrl+Z", "Ctrl+Z", "Ctrl+Y"]))

    def filter(self):
        self._state.view.show_query(query := self._choice(FILTERS))
        return query

    def switch_method(self):
        method = self._choice(["ridge", "ridge", *METHODS])
        self._state.modelling.choose(self._state.modelling.recipe_for(method))
        return method

    def switch_dataset(self):
        if self._random.random() < 0.7:
            self._scratch.restore()
        folder = self._choice([*self._scratch.datasets[:2], *self._scratch.datasets])
        self._state.opener.open(folder)
        return folder.name

    def resize(self):
        self._window.resize(*self._choice(SIZES))

    def dismiss(self):
        if self.surface is not self._window:
            return self._press("Esc")
        return self.switch_dataset()

    def remove_file(self):
        folder = self._choice(self._scratch.datasets)
        files = sorted(path for path in folder.iterdir() if path.is_file())
        if len(files) < 10:
            return self._scratch.restore()
        (file := self._choice(files)).unlink()
        return f"{folder.name}/{file.name}"

    def empty_cache(self):
        assert cache_folder().is_relative_to(self._scratch.home)
        shutil.rmtree(cache_folder(), ignore_errors=True)

    def kill_worker(self):
        worker = self._choice(list(self._state.jobs.workers.values()))
        for child in psutil.Process().children():
            if child.pid == worker.pid:
                child.kill()
        return worker.lane.value

    def _click_on(self, widget, point, modifier=MODIFIERS.NoModifier, how=QTest.mouseClick):
        """Through its window, so that focus, modality and popups work as they do for a user."""
        said, top = describe(widget.childAt(point) or widget), widget.window()
        how(top.windowHandle(), LEFT, modifier, widget.mapTo(top, point))
        return said

    def _press(self, keys):
        said = f"{keys} on {describe(QApplication.focusWidget())}"
        combination = QKeySequence(keys)[0]
        surface = self.surface  # the handle is valid only while this is held
        QTest.keyClick(surface.windowHandle(), combination.key(), combination.keyboardModifiers())
        pause(0)
        return said

    def _visible(self, kind):
        return [each for each in in_sight(self.surface, kind) if each.isEnabled()]

    def _aim(self):
        """A widget that takes input and a point in it: in a figure, usually one of its marks."""
        widgets = [each for each in self._visible(QWidget) if takes_input(each)] or [self.surface]
        # Pictures, tables and charts have many more places to click than a button has.
        sizes = [min(max(each.width() * each.height(), 5_000), 60_000) for each in widgets]
        widget = self._random.choices(widgets, sizes)[0]
        area = widget.visibleRegion().boundingRect()
        if isinstance(widget, Canvas) and widget.spots and self._random.random() < 0.3:
            spot = widget.transform().mapRect(self._choice(widget.spots).area).toRect()
            area = spot & area or area
        share = self._random.random
        point = area.topLeft() + QPoint(int(share() * area.width()), int(share() * area.height()))
        inner = widget.childAt(point) or widget
        return inner, inner.mapFrom(widget, point)


def in_sight(surface, kind=QWidget):
    """Not by `findChildren`, with which PySide makes the surface the owner of all that it finds."""
    with collector_paused():  # it could delete a widget that is listed but not yet wrapped
        widgets = QApplication.allWidgets()
    found = [
        each
        for each in widgets
        if isinstance(each, kind) and each.isVisible() and surface.isAncestorOf(each)
    ]
    found = [each for each in found if not each.visibleRegion().isEmpty()]
    return sorted(found, key=lambda each: (each.mapToGlobal(QPoint()).toTuple(), each.width()))


def takes_input(widget):
    return (
        widget.focusPolicy() != Qt.FocusPolicy.NoFocus
        or widget.hasMouseTracking()
        or isinstance(widget, QAbstractButton | QScrollBar)
    )


def describe(widget):
    if widget is None:
        return "nothing"
    text = widget.text() if isinstance(widget, QAbstractButton) else ""
    if name := widget.accessibleName() or text:
        return f"{type(widget).__name__} '{name}'"
    kind, parent = type(widget).__name__, widget.parentWidget()
    return f"{kind} in {describe(parent)}" if parent and kind.startswith("Q") else kind
