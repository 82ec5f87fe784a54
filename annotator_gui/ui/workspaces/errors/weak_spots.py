"""Groups of look-alikes on which the tagger fails."""

from collections.abc import Sequence
from functools import partial

from annotator_gui.analysis.evaluation import Evaluation
from annotator_gui.analysis.weak_spots import RULE, WeakSpot, find_weak_spots
from annotator_gui.ui.widgets.basics import down, label
from annotator_gui.ui.workspaces.errors.gallery import Gallery
from annotator_gui.ui.workspaces.errors.page import StudyPage, Work
from annotator_gui.ui.workspaces.errors.study import Study
from annotator_gui.ui.workspaces.errors.table import COUNT, RATE, Column, Table

COLUMNS = (
    Column("Group", tip="The tags most typical of the group"),
    Column("Images", COUNT),
    Column("F1", RATE, "The mean of its images' F1"),
    Column("Usual F1", RATE, "The same for all scored images with as many tags"),
    Column("Chance", "≤{:.1%}", "At most how often luck would do this to any group that was tried"),
)
MOST_LINES = 5


class WeakSpotsPage(StudyPage):
    def __init__(self, study: Study) -> None:
        super().__init__(study)
        self._spots: list[WeakSpot] = []
        self.list = Table("Weak spots", COLUMNS)
        self.gallery = Gallery(self.state, "The group's images, the worst first", chip_lines=3)
        layout = down(label(RULE, "caption", wrap=True), self.list, self.gallery, spacing=6)
        layout.setStretchFactor(self.gallery, 1)
        self.set_content(layout)
        self.list.moved.connect(self._show_spot)
        self.list.opened.connect(self.gallery.browse)
        self.follow(study.appearance.changed)

    def work(self) -> Work | None:
        if appearance := self.study.ask_for_appearance():
            return partial(find_weak_spots, appearance=appearance)
        self.say_waiting("Grouping similar images…", self.study.appearance)
        return None

    def present(self, evaluation: Evaluation, spots: list[WeakSpot]) -> None:
        self._spots = spots
        if not spots:
            wider = ("Look at all images", partial(self.study.choose, split="all"))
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
