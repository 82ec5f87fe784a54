"""What plugs into the window. A new workspace, explanation or plug-in is one line here."""

from collections.abc import Callable

from annotator_gui.ui.places import PluginPlaces
from annotator_gui.ui.plugins import genetic_selection
from annotator_gui.ui.plugins.bookmarks import Bookmarks
from annotator_gui.ui.plugins.cache import CacheControls
from annotator_gui.ui.plugins.editing.commands import EditCommands
from annotator_gui.ui.plugins.encoders import EncoderControls
from annotator_gui.ui.plugins.exchange import ImportExportCommands
from annotator_gui.ui.plugins.filtering import install_filter
from annotator_gui.ui.plugins.grouping import GroupMenu
from annotator_gui.ui.plugins.saving.commands import SaveCommands
from annotator_gui.ui.plugins.saving.folder_watcher import FolderWatcher
from annotator_gui.ui.plugins.search import SearchControls
from annotator_gui.ui.plugins.teaching import LearnFromCommands
from annotator_gui.ui.plugins.unpacking import UnpackCommands
from annotator_gui.ui.state.app_state import AppState
from annotator_gui.ui.why.clusters.route import RoutePage
from annotator_gui.ui.why.ridge.panel import WhyThisTag
from annotator_gui.ui.why.tree.panel import TreePanel
from annotator_gui.ui.widgets.tabs import Tab
from annotator_gui.ui.workspaces.clusters.workspace import ClustersWorkspace
from annotator_gui.ui.workspaces.errors import files
from annotator_gui.ui.workspaces.errors.workspace import ErrorsWorkspace
from annotator_gui.ui.workspaces.lab.workspace import LabWorkspace
from annotator_gui.ui.workspaces.review.workspace import ReviewWorkspace

# These follow Browse, which is part of the shell.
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

# Each is called once with the finished window's places, to bind its actions and add its controls.
PLUGINS: list[Callable[[AppState, PluginPlaces], object]] = [
    install_filter,
    EditCommands,
    SaveCommands,
    FolderWatcher,
    files.install,
    ImportExportCommands,
    genetic_selection.install,
    EncoderControls,
    GroupMenu,
    UnpackCommands,
    LearnFromCommands,
    SearchControls,
    CacheControls,
    Bookmarks,
]
