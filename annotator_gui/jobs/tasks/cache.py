"""Looking after the cache, which may hold too many files for the window to wait on."""

from annotator_gui import cache
from annotator_gui.jobs.workbench import Workbench
from annotator_gui.progress import Progress


def trim(workbench: Workbench, progress: Progress) -> int:
    """Returns the size of what is left, in bytes."""
    cache.trim_cache()
    return cache.cache_size()


def clear(workbench: Workbench, progress: Progress) -> int:
    progress.stage("Clearing the cache")
    cache.clear_cache()
    return cache.cache_size()
