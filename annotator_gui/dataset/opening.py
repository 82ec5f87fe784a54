"""From a folder to a dataset: list it, read its labels, and put the user's edits on top."""

from collections.abc import Sequence
from pathlib import Path

from annotator_gui.dataset.dataset import Dataset
from annotator_gui.dataset.formats.detection import read_labels
from annotator_gui.dataset.formats.reading import LabelSource
from annotator_gui.dataset.listing import list_files
from annotator_gui.dataset.project import project_file_for, replay
from annotator_gui.errors import UserError
from annotator_gui.progress import SILENT, Progress


def open_dataset(
    path: str | Path,
    *,
    labels: str | Path | LabelSource | None = None,
    tags: Sequence[str] | None = None,
    project: str | Path | None = None,
    progress: Progress = SILENT,
) -> Dataset:
    """Open a folder of images. Nothing is written to it.

    `labels` is the label file or folder, where detection is not enough; `tags` is more
    vocabulary, for tags that no image has yet; `project` is the file that keeps the edits.
    """
    root = Path(path).expanduser().resolve()
    if not root.is_dir():
        cause = "is a file: give the folder of images" if root.exists() else "does not exist"
        raise UserError(f"{path} {cause}.")
    listing = list_files(root, progress)
    if not listing.images:
        raise UserError(f"There are no images in {path}.")
    imported = read_labels(listing, Path(labels) if isinstance(labels, str) else labels, progress)
    imported.labels.add_tags(tags or ())
    dataset = Dataset(
        root=root,
        names=listing.images,
        imported=imported,
        labels=imported.labels.copy(),
        project_file=Path(project).resolve() if project else project_file_for(root),
        problems=[*listing.problems, *imported.problems],
    )
    replay(dataset, progress)
    return dataset
