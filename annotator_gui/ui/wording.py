"""Messages from below the window name a command's options. This names the window's controls."""

import re

CHOOSER = "“Open with labels from…”"
_REWORDINGS = {
    r"(?<=chosen for this folder) in the window": "",
    r"([Gg])ive (their|its) --encoding( first)?": rf"\1ive \2 encoding in {CHOOSER}\3",
    r"give one with --(?:image|tag)-column": f"choose one in {CHOOSER}",
    r"give --(?:tag-column|encoding) (.+?)(?=\.?$)": rf"choose \1 in {CHOOSER}",
    r"--labels (?=reads it)": f"choosing it in {CHOOSER} ",
    r"to which --tag-separator": "to which a separator",
    r"which are given with --predictions": "and not labels",
    r"take them in with `annotator import[^`]*`": "the banner offers to take them in",
    r"`annotator tag --confirm` on it": "“Keep the edits”",
}


def for_window(message: str) -> str:
    for pattern, words in _REWORDINGS.items():
        message = re.sub(pattern, words, message, flags=re.MULTILINE)
    return message
