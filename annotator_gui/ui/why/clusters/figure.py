"""What every drawing of clusters is made of: cards, neighbours and scored tags."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter, QPainterPath

from annotator_gui.dataset.formats.wording import counted
from annotator_gui.dataset.labels import NO, YES
from annotator_gui.features.catalog import FEATURES
from annotator_gui.jobs.tasks.lab import Explained
from annotator_gui.taggers.two_level.explanation import Cluster, ClusterSearch
from annotator_gui.ui.theme import colours, tint
from annotator_gui.ui.widgets.canvas import RIGHT, Canvas, Colour, box, listed, pen, write

GAP = 3


def hue(index: int) -> str:
    series = colours().series
    return series[index % len(series)]


def features_title(features: str) -> str:
    return FEATURES[features].title if features in FEATURES else Path(features).name


def main_tags(cluster: Cluster, tags: Sequence[str], count: int = 4) -> str:
    return ", ".join(tags[tag] for tag, _ in cluster.main_tags[:count]) or "no common tag"


def write_main_tags(
    painter: QPainter, line: QRectF, cluster: Cluster, tags: Sequence[str], size: int
) -> None:
    """As many of them as fit whole."""
    names = [tags[tag] for tag, _ in cluster.main_tags] or [main_tags(cluster, tags)]
    write(painter, line, listed(names, line.width(), size), size)


def cluster_tip(cluster: Cluster, tags: Sequence[str]) -> str:
    kind = "Semantic" if "." in cluster.name else "Visual"
    shares = "".join(f"\n{tags[tag]}: {share:.0%}" for tag, share in cluster.main_tags)
    return f"{kind} cluster {cluster.name}: {cluster.size:,} images{shares}\nClick to show them."


def cells(area: QRectF, columns: int, rows: int = 1, gap: float = GAP) -> list[QRectF]:
    """An even grid within `area`, row by row."""
    width, height = (area.width() + gap) / columns, (area.height() + gap) / rows
    return [
        QRectF(area.x() + column * width, area.y() + row * height, width - gap, height - gap)
        for row in range(rows)
        for column in range(columns)
    ]


def bar(painter: QPainter, area: QRectF, share: float, colour: Colour) -> None:
    box(painter, area, colours().raised, radius=2)
    filled = QRectF(area.x(), area.y(), area.width() * min(share, 1), area.height())
    box(painter, filled, colour, radius=2)


def link(painter: QPainter, start: QPointF, end: QPointF, colour: Colour, width: float) -> None:
    path, middle = QPainterPath(start), (start.x() + end.x()) / 2
    path.cubicTo(QPointF(middle, start.y()), QPointF(middle, end.y()), end)
    painter.strokePath(path, pen(colour, width))


def marked(explained: Explained, tag: int) -> tuple[str, str]:
    """A predicted tag's text and colour, by what the image's labels say of it."""
    palette = colours()
    marks = {YES: ("✓ ", palette.correct), NO: ("✕ ", palette.wrong)}
    mark, colour = marks.get(int(explained.answers[tag]), ("", palette.text))
    return mark + explained.tags[tag], colour


class ClusterFigure(Canvas):
    COUNTED = "image"  # what a card's cluster is made of

    def show_members(self, cluster: Cluster) -> Callable[[], None]:
        return partial(self.state.view.show_evidence, cluster.members, f"Cluster {cluster.name}")

    def sample(self, painter: QPainter, area: QRectF, row: int, note: str = "") -> None:
        """A picture that selects its image."""
        self.picture(painter, area, row)
        dataset = self.state.document.dataset
        lines = (dataset.names[row], ", ".join(dataset.labels.tags_of(row)), note)
        self.spot(area, "\n".join(filter(None, lines)), partial(self.state.view.select, row))

    def card(
        self,
        painter: QPainter,
        area: QRectF,
        cluster: Cluster,
        tags: Sequence[str],
        colour: str,
        action: Callable[[], object],
        grid: tuple[int, int],
    ) -> None:
        """A cluster's name, size and main tags, over a `grid` of its most typical pictures."""
        palette, inner = colours(), area.adjusted(7, 4, -7, -7)
        box(painter, area, tint(colour, 0.09), tint(colour, 0.45), radius=8)
        line = QRectF(inner.x(), inner.y(), inner.width(), 19)
        write(painter, line, cluster.name, 14, bold=True)
        size = counted(cluster.size, self.COUNTED)
        write(painter, line.adjusted(26, 0, 0, 0), size, 12, palette.muted, RIGHT)
        if tags:
            write_main_tags(painter, line.translated(0, 18), cluster, tags, 12)
        places = cells(inner.adjusted(0, 40 if tags else 23, 0, 0), *grid)
        for place, row in zip(places, cluster.members, strict=False):
            self.picture(painter, place, row)
        self.spot(area, cluster_tip(cluster, tags), action)

    def neighbour(self, painter: QPainter, area: QRectF, search: ClusterSearch, place: int) -> None:
        """A neighbour's picture over a bar of its weight."""
        weight, distance = search.weights[place], search.distances[place]
        note = f"Distance {distance:.3f}, weight {weight:.2f}"
        self.sample(painter, area.adjusted(0, 0, 0, -7), int(search.neighbours[place]), note)
        bar(painter, area.adjusted(0, area.height() - 4, 0, 0), weight, colours().accent)

    def tag_spot(self, area: QRectF, explained: Explained, tag: int) -> None:
        """Leads to the neighbours who voted for a tag."""
        name, searches = explained.tags[tag], explained.explanation.searches

        def show_voters() -> None:
            labels = self.state.document.labels
            rows = dict.fromkeys(np.concatenate([s.neighbours[s.weights > 0] for s in searches]))
            voters = [row for row in rows if name in labels.tags_of(row)]
            self.state.view.show_evidence(np.array(voters), f"Neighbours tagged {name}")

        share = explained.explanation.scores[tag]
        self.spot(area, f"{name}: {share:.0%} of the vote\nClick to show its voters.", show_voters)
