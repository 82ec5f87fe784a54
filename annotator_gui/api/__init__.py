"""The Python interface. The command line calls these same functions.

from annotator_gui import api

dataset = api.open_dataset("photos")
predictions = api.predict(dataset)
print(api.top_tags(predictions, 0))
"""

from annotator_gui.analysis.evaluation import Scope
from annotator_gui.analysis.predictions_file import read_predictions
from annotator_gui.api.editing import (
    export,
    history,
    import_changes,
    plan_save,
    redo,
    save,
    settle,
    tag,
    undo,
    unpack,
)
from annotator_gui.api.finding import (
    audit,
    duplicates,
    facts_about,
    locate,
    more_like,
    search,
    where,
)
from annotator_gui.api.models import cluster, fit, index, predict, select_dimensions, top_tags
from annotator_gui.api.scores import compare, evaluate, write_report
from annotator_gui.dataset.dataset import Dataset
from annotator_gui.dataset.field_catalog import field_named
from annotator_gui.dataset.formats.export import plan_export, write_export
from annotator_gui.dataset.formats.reading import LabelSource
from annotator_gui.dataset.opening import open_dataset, plan_import
from annotator_gui.dataset.project import Editor, conflicts, unsaved
from annotator_gui.demo import draw_demo
from annotator_gui.errors import UserError
from annotator_gui.predictions import Predictions
from annotator_gui.progress import Progress

__all__ = [
    "Dataset",
    "Editor",
    "LabelSource",
    "Predictions",
    "Progress",
    "Scope",
    "UserError",
    "audit",
    "cluster",
    "compare",
    "conflicts",
    "draw_demo",
    "duplicates",
    "evaluate",
    "export",
    "facts_about",
    "field_named",
    "fit",
    "history",
    "import_changes",
    "index",
    "locate",
    "more_like",
    "open_dataset",
    "plan_export",
    "plan_import",
    "plan_save",
    "predict",
    "read_predictions",
    "redo",
    "save",
    "search",
    "select_dimensions",
    "settle",
    "tag",
    "top_tags",
    "undo",
    "unpack",
    "unsaved",
    "where",
    "write_export",
    "write_report",
]
