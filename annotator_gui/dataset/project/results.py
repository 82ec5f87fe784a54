"""Results that took long to compute and belong with the project, not in a cache."""

from annotator_gui.dataset.dataset import Dataset
from annotator_gui.dataset.project.database import reading, writing
from annotator_gui.dataset.project.home import make_writable


def keep(dataset: Dataset, name: str, data: bytes) -> None:
    """Store `data`, replacing any of that name. This is not a step, and is not undone."""
    make_writable(dataset)
    with writing(dataset.project_file) as database:
        database.execute("INSERT OR REPLACE INTO results VALUES (?, ?)", (name, data))


def kept(dataset: Dataset, name: str) -> bytes | None:
    with reading(dataset.project_file) as database:
        found = database.execute("SELECT data FROM results WHERE name = ?", (name,)).fetchone()
    return found and found[0]
