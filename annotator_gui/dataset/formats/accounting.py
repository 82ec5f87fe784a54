"""What became of each file that could hold labels or pictures, and was not used."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from annotator_gui.dataset.dataset import Imported
from annotator_gui.dataset.formats import partial_rows
from annotator_gui.dataset.formats.names import fold, folder_of, stem_of
from annotator_gui.dataset.formats.search import DECOY, Search
from annotator_gui.dataset.formats.wording import counted, some_of
from annotator_gui.dataset.listing import Listing, in_natural_order
from annotator_gui.dataset.picture_files import UNOPENED_SUFFIXES
from annotator_gui.errors import Problem

MOST_ALIKE = 5  # files with the same cause that get a line each


def _suffixes(words: str) -> list[str]:
    return [f".{word}" for word in words.split()]


ARCHIVES = _suffixes("zip tar tgz gz bz2 xz zst 7z rar")
SKIPPED = {
    **UNOPENED_SUFFIXES,
    **dict.fromkeys(
        _suffixes("mp4 mov avi mkv webm m4v mts mpg wmv"),
        "videos are not opened: save their frames as pictures",
    ),
}
TABLES = _suffixes("csv tsv xlsx json jsonl ndjson parquet")
# Labels come in these too, but no reader can look inside them.
CLOSED_TABLES = _suffixes("xls xlsb xlsm ods numbers mat arff arrow feather tfrecord tfrecords rec")
TEXTS = _suffixes("txt caption xml xmp yaml yml names")
# These hold anything, so only a name makes them likely to hold labels.
STORES = _suffixes("npy npz pkl pickle h5 hdf5 db mdb dat data")
_LABEL_NAME = re.compile(r"(label|annot|truth|tags|target)[^/]*$", re.IGNORECASE)
_NOTES = re.compile(
    r"(^|/)(readme|licen[cs]e|notes?|credits|sources?|requirements)[^/]*\.txt$", re.IGNORECASE
)


def skipped_files(listing: Listing) -> list[Problem]:
    """One for each kind of picture that cannot be opened, and one for archives to unpack."""
    groups: dict[str, list[str]] = defaultdict(list)
    for suffix, names in listing.others_by_suffix.items():
        if suffix in SKIPPED:
            groups[SKIPPED[suffix]] += names
    if packed := [name for name, is_unpacked in _archives(listing).items() if not is_unpacked]:
        groups["archives are not opened: unpack them"] = packed
    return [
        Problem(some_of(in_natural_order(names)), f"{counted(len(names), 'file')} skipped: {cause}")
        for cause, names in groups.items()
    ]


def set_aside_orphans(search: Search) -> None:
    """Pass over the sidecars of skipped pictures, which readers would report one by one."""
    groups = search.listing.others_by_suffix
    skipped = [name for suffix in SKIPPED.keys() & groups.keys() for name in groups[suffix]]
    if owners := {fold(name) for whole in skipped for name in (whole, stem_of(whole))}:
        names = search.files(".xmp", ".txt", ".caption", ".json")
        search.pass_over(
            (n for n in names if fold(stem_of(n)) in owners and not search.is_sidecar(n)),
            "it is the sidecar of a file that was skipped",
        )


def account_for_files(imported: Imported, search: Search, are_settled: bool) -> None:
    """Add whatever the readers did not use to `imported.problems` or to `imported.unused`.

    A file that gave no labels is no problem if those `are_settled`, by another file or by the user.
    """
    listing = search.listing
    closed = [
        Problem(name, "this kind of file cannot be read: if it holds labels, save them as CSV")
        for name in search.files(*CLOSED_TABLES, *STORES)
        if name.lower().endswith(tuple(CLOSED_TABLES)) or _LABEL_NAME.search(name)
    ]
    search.take(*(problem.where for problem in closed))
    unread: list[Problem] = []
    spare = list(search.unused)
    for problem in [*search.passed_over, *_left_over(search)]:
        is_idle = _NOTES.search(problem.where) or problem.where.lower().endswith(tuple(STORES))
        is_missed = problem.where in search.named or not (are_settled or is_idle)
        (unread if is_missed else spare).append(problem)
    if imported.format == "folders" and not search.source.format:
        tables = [p.where for p in [*closed, *unread] if _may_be_the_labels(p.where)]
        cause = "it could not be read as labels, so the folders' names are the tags instead"
        imported.doubts += grouped(Problem(name, cause) for name in tables)
    imported.problems[:0] = grouped([*search.damaged, *_stray_bytes(search)])
    imported.problems += [
        Problem(each.where, f"not read as labels: {each.cause}")
        for each in grouped(closed + unread)
    ]
    imported.problems += skipped_files(listing)
    unpacked = [name for name, is_unpacked in _archives(listing).items() if is_unpacked]
    spare += [Problem(name, "it is an archive that seems to be unpacked") for name in unpacked]
    imported.unused += grouped([*spare, *_not_searched(search)])


def grouped(problems: Iterable[Problem]) -> list[Problem]:
    """With one line for many files that have the same cause."""
    places = defaultdict(list)
    for problem in problems:
        places[problem.cause].append(problem.where)
    lines = []
    for cause, names in places.items():
        if len(names) > MOST_ALIKE:
            first = ", ".join(in_natural_order(names)[:3])
            names = [f"{first} and {len(names) - 3:,} more"]
        lines += [Problem(name, cause) for name in names]
    return lines


def _stray_bytes(search: Search) -> Iterator[Problem]:
    for path, line in search.decoder.strays.items():
        cause = "the text is UTF-8 but for a stray byte, and each such is read as “\ufffd”"
        yield Problem(f"{search.name(Path(path))}, line {line}", cause)


def _archives(listing: Listing) -> dict[str, bool]:
    """Each archive, and whether a file or folder of its name lies beside it."""
    names = [name for suffix in ARCHIVES for name in listing.others_by_suffix.get(suffix, ())]
    return {name: (listing.root / stem_of(name).removesuffix(".tar")).exists() for name in names}


def _left_over(search: Search) -> Iterator[Problem]:
    """The files that no reader took."""
    asked = search.source.format
    usual = f"only {asked} labels were asked for" if asked else "it is in no known layout of labels"
    known = {*TABLES, *TEXTS, *STORES}
    # Whatever its kind, a file that is named after an image may hold its labels.
    for suffix in sorted(search.suffixes() - {*SKIPPED, *ARCHIVES}):
        names = search.files(suffix)
        for name in names if suffix in known else filter(search.is_sidecar, names):
            if not DECOY.search(name):
                yield Problem(name, usual)
            elif not name.endswith(partial_rows.SUFFIX) and "~$" not in name:
                yield Problem(name, "its name suggests a model's tags: --labels reads it anyway")


def _not_searched(search: Search) -> list[Problem]:
    """The dataset's own files of labels, where others were given."""
    if "" in search.folders:
        return []
    groups, folders = search.listing.others_by_suffix, tuple(search.folders)
    companions = set(map(folder_of, search.named))  # such as the list of a format's classes
    return [
        Problem(name, "other labels were chosen")
        for suffix in (*TABLES, *CLOSED_TABLES, ".txt", ".caption", ".xml", ".xmp")
        for name in groups.get(suffix, ())
        if not (name in search.named or name.startswith(folders))
        and not name.endswith(partial_rows.SUFFIX)
        and (suffix != ".txt" or folder_of(name) not in companions or search.is_sidecar(name))
    ]


def _may_be_the_labels(name: str) -> bool:
    is_table = name.lower().endswith((*TABLES, *CLOSED_TABLES))
    return (is_table or bool(_LABEL_NAME.search(name))) and not DECOY.search(name)
