"""Where the app keeps its own files, and how it writes a file safely."""

import hashlib
import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import platformdirs

APP_NAME = "annotator"


def cache_folder(*parts: str) -> Path:
    """A folder for what can be computed again. It may not exist: use it through `cache`."""
    root = os.environ.get("ANNOTATOR_CACHE") or platformdirs.user_cache_dir(APP_NAME, False)
    # Clearing the cache empties this subfolder, and so never anything of the user's beside it.
    return Path(root, "computed", *parts)


def data_folder(*parts: str) -> Path:
    """A folder for what must be kept: preferences, and the edits of read-only datasets."""
    root = os.environ.get("ANNOTATOR_DATA") or platformdirs.user_data_dir(APP_NAME, False)
    folder = Path(root, *parts)
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def choice_file(kind: str, root: Path) -> Path:
    """Where something that the user chose for a dataset's folder is kept."""
    name = hashlib.sha256(os.fsencode(root.resolve())).hexdigest()[:32]
    return data_folder() / f"{kind}-{name}.json"


def resource(*parts: str) -> Path:
    """A file of `resources/`, which a wheel holds inside the package and a checkout beside it."""
    package = Path(__file__).parent
    home = package if (package / "resources").is_dir() else package.parent
    return home.joinpath("resources", *parts)


@contextmanager
def replacing(target: Path) -> Iterator[Path]:
    """Yield a path to write, which takes the place of `target` only once it is complete."""
    draft = target.with_name(f".{uuid.uuid4().hex}{target.suffix}")
    try:
        yield draft
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
