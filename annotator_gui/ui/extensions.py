"""What plugs into the window. A new workspace, explanation or feature is one line here."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from annotator_gui.ui.clusters import selecting
from annotator_gui.ui.clusters.route import RoutePage
from annotator_gui.ui.clusters.workspace import ClustersWorkspace
from annotator_gui.ui.editing.commands import EditCommands
from annotator_gui.ui.encoders import Encoders
from annotator_gui.ui.errors import files
from annotator_gui.ui.errors.workspace import ErrorsWorkspace
from annotator_gui.ui.exchange import Exchange
from annotator_gui.ui.filtering import install_filter
from annotator_gui.ui.lab.workspace import LabWorkspace
from annotator_gui.ui.review.workspace import ReviewWorkspace
from annotator_gui.ui.ridge.panel import WhyThisTag
from annotator_gui.ui.ridge.teaching import Teaching
from annotator_gui.ui.search import Search
from annotator_gui.ui.shell.bookmarks import Bookmarks
from annotator_gui.ui.shell.cache import CacheKeeping
from annotator_gui.ui.shell.tabs import Tab
from annotator_gui.ui.tree.panel import TreePanel

if TYPE_CHECKING:
    from annotator_gui.ui.window import Window


# After Browse, in this order: Errors, Review, Clusters, Lab.
WORKSPACES: list[Tab] = [
    Tab("Errors", ErrorsWorkspace, "Where the model fails, and why"),
    Tab("Review", ReviewWorkspace, "The labels most worth a look", panels=("inspector",)),
    Tab("Clusters", ClustersWorkspace, "Groups by looks, then by tags", panels=("inspector",)),
    Tab("Lab", LabWorkspace, "How the methods work, step by step", panels=()),
]

# Pages of the Why panel, each explaining the selected image: the tree first.
EXPLANATIONS: list[Tab] = [
    Tab("Hyperplane tree", TreePanel, "The tree of SVMs that is built for this image"),
    Tab("Cluster route", RoutePage, "This image's way through the two levels of clusters"),
    Tab("Why this tag?", WhyThisTag, "The labelled images that pushed a tag up and down"),
]

# Each is called once with the finished window, to bind its actions and add its controls.
FEATURES: list[Callable[["Window"], object]] = [
    install_filter,
    EditCommands,
    files.install,
    lambda window: Exchange(window.state),
    selecting.install,
    Encoders,
    lambda window: Teaching(window.state),
    Search,
    lambda window: CacheKeeping(window.state),
    lambda window: Bookmarks(window.state, window.desk.workspaces.tabs),
]
