"""Finding a folder's labels: open them where that is beyond doubt, and otherwise ask."""

import os
import shlex
from dataclasses import replace
from pathlib import Path

from annotator_gui.dataset.dataset import Imported
from annotator_gui.dataset.formats.assembly import assemble
from annotator_gui.dataset.formats.candidates import Candidate, candidates_of
from annotator_gui.dataset.formats.choice import chosen_source
from annotator_gui.dataset.formats.names import ImageIndex
from annotator_gui.dataset.formats.own_exports import recorded_exports
from annotator_gui.dataset.formats.own_results import recorded_results
from annotator_gui.dataset.formats.readers.catalog import LAST_RESORTS, READERS
from annotator_gui.dataset.formats.reading import NO_LABELS, AmbiguousLabels, LabelSource
from annotator_gui.dataset.formats.remembered import Remembered
from annotator_gui.dataset.formats.search import Search
from annotator_gui.dataset.formats.tag_lists import SEPARATORS
from annotator_gui.dataset.listing import Listing
from annotator_gui.errors import Problem, UserError
from annotator_gui.garbage import collector_paused
from annotator_gui.progress import SILENT, Progress

# Keywords in fewer images than this are strays from their makers, where folders name classes.
SPARSE_KEYWORDS = 0.25


def read_labels(
    listing: Listing, labels: Path | LabelSource | None = None, progress: Progress = SILENT
) -> Imported:
    """The labels that were asked for, or else those found in the dataset's folder."""
    source = LabelSource.of(labels)
    if source == LabelSource() and (chosen := chosen_source(listing.root)):
        source = chosen
        progress.note("Using the labels that were chosen for this folder in the window.")
    if source.format == NO_LABELS:
        return _unlabelled(listing, [])
    remembered = Remembered(listing, source)
    if not (imported := remembered.recall()):
        # Reading makes objects by the 100,000 and no cycles, so looking for those is time wasted.
        with collector_paused():
            imported = _read_afresh(listing, source, progress)
        remembered.keep(imported)
    return imported


def _read_afresh(listing: Listing, source: LabelSource, progress: Progress) -> Imported:
    found, search = _detect(listing, source, progress)
    if not found:
        problems = search.damaged + search.passed_over
        if source == LabelSource():
            return _unlabelled(listing, search.damaged + _worth_saying(search.passed_over))
        place = ", ".join(map(str, source.paths or [listing.root]))
        wanted = f"{source.format} labels" if source.format else "labels"
        raise UserError(f"{problems[0]}." if problems else f"Found no {wanted} in {place}.")
    best, *others = sorted(found, key=Candidate.extent, reverse=True) if found[1:] else found
    if rivals := [other for other in others if not best.covers(other)]:
        raise AmbiguousLabels(_how_to_choose([best, *rivals]))
    if others:
        agreeing = "; ".join(other.imported.description for other in others)
        progress.note(f"These say nothing more than {best.imported.description}: {agreeing}.")
    best.imported.problems[:0] = search.damaged
    best.imported.outside = search.outside()
    return best.imported


def find_candidates(
    listing: Listing, source: LabelSource, progress: Progress = SILENT
) -> tuple[list[Candidate], list[Problem]]:
    """Everything that a user might choose, the likeliest first, and why other files are not."""
    search = _search(listing, source, progress)
    found = sorted(_in_files(search), key=Candidate.extent, reverse=True)
    if source == LabelSource():
        found += _read(search, *LAST_RESORTS)
    return found, search.damaged + search.passed_over


def _search(listing: Listing, source: LabelSource, progress: Progress) -> Search:
    for name, known in ((source.format, READERS), (source.separator, SEPARATORS)):
        if name and name not in known:
            raise UserError(f"“{name}” is not one of these: {' '.join(known)}")
    progress.stage("Reading labels")
    return Search(listing, ImageIndex(listing.root, listing.images), source, progress)


def _detect(
    listing: Listing, source: LabelSource, progress: Progress
) -> tuple[list[Candidate], Search]:
    exports = [] if source.paths or source.format else recorded_exports(listing.root).values()
    ours = {name for names in (*exports, recorded_results(listing.root)) for name in names}
    theirs = replace(listing, others=[name for name in listing.others if name not in ours])
    search = _search(theirs, source, progress)
    found = _in_files(search)
    # Beside a label file that could not be read, folder names would pass for what it holds.
    if not found and not search.damaged and "" in search.folders and not source.format:
        found = _read(search, *LAST_RESORTS)
        if len(found) > 1:
            found = found[:1] if found[0].labelled.mean() >= SPARSE_KEYWORDS else found[1:]
    for names in exports:
        if not found:
            exported = replace(listing, others=sorted(set(names).intersection(listing.others)))
            found = _in_files(_search(exported, source, progress))
    return found, search


def _in_files(search: Search) -> list[Candidate]:
    asked = search.source.format
    found = _read(search, *([asked] if asked else (n for n in READERS if n not in LAST_RESORTS)))
    telling = [candidate for candidate in found if found[1:] and candidate.labelled.any()] or found
    return [candidate for candidate in telling if not candidate.guessed] or telling


def _read(search: Search, *formats: str) -> list[Candidate]:
    return [c for name in formats for c in candidates_of(name, READERS[name](search), search)]


def _unlabelled(listing: Listing, problems: list[Problem]) -> Imported:
    return Imported(assemble([], listing.images)[0], problems=problems)


def _worth_saying(passed_over: list[Problem], most: int = 20) -> list[Problem]:
    return [Problem(p.where, f"not read as labels: {p.cause}") for p in passed_over[:most]]


def _how_to_choose(rivals: list[Candidate]) -> str:
    """One line, with the options that tell each candidate from the others."""
    sources = [rival.source for rival in rivals]

    def differ(field: str) -> bool:
        return len({getattr(source, field) for source in sources}) > 1

    def options(source: LabelSource) -> str:
        words = []
        for path in source.paths if differ("paths") else ():
            words += ["--labels", min(str(path), os.path.relpath(path), key=len)]
        if differ("format") and not (source.paths and all(map(Path.is_file, source.paths))):
            words += ["--labels-format", source.format]
        for column in source.tag_columns if differ("tag_columns") else ():
            words += ["--tag-column", column]
        if source.separator and differ("separator"):
            words += ["--tag-separator", source.separator]
        return shlex.join(words)

    choices = [f"{options(rival.source)} for {rival.imported.description}" for rival in rivals[:6]]
    return (
        f"The labels can be read in {len(rivals)} ways that differ. Give {'; or '.join(choices)}."
    )
