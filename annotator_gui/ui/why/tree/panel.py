"""The Why panel's page for the hyperplane tree."""

from functools import partial
from itertools import pairwise

from annotator_gui.jobs.tasks import tree
from annotator_gui.jobs.tasks.lab import Explained, Question
from annotator_gui.ui.state.app_state import AppState
from annotator_gui.ui.why.tree.top_tags import TopTags
from annotator_gui.ui.why.tree.view import TreeView
from annotator_gui.ui.widgets.answer_view import AnswerView
from annotator_gui.ui.widgets.basics import across, button, down, framed, label, tooltip
from annotator_gui.ui.widgets.figures import ask_to_save_figure
from annotator_gui.ui.widgets.page import Page
from annotator_gui.ui.widgets.teacher_note import TeacherNote

LEGEND = (
    "These are the hyperplane tree's own tags, whichever model is in use.\n"
    "The blue line is the image's path to its likeliest group, and grey branches were passed by. "
    "A node shows its main tags, how many images it holds, and their tag entropy H. A branch shows "
    "its probability above and the SVM's margin below."
)
# For more images than this, the trees' features take too much time and memory to start unasked.
DRAWN_UNASKED = 200_000
BYTES_PER_IMAGE = 6000


class TreePanel(Page):
    def __init__(self, state: AppState) -> None:
        super().__init__(state)
        self.view, self.top_tags = TreeView(state), TopTags()
        self.explained: Explained | None = None
        self._wanted = False
        title = label("The tree's own top 5", "muted")
        title.setToolTip(tooltip(LEGEND))
        save = partial(ask_to_save_figure, self.view, "hyperplane-tree", state)
        tools = [
            button("−", partial(self.view.zoom_by, -1), "quiet", "Zoom out"),
            button("+", partial(self.view.zoom_by, 1), "quiet", "Zoom in, or scroll. Drag to pan."),
            button("Fit", self.view.fit, "quiet", "The path, and what else there is room for"),
            button("Open all", self.view.open_all, "quiet", "Every branch"),
            button("Save…", save, "quiet", "As PNG or SVG"),
        ]
        tools[0].setAccessibleName("Zoom out")
        tools[1].setAccessibleName("Zoom in")
        self.bar = across(title, 8, self.top_tags, *tools, spacing=0, margins=(12, 0, 6, 0))
        content = framed(down(self.bar, self.view, spacing=0))
        self.answer_view = AnswerView(state, content, self.invalidate)
        self.setLayout(down(TeacherNote(self, state.document), self.answer_view, spacing=0))
        for first, second in pairwise([self.view, *tools]):
            self.setTabOrder(first, second)
        self.follow(state.view.current_changed, state.modelling.recipe_changed)
        self.follow(state.document.labels_changed, state.modelling.hurry_changed)
        state.document.opened.connect(self.view.clear)

    def refresh(self) -> None:
        if (row := self.state.view.current) is None:
            self.answer_view.say(
                "Select an image", "The tree that is built for it will be drawn here."
            )
        elif self.state.modelling.in_a_hurry:
            self.answer_view.say("The tree will follow the first suggestions")
        elif (images := len(self.state.document.dataset)) > DRAWN_UNASKED and not self._wanted:
            self.answer_view.say(
                "Trees are drawn on request for so many images",
                f"Each of the {images:,} pictures must be read once, and they then take about "
                f"{images * BYTES_PER_IMAGE / 1e9:.0f} GB of memory.",
                ("Draw trees", self._want),
            )
        else:
            question = Question(self.state.modelling.recipe_for(tree.METHOD), row)
            self.answer_view.ask(tree.grow, question, on_result=self._show)

    def _want(self) -> None:
        self._wanted = True
        self.invalidate()

    def _show(self, explained: Explained) -> None:
        self.explained = explained
        self.top_tags.show_tags(explained)
        self.view.show_tree(explained.explanation, explained.tags, explained.image)
