"""Finding a folder's labels: open them where that is beyond doubt, and otherwise ask."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np

from annotator_gui.dataset.dataset import Imported
from annotator_gui.dataset.formats.accounting import (
    account_for_files,
    grouped,
    set_aside_orphans,
    skipped_files,
)
from annotator_gui.dataset.formats.assembly import MAX_IMAGES, assemble, check_count
from annotator_gui.dataset.formats.candidates import Candidate, add_other_fields, candidates_of
from annotator_gui.dataset.formats.choice import chosen_source
from annotator_gui.dataset.formats.names import ImageIndex
from annotator_gui.dataset.formats.own_exports import exported_files
from annotator_gui.dataset.formats.own_results import recorded_results
from annotator_gui.dataset.formats.readers.catalog import LAST_RESORTS, OPTIONS, READERS
from annotator_gui.dataset.formats.readers.folders import are_plainly_classes
from annotator_gui.dataset.formats.reading import NO_LABELS, LabelSource
from annotator_gui.dataset.formats.remembered import Remembered
from annotator_gui.dataset.formats.search import Search
from annotator_gui.dataset.formats.tag_lists import SEPARATORS
from annotator_gui.dataset.formats.weighing import (
    OPTION_NAMES,
    best_of,
    question_between,
    ranked,
    set_aside,
)
from annotator_gui.dataset.listing import Listing
from annotator_gui.errors import Problem, UserError
from annotator_gui.garbage import collector_paused
from annotator_gui.progress import SILENT, Progress

# Keywords in fewer images than this may be strays from the images' makers.
SPARSE_KEYWORDS = 0.25
WITHOUT_TEXT = (NO_LABELS, "folders")


def read_labels(
    listing: Listing, labels: Path | LabelSource | None = None, progress: Progress = SILENT
) -> Imported:
    """The labels that were asked for, or else those found in the dataset's folder."""
    check_count(len(listing.images), MAX_IMAGES, "images")
    if (source := source_for(listing.root, labels)) != LabelSource.of(labels):
        progress.note("Using the labels that were chosen for this folder in the window.")
    _check(source, listing.root)
    remembered = Remembered(listing, source)
    if not (imported := remembered.recall()):
        # Reading makes objects by the 100,000 and no cycles, so looking for those is time wasted.
        with collector_paused():
            imported = read_afresh(listing, source, progress).imported
        remembered.keep(imported)
    return imported


def source_for(root: Path, labels: Path | LabelSource | None) -> LabelSource:
    source = LabelSource.of(labels)
    return (source == LabelSource() and chosen_source(root)) or source


def find_candidates(
    listing: Listing, source: LabelSource, progress: Progress = SILENT
) -> tuple[list[Candidate], list[Problem]]:
    """Everything that a user might choose, the likeliest first, and why other files are not."""
    _check(source, listing.root)
    search = _search(listing, source, progress)
    found = ranked(_in_files(search))
    found.sort(key=lambda candidate: candidate.guessed)
    if source == LabelSource():
        found += _read(search, *LAST_RESORTS)
    rest = _unlabelled(listing).imported
    account_for_files(rest, search, are_settled=False)
    return found, rest.problems + rest.unused


def options_of(format_: str) -> tuple[str, ...]:
    """The attributes of a `LabelSource` that a format obeys, besides where its files are."""
    return () if format_ in WITHOUT_TEXT else (*OPTIONS.get(format_, ()), "encoding")


def _disobeyed(source: LabelSource, format_: str) -> str:
    """The first option that was given and that the format has no use for, or ""."""
    names = OPTION_NAMES | {"encoding": "--encoding"}
    obeyed = options_of(format_)
    return next((names[n] for n in names if getattr(source, n) and n not in obeyed), "")


def _check(source: LabelSource, root: Path) -> None:
    for name, known in ((source.format, [*READERS, NO_LABELS]), (source.separator, SEPARATORS)):
        if name and name not in known:
            raise UserError(f"“{name}” is not one of these: {' '.join(known)}")
    option = _disobeyed(source, source.format) if source.format else ""
    if source.format in (NO_LABELS, *LAST_RESORTS) and any(
        p.resolve() != root for p in source.paths
    ):
        option = "--labels"
    if option:
        raise UserError(f"{option} does not apply to the format “{source.format}”.")


