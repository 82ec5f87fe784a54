"""Files that the user asks for by name. `protection` says whether, and `writing` says how."""

from collections.abc import Iterable
from pathlib import Path

from annotator_gui.dataset.dataset import Dataset
from annotator_gui.dataset.formats.own_results import is_own_result, record_result
from annotator_gui.dataset.outputs.protection import check_result_target, could_be_read
from annotator_gui.dataset.outputs.writing import is_stream, real_path, staged
from annotator_gui.errors import UserError

__all__ = ["check_result_target", "save_result"]


def save_result(target: Path, chunks: Iterable[bytes], dataset: Dataset) -> None:
    """Write something other than labels: scores, a report, a table or a figure.

    Where the result takes long to make, call `check_result_target` beforehand as well.
    """
    check_result_target(target, dataset)
    try:
        with staged(target, chunks):
            pass
        if not is_stream(target) and (file := real_path(target)).is_relative_to(dataset.root):
            name = file.relative_to(dataset.root).as_posix()
            if could_be_read(name) and not is_own_result(dataset.root, file):
                record_result(dataset.root, name)
    except BrokenPipeError:
        raise  # the reader has seen enough, as `head` soon has
    except OSError as error:
        raise UserError(f"Cannot write {target}: {error.strerror}.") from error
