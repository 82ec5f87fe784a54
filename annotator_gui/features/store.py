"""A dataset's vectors: read from the cache where they are known, computed where they are not."""

import hashlib
from collections import defaultdict, deque
from collections.abc import Callable, Iterator
from dataclasses import astuple, replace
from functools import partial
from itertools import accumulate
from pathlib import Path

import numpy as np

from annotator_gui.cache import CachedMatrix, Claim
from annotator_gui.dataset.dataset import Dataset
from annotator_gui.dataset.findings import joined
from annotator_gui.dataset.fingerprints import UNREADABLE, fingerprints, image_fingerprints
from annotator_gui.dataset.images import UnreadableImage
from annotator_gui.errors import Problem
from annotator_gui.features.batches import Runner, batches_of, on_this_machine
from annotator_gui.features.catalog import feature_names, is_vector_file, make_extractors
from annotator_gui.features.encoders.catalog import unprepared
from annotator_gui.features.extractor import Block, Extracted, Extractor, TrainingImages, Vectors
from annotator_gui.features.patch_grids import MOST_IMAGES, PatchGrids
from annotator_gui.locations import cache_folder
from annotator_gui.progress import SILENT, Progress

SHARED_FROM = 32_000_000  # bytes
LOOK_EVERY = 0.5  # seconds between looks at what another process has computed
MOST_IDLE_LOOKS = 30  # then it has stalled, or is busy with other images

EachVector = Iterator[tuple[str, np.ndarray | UnreadableImage]]  # by digest


class NotCached(Exception):
    """More images need computing than the caller was ready to wait for."""

    def __init__(self, features: str) -> None:
        super().__init__(features)
        self.features = features


def compute_vectors(
    dataset: Dataset,
    features: str,
    progress: Progress = SILENT,
    at_most: int | None = None,
    run: Runner = on_this_machine,
) -> Vectors:
    """One vector for each image. Every batch is cached when done, so a stopped run resumes.

    With `at_most`, raises `NotCached` rather than compute more than that many images.
    """
    digests = image_fingerprints(dataset, progress)
    groups = np.unique(np.array(digests, bytes), return_inverse=True)[1]
    if is_vector_file(features):
        key = fingerprints([Path(features).resolve()])[0]
        inputs = joined([key, *dataset.names])
        return _shared(
            dataset, features, inputs, groups, lambda: _from_file(dataset, features, key, groups)
        )
    if at_most is not None and any(map(unprepared, feature_names(features))):
        raise NotCached(features)

    extractors = make_extractors(features, training_images(dataset, digests), progress)
    inputs = joined([*(extractor.key for extractor in extractors), *dataset.names, *digests])
    extractor = next((each for each in extractors if each.patch_format), None)
    patches = None
    if extractor and len(dataset) <= MOST_IMAGES:
        patches = PatchGrids(extractor, digests, dataset.files())

    def results(extractor: Extractor, sources: dict[str, str]) -> EachVector:
        own = patches if patches and patches.extractor is extractor else None
        return each_vector(extractor, features, sources, progress, at_most, run, own)

    compute = partial(_extracted, dataset, features, extractors, digests, groups, results)
    vectors = _shared(dataset, features, inputs, groups, compute)
    if patches is None:
        return vectors
    # The cache may have kept the vectors, and dropped the far larger patches.
    rows = np.flatnonzero(vectors.readable).tolist()
    held = patches.held([digests[row] for row in rows])
    lost = {digests[row]: dataset.file(row) for row in rows if digests[row] not in held}
    deque(results(patches.extractor, lost), maxlen=0)
    return replace(
        vectors, patches=patches.take(np.where(vectors.readable, np.arange(len(dataset)), -1))
    )


def _extracted(
    dataset: Dataset,
    features: str,
    extractors: list[Extractor],
    digests: list[str],
    groups: np.ndarray,
    results: Callable[[Extractor, dict[str, str]], EachVector],
) -> Vectors:
    rows_of: dict[str, list[int]] = defaultdict(list)
    for row, digest in enumerate(digests):
        rows_of[digest].append(row)
    causes = dict.fromkeys(rows_of.pop(UNREADABLE, []), "the file cannot be read")
    widths = [sum(block.size for block in extractor.layout) for extractor in extractors]
    dtype = np.result_type(*(extractor.dtype for extractor in extractors))
    values = np.zeros((len(dataset), sum(widths)), dtype)
    for extractor, width, end in zip(extractors, widths, accumulate(widths), strict=True):
        sources = {digest: dataset.file(rows[0]) for digest, rows in rows_of.items()}
        for digest, result in results(extractor, sources):
            if isinstance(result, UnreadableImage):
                causes.update(dict.fromkeys(rows_of.pop(digest), str(result)))
            else:
                values[rows_of[digest], end - width : end] = result

    readable = np.ones(len(dataset), bool)
    readable[list(causes)] = False
    return Vectors(
        features=features,
        key="+".join(extractor.key for extractor in extractors),
        values=values,
        layout=tuple(block for extractor in extractors for block in extractor.layout),
        readable=readable,
        groups=groups,
        problems=[Problem(dataset.names[row], cause) for row, cause in sorted(causes.items())],
    )


