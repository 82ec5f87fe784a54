"""Photo managers' keywords, flat or in trees, and the tags that they become."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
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
    # A name with a mark in it is spelt rightly only among the plain words.
    spelling = {key_of(word): word for word in words}
    meant = {level: spelling.get(key_of(level), level) for level in levels.difference(distinct)}
    respelt = [tuple(meant.get(level, level) for level in path) for path in paths.values()]
    whole, said = {key for key, path in paths.items() if path[1:]}, set(meant.values())
    return [*respelt, *(word for word in words if word not in said and key_of(word) not in whole)]


def following_the_image(
    keywords: Iterable[Keyword], noted: Collection[str], inside: Iterable[Keyword]
) -> list[Keyword]:
    """A sidecar's keywords, with what its image has gained or lost since it held the `noted`."""
    now = {key_of(keyword): keyword for keyword in inside}
    lost = set(noted) - now.keys()

    def is_lost(keyword: Keyword) -> bool:
        """The image may have had as a plain word what the sidecar has as a path."""
        key = key_of(keyword)
        return key not in now and (key in lost or key_of(levels_of(keyword)[-1]) in lost)

    kept = [keyword for keyword in keywords if not is_lost(keyword)]
    known = {*noted, *map(key_of, kept)}
    return kept + [keyword for key, keyword in now.items() if key not in known]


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