def read_afresh(
    listing: Listing,
    source: LabelSource,
    progress: Progress = SILENT,
    stand_ins: Mapping[Path, Path] | None = None,
) -> Candidate:
    """As `read_labels`, from no cache. Each of `stand_ins` is read in place of its key."""
    if source.format == NO_LABELS:
        (nothing := _unlabelled(listing)).imported.problems = skipped_files(listing)
        return nothing
    exports = [] if source.paths or source.format else exported_files(listing)
    ours = {name for names in (*exports, recorded_results(listing.root)) for name in names}
    theirs = [name for name in listing.others if name not in ours] if ours else None
    search = _search(
        listing if theirs is None else replace(listing, others=theirs), source, progress, stand_ins
    )
    chosen = _from_files(search)
    are_settled = chosen is not None
    # Beside a label file that could not be read, folder names would pass for what it holds.
    if not chosen and not search.damaged and "" in search.folders and not source.format:
        chosen = _from_images(search)
    for names in exports:
        if not chosen:
            exported = replace(listing, others=sorted(set(names).intersection(listing.others)))
            if chosen := _from_files(_search(exported, source, progress, stand_ins)):
                are_settled, ours = True, ours.difference(names)
    if not chosen and source != LabelSource():
        problems = search.damaged + search.passed_over + search.unused
        place = ", ".join(map(str, source.paths or [listing.root]))
        wanted = f"{source.format} labels" if source.format else "labels"
        raise UserError(f"{problems[0]}." if problems else f"Found no {wanted} in {place}.")
    chosen = chosen or _unlabelled(listing)
    imported = chosen.imported
    add_other_fields(imported, search)
    imported.outside = search.outside()
    account_for_files(imported, search, are_settled)
    saved = ours.intersection(listing.others) if ours else ()
    imported.unused += grouped(Problem(name, "Annotator saved it") for name in sorted(saved))
    imported.problems[:0] = imported.doubts
    return chosen


def _search(
    listing: Listing,
    source: LabelSource,
    progress: Progress,
    stand_ins: Mapping[Path, Path] | None = None,
) -> Search:
    progress.stage("Reading labels")
    search = Search(listing, ImageIndex(listing.root, listing.images), source, progress)
    search.stand_ins = {search.name(file): str(other) for file, other in (stand_ins or {}).items()}
    set_aside_orphans(search)
    return search


def _from_files(search: Search) -> Candidate | None:
    """The labels that the searched files give, if any."""
    found = _in_files(search)
    telling = [candidate for candidate in found if found[1:] and candidate.labelled.any()] or found
    if not (likely := [candidate for candidate in telling if not candidate.guessed] or telling):
        return None
    # A column of unknown meaning is no better evidence than a folder for each class.
    is_unaided = search.source == LabelSource()
    if likely[0].guessed and is_unaided and are_plainly_classes(search.index.images):
        likely = [*likely, *_read(search, "folders")]
    best = best_of(likely, search.progress)
    if best.guessed and not search.source.tag_columns:
        best.imported.assumed.append(f"the tags are {best.imported.description}")
    for candidate in found:
        if candidate not in likely:
            is_empty = not candidate.labelled.any()
            cause = "it labels no image" if is_empty else "nothing says that it holds tags"
            set_aside(candidate, best, cause)
    return best


def _from_images(search: Search) -> Candidate | None:
    """The keywords inside the images, or the names of their folders."""
    found = {candidate.source.format: candidate for candidate in _obeying(search, *LAST_RESORTS)}
    keywords, folders = found.get("embedded"), found.get("folders")
    if keywords and keywords.labelled.mean() >= SPARSE_KEYWORDS:
        if folders:
            set_aside(folders, keywords, "the images have keywords")
            keywords.imported.assumed.append("the images' keywords are the tags, not their folders")
        return keywords
    if folders:
        folders.imported.assumed.append("the folders' names are the tags")
    if keywords:
        few = f"{keywords.labelled.sum():,} of the {len(keywords.labelled):,} images"
        if folders:
            set_aside(keywords, folders, f"only {few} have any")
        else:
            rivals = [keywords, _unlabelled(search.listing, "no labels")]
            raise question_between(rivals, f"Only {few} have keywords, which may be strays.")
    return folders


def _in_files(search: Search) -> list[Candidate]:
    asked = search.source.format
    return _obeying(search, *([asked] if asked else (n for n in READERS if n not in LAST_RESORTS)))


def _obeying(search: Search, *formats: str) -> list[Candidate]:
    """The candidates in those formats that obey the options. The rest are passed over."""
    obeying = []
    for candidate in _read(search, *formats):
        if option := _disobeyed(search.source, candidate.source.format):
            cause = f"{option} does not apply to this format"
            search.passed_over.append(Problem(candidate.imported.description, cause))
        else:
            obeying.append(candidate)
    return obeying


def _read(search: Search, *formats: str) -> list[Candidate]:
    return [c for name in formats for c in candidates_of(name, READERS[name](search), search)]


def _unlabelled(listing: Listing, description: str = Imported.description) -> Candidate:
    imported = Imported(assemble([], listing.images)[0], description=description)
    imported.unlisted_rows = np.arange(len(listing.images))
    return Candidate(LabelSource(format=NO_LABELS), imported, guessed=False, columns=())
