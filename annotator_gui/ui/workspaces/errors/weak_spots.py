"""Groups of look-alikes on which the tagger fails."""

from collections.abc import Sequence
from functools import partial

from annotator_gui.analysis.evaluation import Evaluation
from annotator_gui.analysis.weak_spots import RULE, WeakSpot, find_weak_spots
from annotator_gui.ui.widgets.basics import down, label
from annotator_gui.ui.workspaces.errors.analysis import ErrorAnalysis
from annotator_gui.ui.workspaces.errors.gallery import Gallery
from annotator_gui.ui.workspaces.errors.page import AnalysisPage, Work
from annotator_gui.ui.workspaces.errors.table import COUNT, RATE, SortableTable, TableColumn

COLUMNS = (
    TableColumn("Group", tip="The tags most typical of the group"),
    TableColumn("Images", COUNT),
    TableColumn("F1", RATE, "The mean of its images' F1"),
    TableColumn("Usual F1", RATE, "The same for all scored images with as many tags"),
    TableColumn(
        "Chance", "≤{:.1%}", "At most how often luck would do this to any group that was tried"
    ),
)
MOST_LINES = 5


class WeakSpotsPage(AnalysisPage):
    def __init__(self, analysis: ErrorAnalysis) -> None:
        super().__init__(analysis)
        self._spots: list[WeakSpot] = []
        self.list = SortableTable("Weak spots", COLUMNS)
        self.gallery = Gallery(self.state, "The group's images, the worst first", chip_lines=3)
        layout = down(label(RULE, "caption", wrap=True), self.list, self.gallery, spacing=6)
        layout.setStretchFactor(self.gallery, 1)
        self.set_content(layout)
        self.list.moved.connect(self._show_spot)
        self.list.opened.connect(self.gallery.browse)
        self.follow(analysis.appearance.changed)

    def work(self) -> Work | None:
        if appearance := self.analysis.ask_for_appearance():
            return partial(find_weak_spots, appearance=appearance)
        self.say_waiting("Grouping similar images…", self.analysis.appearance)
        return None

    def present(self, evaluation: Evaluation, spots: list[WeakSpot]) -> None:
        self._spots = spots
        if not spots:
            wider = ("Look at all images", partial(self.analysis.choose, split="all"))
            advice = f"No group of similar images does worse than luck can explain.\n\n{RULE}"
            self.say("No weak spot", advice, None if evaluation.split == "all" else wider)
            return
        line = self.list.verticalHeader().defaultSectionSize()
        self.list.setFixedHeight((min(len(spots), MOST_LINES) + 1) * line + 6)
        lines = [
            (spot.name, len(spot.rows), spot.f1, spot.usual_f1, max(spot.chance, 0.001))
            for spot in spots
        ]
        self.list.fill(range(len(spots)), *zip(*lines, strict=True))

    def table(self) -> Sequence[Sequence[object]]:
        return self.list.lines()

    def _show_spot(self) -> None:
        spot = self._spots[self.list.key]
        self.gallery.show_images(f"Weak spot: {spot.name}", self.evaluation, spot.rows)
