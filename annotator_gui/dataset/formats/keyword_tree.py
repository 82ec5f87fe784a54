"""Photo managers' keywords, flat or in trees, and the tags that they become."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache

from annotator_gui.dataset.formats.reading import Reading
from annotator_gui.dataset.vocabulary import LEVEL_MARK

Levels = tuple[str, ...]  # from the top of a tree down
Keyword = str | Levels  # a plain word says nothing of where in a tree it stands
# The branches in which darktable and digiKam keep their own notes: `darktable|format|jpg`.
BOOKKEEPING = ("darktable", "_Digikam_Internal_Tags_")
KEYWORDS_CACHED = 2**16  # a library's images share most of theirs


def levels_of(keyword: Keyword) -> Levels:
    return (keyword,) if isinstance(keyword, str) else keyword


@lru_cache(maxsize=KEYWORDS_CACHED)
def key_of(keyword: Keyword) -> str:
    """The same for a keyword in any field. Where `/` parts levels, one in a name may be `\\`."""
    return "/".join(levels_of(keyword)).replace("\\", "/").replace(LEVEL_MARK, "/")


def is_bookkeeping(keyword: Keyword) -> bool:
    top, *below = keyword.split(LEVEL_MARK) if isinstance(keyword, str) else keyword
    return top in BOOKKEEPING and bool(below)


def merged(keywords: Iterable[Keyword]) -> list[Keyword]:
    """One image's keywords from all its fields, without the words that only repeat a path.

    Programs list a path's last level among the plain words, or all its levels, or the whole path.
    """
    distinct = list(dict.fromkeys(keywords))
    words = [keyword for keyword in distinct if isinstance(keyword, str)]
    if len(words) == len(distinct):
        return distinct
    paths: dict[str, Levels] = {}
    for path in distinct:
        if not isinstance(path, str):
            paths.setdefault(key_of(path), path)
    levels = set().union(*paths.values())
    if not (words := [word for word in words if word not in levels]):
        return list(paths.values())
    spelling = {key_of(word): word for word in words}
    said = {*paths, *map(key_of, levels)}
    respelt = (tuple(spelling.get(key_of(level), level) for level in p) for p in paths.values())
    return [*respelt, *(word for word in words if key_of(word) not in said)]


def fill_tags(reading: Reading, keywords: Sequence[Sequence[Keyword]]) -> None:
    """Give each of the reading's entries the tags for its keywords, and the reading their tree.

    A tag's name is its last level where no other ends in that, and else its whole path.
    """
    distinct = {keyword for some in keywords for keyword in some}
    notes = set(filter(is_bookkeeping, distinct))
    reading.bookkeeping = sorted({level for note in notes for level in levels_of(note)})
    path_of = _placed(distinct - notes)
    used = set(path_of.values())
    nodes = _with_ancestors(used)
    endings = Counter(node[-1] for node in nodes)
    names = {node: node[-1] if endings[node[-1]] == 1 else LEVEL_MARK.join(node) for node in nodes}
    reading.parents = {names[node]: names[node[:-1]] for node in nodes if node[1:]}
    tag_of = {keyword: names[path] for keyword, path in path_of.items()}
    # A photo of Paris is no counter-example for those that are tagged just "France".
    above = {
        names[path]: [names[up] for up in _with_ancestors([path[:-1]]) & used] for path in used
    }
    for entry, some in zip(reading.entries, keywords, strict=True):
        entry.yes = tags = [tag_of[keyword] for keyword in some if keyword in tag_of]
        entry.complete = bool(tags)
        entry.unknown = [up for tag in tags for up in above[tag] if up not in tags]


def _placed(keywords: set[Keyword]) -> dict[Keyword, Levels]:
    """A plain word is the one keyword of the tree that it can mean, or else stands at the top."""
    meanings = defaultdict(set)
    for node in _with_ancestors(path for path in keywords if not isinstance(path, str)):
        meanings[node[-1]].add(node)
        meanings[LEVEL_MARK.join(node)].add(node)
    only = {word: nodes.pop() for word, nodes in meanings.items() if len(nodes) == 1}
    return {k: only.get(k, (k,)) if isinstance(k, str) else k for k in keywords}


def _with_ancestors(paths: Iterable[Levels]) -> set[Levels]:
    return {path[:depth] for path in paths for depth in range(1, len(path) + 1)}
