"""Running an extractor over files, a batch at a time: on this machine, or on a Dask cluster."""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import islice
from pathlib import Path

from threadpoolctl import threadpool_limits

from annotator_gui.dataset.images import UnreadableImage, load_image
from annotator_gui.errors import UserError
from annotator_gui.features.extractor import Extracted, Extractor

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
CONNECT_SECONDS = 10
IN_FLIGHT = 1024  # batches: enough to fill a large cluster, without a future for every image

Batch = dict[str, str]  # paths by digest
Results = dict[str, Extracted | UnreadableImage]
Runner = Callable[[Extractor, list[Batch]], Iterator[Results]]


def batches_of(extractor: Extractor, sources: Batch) -> list[Batch]:
    pending, size = list(sources.items()), extractor.batch_size
    return [dict(pending[at : at + size]) for at in range(0, len(pending), size)]


def extract_batch(extractor: Extractor, batch: Batch) -> Results:
    results: Results = {}
    images = {}
    for digest, path in batch.items():
        try:
            images[digest] = load_image(Path(path), extractor.decode_size)
        except UnreadableImage as error:
            results[digest] = error
    if images:
        extracted = extractor.extract_with_patches(list(images.values()))
        results.update(zip(images, extracted, strict=True))
    return results


def on_this_machine(extractor: Extractor, batches: list[Batch]) -> Iterator[Results]:
    with threadpool_limits(1):
        pool = ThreadPoolExecutor(CORES)
        try:
            yield from pool.map(partial(extract_batch, extractor), batches)
        finally:
            pool.shutdown(cancel_futures=True)


def on_cluster(scheduler: str, extractor: Extractor, batches: list[Batch]) -> Iterator[Results]:
    """Dask runs a lost worker's batches again elsewhere."""
    try:
        import distributed
    except ImportError as error:
        raise UserError('--scheduler needs Dask: pip install ".[cluster]"') from error

    try:
        client = distributed.Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise UserError(f"No Dask scheduler answers at {scheduler}.") from error
    with client:
        # A task's result, unlike scattered data, can be made again if its worker is lost.
        shared = client.submit(lambda: extractor, pure=False)
        waiting = (client.submit(_extract_there, shared, batch, pure=False) for batch in batches)
        running = distributed.as_completed(islice(waiting, IN_FLIGHT), loop=client.loop)
        try:
            for future in running:
                yield future.result()
                running.update(islice(waiting, 1))
        except (distributed.KilledWorker, distributed.CancelledError, ImportError) as error:
            cause = str(error).partition("\n")[0]
            raise UserError(f"The cluster gave up; what it did is kept. {cause}") from error


def _extract_there(extractor: Extractor, batch: Batch) -> Results:
    if not any(Path(path).exists() for path in batch.values()):
        raise UserError(f"The cluster's workers cannot see {next(iter(batch.values()))}.")
    with threadpool_limits(1):
        return extract_batch(extractor, batch)
