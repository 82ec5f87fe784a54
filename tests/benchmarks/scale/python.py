"""The Python interface, in a process of its own so that its peak memory can be read."""

import resource
import shutil
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

from annotator_gui import api
from tests.benchmarks.scale.folders import picture
from tests.benchmarks.scale.report import report, timed
from tests.benchmarks.sidecars import plain_loop


def main(folder, vectors, scratch):
    plain_loop(folder)  # so that both sides find the files in memory
    started = time.perf_counter()
    plain_loop(folder)
    plain, started = time.perf_counter() - started, time.perf_counter()
    dataset = api.open_dataset(folder, project=Path(scratch, "python.sqlite"))
    ours = time.perf_counter() - started
    report("open_dataset", ours, "s", "2x a plain loop", f"{ours / plain:.1f}x its {plain:.2f} s")
    with timed("predict: the fit and held-out scores", "90 s"):
        predictions = api.predict(dataset, features=vectors)
    report("  peak memory so far", _peak(), "MB", "4,000 MB")
    with timed("evaluate, with intervals", "60 s"):
        api.evaluate(dataset, predictions).as_dict()
    with timed("where"):
        api.where(dataset, "tag:tag001 AND missed:tag002", predictions)
    with timed("audit", "60 s"):
        api.audit(dataset, predictions, vectors)
    with timed("duplicates", "60 s"):
        api.duplicates(dataset)
    with timed("more_like"):
        api.more_like(dataset, dataset.names[:1], vectors)
    _search(api.index(dataset, vectors))
    with timed("tag every image", "1 s"):
        api.tag(dataset, "", add=["checked"])
    with timed("undo", "1 s"):
        api.undo(dataset)
    with timed("export as JSON Lines"):
        api.export(dataset, "jsonl", Path(scratch, "labels.jsonl"))
    report("Peak memory", _peak(), "MB", "4,000 MB")
    _add_images(Path(folder), Path(scratch, "python.sqlite"))


def _search(vectors):
    """The supplied vectors stand in for SigLIP's, which are as wide and take as long to search."""
    from annotator_gui.analysis import search
    from annotator_gui.features.encoders import weights
    from annotator_gui.features.extractor import Block

    if weights.find(weights.SIGLIP):
        block = Block(weights.SIGLIP.name, vectors.values.shape[1], "embedding")
        vectors = replace(vectors, layout=(block,))
        for name in ("Text search, loading the model", "Text search, with new words"):
            with timed(name, "150 ms"):
                search.by_text(vectors, f"boat number {time.time_ns() % 10**6}")


def _add_images(folder, project):
    """On the cheapest features, since supplied vectors cannot grow."""
    from annotator_gui.features.batches import on_this_machine
    from annotator_gui.features.store import compute_vectors

    computed = []

    def counting(extractor, batches):
        computed.extend(map(len, batches))
        return on_this_machine(extractor, batches)

    compute_vectors(api.open_dataset(folder, project=project), "miniatures")
    added = Path(tempfile.mkdtemp(dir=folder))
    try:
        for number in range(100):
            picture(time.time_ns(), (192, 128)).save(added / f"{number}.jpg")
        dataset = api.open_dataset(folder, project=project)
        compute_vectors(dataset, "miniatures", run=counting)
    finally:
        shutil.rmtree(added)
    report("Computed after adding 100 images", sum(computed), "images", "100")


def _peak():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000


if __name__ == "__main__":
    main(*sys.argv[1:])
