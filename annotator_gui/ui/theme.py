"""Colours, type and icons, in light and dark."""

from dataclasses import asdict, dataclass
from functools import cache
from string import Template

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QColor, QFont, QIcon, QPainter, QPalette, QPixmap
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QApplication

from annotator_gui.locations import resource


@dataclass(frozen=True)
class Colours:
    window: str
    panel: str
    raised: str  # inputs, hovered rows, the space behind a picture
    line: str
    text: str
    muted: str
    accent: str
    accent_soft: str
    on_accent: str
    correct: str
    wrong: str
    missed: str
    warning: str
    series: tuple[str, ...]  # for clusters and curves


# Bluish green, vermilion and purple stay apart under the common kinds of colour blindness.
LIGHT = Colours(
    window="#f4f5f8", panel="#ffffff", raised="#eceef3", line="#dcdfe6",
    text="#1b1f2a", muted="#636b7c", accent="#2563eb", accent_soft="#e2ebfe", on_accent="#ffffff",
    correct="#00775a", wrong="#c2410c", missed="#8b3fc4", warning="#946200",
    series=("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#7a68d8", "#8a8f2a"),
)  # fmt: skip
DARK = Colours(
    window="#14161c", panel="#1c1f27", raised="#282c37", line="#343946",
    text="#e8eaf0", muted="#9aa2b4", accent="#6ea0ff", accent_soft="#24334f", on_accent="#0d1424",
    correct="#41cfa0", wrong="#ff9160", missed="#cf9bff", warning="#f0c250",
    series=("#4ea8e8", "#f2b53c", "#35c79b", "#e594c1", "#8fd3fa", "#f5803a", "#a598f5", "#bcc24e"),
)  # fmt: skip

APPEARANCES = ("system", "light", "dark")


class Theme(QObject):
    """Painted widgets read `colours()` as they paint. Anything that stores a colour listens."""

    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.colours = LIGHT
        self._appearance = "system"
        self._applied: Colours | None = None
        QApplication.setStyle("Fusion")
        QApplication.styleHints().colorSchemeChanged.connect(self._apply)

    def use(self, appearance: str) -> None:
        self._appearance = appearance
        self._apply()

    def _apply(self) -> None:
        system_is_dark = QApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
        dark = system_is_dark if self._appearance == "system" else self._appearance == "dark"
        self.colours = DARK if dark else LIGHT
        application = QApplication.instance()
        if self.colours is self._applied or not isinstance(application, QApplication):
            return
        self._applied = self.colours
        sheet = Template(resource("style.qss").read_text(encoding="utf-8"))
        application.setPalette(_palette(self.colours))
        application.setStyleSheet(
            sheet.substitute(asdict(self.colours), icons=resource("icons").as_posix())
        )
        self.changed.emit()


@cache
def theme() -> Theme:
    return Theme()


def colours() -> Colours:
    return theme().colours


def tint(colour: str | QColor, opacity: float) -> QColor:
    tinted = QColor(colour)
    tinted.setAlphaF(opacity)
    return tinted


def font(scale: float = 1.0, bold: bool = False) -> QFont:
    """The system's font, at a multiple of its size."""
    scaled = QApplication.font()
    scaled.setPointSizeF(scaled.pointSizeF() * scale)
    scaled.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
    return scaled


def icon(name: str) -> QIcon:
    """One of `resources/icons`. They are drawn in a grey that suits both themes."""
    pixmap = QPixmap(256, 256) if name == "annotator" else QPixmap(72, 72)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        QSvgRenderer(str(resource("icons", f"{name}.svg"))).render(painter)
    return QIcon(pixmap)


def _palette(chosen: Colours) -> QPalette:
    role = QPalette.ColorRole
    palette = QPalette(QColor(chosen.panel), QColor(chosen.window))
    for colour, roles in (
        (chosen.text, (role.WindowText, role.Text, role.ButtonText, role.ToolTipText)),
        (chosen.panel, (role.Base, role.ToolTipBase)),
        (chosen.window, (role.AlternateBase,)),
        (chosen.muted, (role.PlaceholderText,)),
        (chosen.accent, (role.Highlight, role.Link, role.Accent)),
        (chosen.on_accent, (role.HighlightedText,)),
    ):
        for each in roles:
            palette.setColor(each, QColor(colour))
    for each in (role.WindowText, role.Text, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, each, tint(chosen.muted, 0.6))
    return palette
