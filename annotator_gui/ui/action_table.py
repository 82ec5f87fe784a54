"""Every action, declared once. Menus, shortcuts and the shortcut sheet all come from here."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Action:
    name: str
    text: str
    keys: str = ""  # alternatives are separated by " | "; Ctrl is Cmd on macOS
    checkable: bool = False
    needs_dataset: bool = True
    # Its keys work only within the widgets given to `Actions.attach`, so they can be bare letters.
    local: bool = False
    hint: str = ""  # for the shortcut sheet, in place of keys that a widget reads for itself


SEPARATOR = None

# A group whose title has an & is a menu. The others appear on the shortcut sheet alone.
GROUPS: dict[str, list[Action | None]] = {
    "&File": [
        Action("open", "Open folder…", "Ctrl+O", needs_dataset=False),
        Action("demo", "Open the demo", needs_dataset=False),
        Action("choose-labels", "Open with labels from…", "Ctrl+Shift+O", needs_dataset=False),
        Action("unpack", "Unpack pictures from Parquet…", needs_dataset=False),
        Action("reopen", "Read the folder again", "Ctrl+Shift+R"),
        SEPARATOR,
        Action("save", "Save to your label files", "Ctrl+S"),
        Action("export", "Export labels…", "Ctrl+E"),
        Action("import", "Import changes…", "Ctrl+I"),
        SEPARATOR,
        Action("load-predictions", "Load a model's predictions…", "Ctrl+Shift+P"),
        Action("report", "Write the error report…", "Ctrl+R"),
        SEPARATOR,
        Action("problems", "Problems…"),
        Action("cache", "Cache…", needs_dataset=False),
        SEPARATOR,
        Action("quit", "Quit", "Ctrl+Q", needs_dataset=False),
    ],
    "&Edit": [
        Action("undo", "Undo", "Ctrl+Z"),
        Action("redo", "Redo", "Ctrl+Shift+Z | Ctrl+Y"),
        Action("history", "History…", "Ctrl+Shift+H"),
        SEPARATOR,
        Action("copy-tags", "Copy tags", "Ctrl+C"),
        Action("paste-tags", "Paste tags", "Ctrl+V"),
        Action("exclude", "Exclude, or bring back", "Ctrl+Del"),
        Action("revert", "Revert this image", "Ctrl+Backspace"),
        SEPARATOR,
        Action("bulk", "Edit many images…", "Ctrl+B"),
        Action("bulk-accept", "Accept suggestions above a confidence…"),
        Action("bulk-finish", "Finish labelling many images…"),
        Action("bulk-split", "Draw a stratified split…"),
        Action("vocabulary", "Add, rename, merge or delete tags…", "Ctrl+K"),
        SEPARATOR,
        Action("select-all", "Select all images on show", "Ctrl+A"),
    ],
    "Tagging, in the grid or the inspector": [
        Action("move", "Move between images", hint="Arrows"),
        Action("tick", "Tick or untick a suggestion", hint="1 to 9"),
        Action("confirm", "Confirm the ticked tags and move on", "Return | Enter", local=True),
        Action("add-tag", "Add a tag", hint="Type it, then Enter"),
        Action("type-tag", "Add a tag that starts with a digit or a sign", "Ins | #", local=True),
        Action("remove-tag", "Remove the highlighted tag", "Del | Backspace", local=True),
        Action("tag-above", "Highlight the tag above", "Alt+Up", local=True),
        Action("tag-below", "Highlight the tag below", "Alt+Down", local=True),
        Action("find-part", "Find a part of the picture in the others", hint="Drag a box on it"),
        Action("next-unlabelled", "Next unlabelled image", "Space", local=True),
    ],
    "&View": [
        Action("filter", "Filter", "Ctrl+F"),
        Action("back", "Back", "Alt+Left"),
        Action("search", "Search by text", "Ctrl+Shift+F"),
        Action("more-like-this", "More like this", "Ctrl+L"),
        Action("where", "Zoom to where a tag is", "F3"),
        Action("refresh", "Apply the filter again", "F5"),
        SEPARATOR,
        Action("workspace-Browse", "Browse", "Ctrl+1"),
        Action("workspace-Errors", "Errors", "Ctrl+2"),
        Action("workspace-Review", "Review", "Ctrl+3"),
        Action("workspace-Clusters", "Clusters", "Ctrl+4"),
        Action("workspace-Lab", "Lab", "Ctrl+5"),
        SEPARATOR,
        Action("larger", "Larger thumbnails", "Ctrl++ | Ctrl+="),
        Action("smaller", "Smaller thumbnails", "Ctrl+-"),
        Action("rule", "Compare with the top 5, not the suggested set", "Ctrl+T", checkable=True),
        Action("facets", "Switch the sidebar between tags and fields", "Ctrl+D"),
        Action("image-fields", "Show this image's fields", "Ctrl+Shift+D", checkable=True),
        Action("boxes", "Show imported boxes", "Ctrl+Shift+B", checkable=True),
        Action("why", "Show the Why panel", "Ctrl+J", checkable=True),
        Action("why-large", "Enlarge the Why panel", "Ctrl+Shift+J", checkable=True),
        SEPARATOR,
        Action("appearance-system", "Follow the system's colours", "", True, needs_dataset=False),
        Action("appearance-light", "Light", "", True, needs_dataset=False),
        Action("appearance-dark", "Dark", "", True, needs_dataset=False),
    ],
    "&Model": [
        Action("encoders", "Pretrained encoders…"),
        Action("settings", "Settings…", "Ctrl+,"),
        Action("learn-from", "Learn from another dataset…"),
        Action("learn-here", "Learn from this dataset again"),
        Action("select-dimensions", "Run genetic selection for two-level clustering"),
        Action("cancel", "Cancel background work", "Ctrl+.", needs_dataset=False),
    ],
    "&Help": [
        Action("shortcuts", "Keyboard shortcuts", "F1", needs_dataset=False),
        Action("log", "Open the log", needs_dataset=False),
        Action("about", "About Annotator", needs_dataset=False),
    ],
    "Review": [
        Action("review-queue-1", "Suspected errors", "Alt+1", local=True),
        Action("review-fix", "Fix the suspected error", "F", local=True),
        Action("review-keep", "Keep the label, and never ask again", "K", local=True),
        Action("review-queue-2", "One tag at a time", "Alt+2", local=True),
        Action("review-tag", "Choose the tag", "T", local=True),
        Action("review-tick", "Tick or untick an image", "Space", local=True),
        Action("review-all", "Tick all or none", "A", local=True),
        Action("review-close-ups", "Show or hide close-ups", "C", local=True),
        Action("review-page", "Confirm the page", "Enter | Return", local=True),
        Action("review-queue-3", "Label next", "Alt+3", local=True),
        Action("review-skip", "Skip the image", "Space", local=True),
        Action("review-queue-4", "Duplicates", "Alt+4", local=True),
        Action("review-copy", "Choose a copy, and a group", hint="Arrows"),
        Action("review-keep-one", "Keep this copy and exclude the rest", "K", local=True),
        Action("review-merge", "Give every copy the tags of them all", "M", local=True),
        Action("review-dismiss", "Keep all: they are not duplicates", "N", local=True),
    ],
    "Lab": [
        Action("lab-next", "Next step", "Right | PgDown", local=True),
        Action("lab-back", "Previous step", "Left | PgUp", local=True),
        Action("lab-play", "Play or pause", "P", local=True),
        Action("present", "Present on the whole screen", "F11", local=True),
    ],
}
