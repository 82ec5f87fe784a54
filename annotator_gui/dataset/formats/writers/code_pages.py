"""Exporting labels whose code page was guessed, so that a wrong guess harms no file.

Text that is written in the code page in which it was read has its old bytes again, however it
looked in between. Where the user has named the code page, all is written as UTF-8.
"""

from pathlib import Path

from annotator_gui.dataset.dataset import Imported
from annotator_gui.dataset.formats.files import as_unicode, code_page_name
from annotator_gui.dataset.formats.writers.draft import Draft
from annotator_gui.errors import UserError

GARBLED = "the code page is a guess, and some tags look garbled: give their --encoding first"


def looks_garbled(imported: Imported) -> bool:
    """Whether the code page is a guess, and by the look of the tags a wrong one."""
    return imported.encoding_is_guessed and any("garbled" in d.cause for d in imported.doubts)


def remarks_on_guess(imported: Imported) -> list[str]:
    """For whoever writes text that came through the code page."""
    advice = "If the tags look garbled, give their --encoding first."
    return [f"{_guess(imported)}. {advice}"] if imported.encoding_is_guessed else []


def _guess(imported: Imported) -> str:
    return f"The labels were read as {code_page_name(imported.encoding)}, which is a guess"


def keep_code_page(draft: Draft, updates_source: bool) -> None:
    """Re-encode the draft's files that hold the user's labels, or raise `UserError`."""
    imported = draft.dataset.imported
    if not imported.encoding_is_guessed:
        return
    guess = _guess(imported)
    texts = {f: text for f, data in draft.files.items() if (text := as_unicode(data))}
    old = {file: _content_of(file) for file, text in texts.items() if not text.isascii()}
    if not old:
        return
    is_in_dataset = any(file.is_relative_to(draft.dataset.root) for file in old)
    if looks_garbled(imported) and (updates_source or is_in_dataset):
        raise UserError(f"{guess}, and some tags look garbled. Give their --encoding first.")
    for file, content in old.items():
        joins_the_others = updates_source and content.isascii() and file.suffix != ".xmp"
        if as_unicode(content) is None or joins_the_others:
            try:
                draft.files[file] = texts[file].encode(imported.encoding)
            except UnicodeEncodeError as error:
                raise UserError(
                    f"{guess}, and “{error.object[error.start : error.end]}” cannot be written in "
                    f"it. If the tags look right, give --encoding {imported.encoding}."
                ) from None
    draft.losses += remarks_on_guess(imported)


def _content_of(file: Path) -> bytes:
    return file.read_bytes() if file.is_file() else b""
