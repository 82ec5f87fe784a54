"""Complete answers to "what are this folder's labels?", and whether two of them agree."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from itertools import chain
from operator import and_, attrgetter
from pathlib import Path

import numpy as np

from annotator_gui.dataset.dataset import Imported
from annotator_gui.dataset.formats.assembly import (
    Matched,
    assemble,
    assemble_boxes,
    assemble_fields,
    match,
)
from annotator_gui.dataset.formats.doubts import doubts_about
from annotator_gui.dataset.formats.files import code_page_name
from annotator_gui.dataset.formats.reading import LabelSource, Reading
from annotator_gui.dataset.formats.search import Search
from annotator_gui.dataset.formats.wording import some_of
from annotator_gui.dataset.labels import IS_KNOWN, IS_YES, NO, UNKNOWN, YES, Labels
from annotator_gui.errors import Problem

MAX_PROBLEMS = 1000  # of one kind in one file; the rest are counted
CLASS_LIST_SUFFIXES = ("", ".txt", ".names", ".labels", ".yaml", ".yml")


@dataclass(eq=False)
class Candidate:
    source: LabelSource  # what opens this one and no other
    imported: Imported
    guessed: bool
    columns: tuple[str, ...]
    parts: Sequence[Matched] = ()

    @property
    def labelled(self) -> np.ndarray:
        labels = self.imported.labels
        return labels.complete | labels.has_any(IS_KNOWN)

    def extent(self) -> tuple[int, int, int, int]:
        """How much it says."""
        labels = self.imported.labels
        present, answers = (int(labels.count_per_image(kind).sum()) for kind in (IS_YES, IS_KNOWN))
        return int(self.labelled.sum()), present, int(np.count_nonzero(labels.splits)), answers

    def covers(self, other: "Candidate") -> bool:
        """Whether it has every yes of the other, and the other denies none of its own."""
        mine, theirs = self.imported.labels, other.imported.labels

        def answers_in(labels: Labels, to_yeses_of: Labels) -> np.ndarray:
            rows, columns = to_yeses_of.pairs()
            columns = labels.vocabulary.columns(to_yeses_of.tags)[columns]
            answers = np.full(len(rows), UNKNOWN)
            answers[columns >= 0] = labels.at(rows[columns >= 0], columns[columns >= 0])
            return answers

        return bool(
            (answers_in(mine, theirs) == YES).all() and (answers_in(theirs, mine) != NO).all()
        )


def candidates_of(format_: str, readings: Iterable[Reading], search: Search) -> Iterator[Candidate]:
    """Files of one format that are about different images, such as two splits, make one."""
    groups: dict[tuple[LabelSource, bool], list[list[Matched]]] = defaultdict(list)
    parts = [match(reading, search.index) for reading in readings]
    for part in sorted(parts, key=lambda part: (-len(part.rows), part.reading.place)):
        if not len(part.rows):
            _report_unused(part, search)
            continue
        alike = groups[part.reading.how, part.reading.guessed]
        if group := next((g for g in alike if all(_are_apart(part, other) for other in g)), None):
            group.append(part)
        else:
            alike.append([part])
    for alike in groups.values():
        for group in alike:
            yield _candidate(format_, group, search)


def add_other_fields(imported: Imported, search: Search) -> None:
    """From the tables and JSON files that gave no tags, whose entries in the lists then say so."""
    others = [r for r in search.fields_only if search.root / r.place not in imported.files]
    parts = [match(reading, search.index) for reading in others if reading.fields]
    if not (parts := [part for part in parts if len(part.rows)]):
        return
    imported.fields = imported.fields.followed_by(assemble_fields(parts, len(search.index.images)))
    files = {part.reading.place for part in parts}
    files.update(str(e.where) for part in parts if part.reading.per_image for e in part.entries)
    search.passed_over = [
        Problem(each.where, f"{each.cause}; it gives only fields") if each.where in files else each
        for each in search.passed_over
    ]


def _are_apart(one: Matched, other: Matched) -> bool:
    """Two splits may share a few images by mistake, which is then reported."""
    if one.reading.place == other.reading.place:
        return False
    shared = len(np.intersect1d(one.rows, other.rows))
    splits = {one.reading.split, other.reading.split}
    return not shared or (len(splits) == 2 and all(splits) and shared < len(set(one.rows)) / 2)


def _report_unused(part: Matched, search: Search) -> None:
    reading = part.reading
    first = next((f": {problem.cause}" for problem in part.strays + reading.problems), "")
    cause = f"none of its {len(part.strays):,} names leads to an image here{first}"
    if len(part.strays) <= 1:
        cause = first.removeprefix(": ") or "it names no image"
    where = reading.place or next((stray.where for stray in part.strays), reading.kind)
    problem = Problem(where, cause)
    reports = search.passed_over if reading.guessed else search.damaged
    if problem not in reports:
        reports.append(problem)


def _candidate(format_: str, parts: list[Matched], search: Search) -> Candidate:
    images = search.index.images
    labels, problems = assemble(parts, images)
    first = parts[0].reading
    places = [part.reading.place for part in parts]
    shown = [
        place.rstrip("/").rpartition("/")[2] if place[:1] == "/" else place for place in places
    ]
    where = ", ".join(shown[:3]) + (f" and {len(shown) - 3} more" if shown[3:] else "")
    imported = Imported(labels, format_, f"{first.kind} in {where}" if where else first.kind)
    imported.fields = assemble_fields(parts, len(images))
    imported.boxes = assemble_boxes(parts, labels.vocabulary)
    imported.files = [
        search.root / part.reading.place for part in parts if not part.reading.per_image
    ]
    imported.folder = search.root / first.place if first.per_image else None
    imported.sidecars = _sidecars(parts, len(images)) if first.per_image else ""
    imported.separator = first.separator
    if first.per_image and (first.layout or first.unwritable):
        unwritable = {"unwritable": first.unwritable}
        imported.sidecar_layout = first.layout.as_plain() if first.layout else unwritable
    imported.holds = reduce(and_, (part.reading.holds for part in parts))
    for part in parts:
        place = part.reading.place or part.reading.kind
        imported.problems += _capped(part.reading.problems, place) + _capped(part.strays, place)
        imported.unmatched += len(part.strays)
        imported.assumed = list(dict.fromkeys([*imported.assumed, *part.reading.assumed]))
        imported.class_numbers |= part.reading.class_numbers
        imported.bookkeeping += part.reading.bookkeeping
    imported.problems += _capped(problems, where)
    _note_code_page(imported, parts, search)
    doubts = [*(doubt for part in parts for doubt in part.reading.doubts), *doubts_about(imported)]
    imported.doubts = [Problem(imported.description, doubt) for doubt in doubts]
    unlisted = np.delete(np.arange(len(images)), np.concatenate([part.rows for part in parts]))
    imported.unlisted_rows = unlisted
    if imported.unlisted and where:
        imported.problems.append(
            Problem(where, _unlisted([images[row] for row in unlisted.tolist()]))
        )
    paths = tuple(search.root / place for place in places if place) or search.source.paths
    how = {name: value for name, value in vars(first.how).items() if value}
    return Candidate(
        replace(search.source, paths=paths, format=format_, **how),
        imported,
        first.guessed,
        first.columns,
        parts,
    )


def _sidecars(parts: list[Matched], images: int) -> str:
    names = np.full(images, "", object)
    for part in parts:
        names[part.rows] = list(map(str, map(attrgetter("where"), part.entries)))
    return "\0".join(names.tolist())


def _note_code_page(imported: Imported, parts: list[Matched], search: Search) -> None:
    if not (used := search.decoder.used):
        return
    code_pages = {Path(path): code_page for path, code_page in used.items()}
    files = chain(
        (part.reading.place for part in parts),
        (str(entry.where) for part in parts if part.reading.per_image for entry in part.entries),
    )
    found = next(filter(None, (code_pages.get(search.root / name) for name in files)), "")
    # Declared tags may come from a file of their own, such as a list of classes.
    if not found and parts[0].reading.vocabulary and not "".join(imported.labels.tags).isascii():
        lists = (page for path, page in code_pages.items() if path.suffix in CLASS_LIST_SUFFIXES)
        found = next(lists, "")
    if found:
        imported.encoding, imported.encoding_is_guessed = found, not search.source.encoding
        imported.description += f" (read as {code_page_name(found)})"
        if imported.encoding_is_guessed:
            imported.assumed.append(f"the text is in {code_page_name(found)}")


def _unlisted(images: list[str]) -> str:
    some = some_of(images)
    if len(images) == 1:
        return f"1 image has no entry, and is unlabelled: {some}"
    return f"{len(images):,} images have no entry, and are unlabelled: {some}"


def _capped(problems: list[Problem], place: str) -> list[Problem]:
    if len(problems) <= MAX_PROBLEMS:
        return problems
    return [*problems[:MAX_PROBLEMS], Problem(place, f"and {len(problems) - MAX_PROBLEMS:,} more")]
