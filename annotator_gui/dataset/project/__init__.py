"""The project file: a journal of edits that is replayed on the labels that it began with."""

from annotator_gui.dataset.project.differences import (
    Conflict,
    changes_of,
    conflicts,
    edited,
    imported_labels,
    pending_renames,
    unedited_labels,
    unsaved,
)
from annotator_gui.dataset.project.editor import Change, Editor
from annotator_gui.dataset.project.edits import (
    AddTag,
    Answer,
    AssignSplit,
    Complete,
    DeleteTag,
    Edit,
    Exclude,
    Mark,
    RenameTag,
    Revert,
    SetTags,
    Settle,
    TakePlace,
    answer_pairs,
    rows_of,
)
from annotator_gui.dataset.project.home import project_file_for
from annotator_gui.dataset.project.identity import changed_since_opening
from annotator_gui.dataset.project.playback import replay
from annotator_gui.dataset.project.recording import record_images
from annotator_gui.dataset.project.results import keep, kept

__all__ = [
    "AddTag",
    "Answer",
    "AssignSplit",
    "Change",
    "Complete",
    "Conflict",
    "DeleteTag",
    "Edit",
    "Editor",
    "Exclude",
    "Mark",
    "RenameTag",
    "Revert",
    "SetTags",
    "Settle",
    "TakePlace",
    "answer_pairs",
    "changed_since_opening",
    "changes_of",
    "conflicts",
    "edited",
    "imported_labels",
    "keep",
    "kept",
    "pending_renames",
    "project_file_for",
    "record_images",
    "replay",
    "rows_of",
    "unedited_labels",
    "unsaved",
]
