"""Looking after the cache, which may hold too many files for the window to wait on."""

from annotator_gui import cache
from annotator_gui.jobs.context import WorkerContext
from annotator_gui.progress import Progress


def trim(context: WorkerContext, progress: Progress) -> int:
    """Returns the size of what is left, in bytes."""
    cache.trim_cache()
    return cache.cache_size()


def clear(context: WorkerContext, progress: Progress) -> int:
    progress.stage("Clearing the cache")
    cache.clear_cache()
    return cache.cache_size()