def training_images(dataset: Dataset, digests: list[str]) -> TrainingImages:
    allowed = np.flatnonzero(dataset.labels.may_train()).tolist()
    rows = [row for row in allowed if digests[row] != UNREADABLE]
    return TrainingImages([dataset.file(row) for row in rows], [digests[row] for row in rows])


def _shared(
    dataset: Dataset,
    features: str,
    inputs: bytes,
    groups: np.ndarray,
    compute: Callable[[], Vectors],
) -> Vectors:
    """The vectors that `compute` gives for these inputs. Big ones lie in one file that all map."""
    name = hashlib.sha256(joined([str(dataset.root), features])).hexdigest()[:24]
    stored = CachedMatrix("matrices", name, hashlib.sha256(inputs).hexdigest())
    if (found := stored.read()) is None:
        vectors = compute()
        facts = [
            vectors.key,
            [astuple(block) for block in vectors.layout],
            [astuple(problem) for problem in vectors.problems],
            np.flatnonzero(~vectors.readable).tolist(),
        ]
        if vectors.values.nbytes >= SHARED_FROM:
            found = stored.write(vectors.values, facts)
        if found is None:
            return vectors
    values, (key, layout, problems, unreadable) = found
    readable = ~np.isin(np.arange(len(values)), unreadable)
    blocks = tuple(Block(*each) for each in layout)
    return Vectors(
        features, key, values, blocks, readable, groups, [Problem(*each) for each in problems]
    )


def _from_file(dataset: Dataset, features: str, key: str, groups: np.ndarray) -> Vectors:
    from annotator_gui.features.own_vectors import load_vectors

    values, found, problems = load_vectors(Path(features), dataset.names)
    layout = (Block(Path(features).name, values.shape[1], "embedding"),)
    return Vectors(features, key, values, layout, found, groups, problems)


def each_vector(
    extractor: Extractor,
    features: str,
    sources: dict[str, str],
    progress: Progress,
    at_most: int | None,
    run: Runner,
    patches: PatchGrids | None = None,
) -> EachVector:
    """Each digest's vector, or why it has none, in any order. It uses up `sources`.

    A picture is also computed if `patches` lacks its grid, which is then kept there.
    """
    table, total = extractor.table("vectors"), len(sources)
    # Sets of images that are nearly the same nearly always have the same lowest digest.
    claim_name = f"{table.name}-{min(sources, default='')}"

    def take_cached() -> Iterator[tuple[str, np.ndarray]]:
        digests = patches.held(list(sources)) if patches else list(sources)
        for key, vector in table.read(map(str.encode, digests)):
            del sources[key.decode()]
            yield key.decode(), np.frombuffer(vector, extractor.dtype)

    yield from take_cached()
    if not sources:
        return
    if at_most is not None and len(sources) > at_most:
        raise NotCached(features)
    progress.stage(extractor.title, total)
    progress.advance(total - len(sources))
    with Claim(claim_name) as claim:
        # Another process with this claim is doing these images. Follow it while it delivers them.
        claimed, idle_looks = False, 0
        while sources and not claimed and idle_looks < MOST_IDLE_LOOKS:
            claimed, missing = claim.take(LOOK_EVERY), len(sources)
            yield from take_cached()
            progress.advance(missing - len(sources))
            idle_looks = 0 if len(sources) < missing else idle_looks + 1
        if sources:
            yield from _computed(extractor, sources, patches, progress, run)


def _computed(
    extractor: Extractor,
    sources: dict[str, str],
    patches: PatchGrids | None,
    progress: Progress,
    run: Runner,
) -> EachVector:
    """As `each_vector`, but every one is computed, and written to the cache."""
    table, all_kept = extractor.table("vectors"), True
    for results in run(extractor, batches_of(extractor, sources)):
        found = {d: result for d, result in results.items() if isinstance(result, Extracted)}
        kept = not patches or patches.keep({d: each.patches for d, each in found.items()})
        kept &= table.write({d.encode(): each.vector.tobytes() for d, each in found.items()})
        if all_kept and not kept:
            all_kept = False
            progress.note(
                f"{extractor.title}: some results could not be kept in {cache_folder()}, and will "
                "be computed again when next needed. Is it full, or read-only?"
            )
        for digest, result in results.items():
            yield digest, result.vector if isinstance(result, Extracted) else result
        progress.advance(len(results))
