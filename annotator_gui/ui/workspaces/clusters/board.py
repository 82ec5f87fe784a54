"""Every cluster as a card: a row for each visual cluster, with its semantic clusters beside it."""

from functools import partial

from PySide6.QtCore import QRectF, Signal
from PySide6.QtGui import QPainter, QResizeEvent, QTransform

from annotator_gui.taggers.two_level.explanation import Cluster, Overview
from annotator_gui.ui.state.app_state import AppState
from annotator_gui.ui.theme import colours
from annotator_gui.ui.why.clusters.figure import ClusterFigure, bar, cells, cluster_tip, hue
from annotator_gui.ui.widgets.canvas import CENTRE, RIGHT, box, write

MARGIN, GAP, ROW_GAP = 14, 8, 18
HEAD_WIDTH = 140
LEAST_CARD_WIDTH, CARD_HEIGHT = 138, 138
PICTURE_WIDTH = 62


class ClusterBoard(ClusterFigure):
    revealed = Signal(QRectF)

    def __init__(self, state: AppState) -> None:
        super().__init__(state, "Clusters")
        self.overview: Overview | None = None
        self.heads: list[QRectF] = []
        self.cards: list[QRectF] = []  # by leaf
        state.document.opened.connect(self.show_overview)

    def show_overview(self, overview: Overview | None = None) -> None:
        self.overview = overview
        self._arrange()
        self.update()

    def transform(self) -> QTransform:
        return QTransform()  # it scrolls instead of shrinking

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()

    def reveal(self, area: QRectF) -> None:
        self.revealed.emit(area)
        super().reveal(area)

    def draw(self, painter: QPainter, area: QRectF) -> None:
        if (overview := self.overview) is None:
            return
        hierarchy, tags = overview.hierarchy, overview.tags
        in_sight = QRectF(self.visibleRegion().boundingRect())
        largest = max(cluster.size for cluster in hierarchy.visual)
        for visual, cluster in enumerate(hierarchy.visual):
            self._draw_head(painter, self.heads[visual], cluster, hue(visual), largest)
            for leaf in hierarchy.leaves_of(visual):
                card, part = self.cards[leaf], hierarchy.leaves[leaf]
                if card.intersects(in_sight):
                    grid = (max(round(card.width() / PICTURE_WIDTH), 2), 2)
                    self.card(painter, card, part, tags, hue(visual), self._filter(part), grid)
                else:  # the keyboard can reach it, but no picture need be loaded
                    self.spot(card, cluster_tip(part, tags), self._filter(part))
        if (row := self.state.view.current) is not None and overview.leaves[row] >= 0:
            route, home = overview.routes[row], overview.leaves[row]
            self._mark(painter, self.cards[home], "selected image")
            if route != home:
                self._mark(painter, self.cards[route], "its looks lead here")

    def _filter(self, cluster: Cluster) -> partial[None]:
        return partial(self.state.view.show_query, f"cluster:{cluster.name}")

    def _draw_head(
        self, painter: QPainter, area: QRectF, cluster: Cluster, colour: str, largest: int
    ) -> None:
        tags = self.overview.tags if self.overview else []
        box(painter, QRectF(area.x(), area.y(), 4, area.height()), colour, radius=2)
        line = QRectF(area.x() + 14, area.y() + 2, area.width() - 20, 20)
        write(painter, line, f"Cluster {cluster.name}", 16, bold=True)
        write(painter, line.translated(0, 21), f"{cluster.size:,} images", 12, colours().muted)
        bar(painter, line.adjusted(0, 44, 0, 28), cluster.size / largest, colour)
        for place, (tag, share) in enumerate(cluster.main_tags):
            entry = line.translated(0, 56 + 19 * place)
            write(painter, entry.adjusted(0, 0, -36, 0), tags[tag], 13)
            write(painter, entry, f"{share:.0%}", 12, colours().muted, RIGHT)
        self.spot(area, cluster_tip(cluster, tags), self._filter(cluster))

    def _mark(self, painter: QPainter, card: QRectF, text: str) -> None:
        palette, width = colours(), 16 + 6.2 * len(text)
        box(painter, card, None, palette.accent, 2.5, radius=8)
        badge = QRectF(card.center().x() - width / 2, card.bottom() - 10, width, 18)
        box(painter, badge, palette.accent, radius=9)
        write(painter, badge, text, 11, palette.on_accent, CENTRE, bold=True)

    def _arrange(self) -> None:
        if self.overview is None:
            return
        hierarchy = self.overview.hierarchy
        counts = [len(hierarchy.leaves_of(visual)) for visual in range(len(hierarchy.visual))]
        left = MARGIN + HEAD_WIDTH + GAP
        room = max(self.width() - left - MARGIN, LEAST_CARD_WIDTH)
        lines = -(-max(counts) // ((room + GAP) // (LEAST_CARD_WIDTH + GAP)))
        columns = -(-max(counts) // lines)
        self.heads, self.cards, top = [], [], MARGIN
        for count in counts:
            rows = -(-count // columns)
            height = rows * (CARD_HEIGHT + GAP) - GAP
            self.heads.append(QRectF(MARGIN, top, HEAD_WIDTH, height))
            self.cards += cells(QRectF(left, top, room, height), columns, rows, GAP)[:count]
            top += height + ROW_GAP
        self.setMinimumHeight(top)
