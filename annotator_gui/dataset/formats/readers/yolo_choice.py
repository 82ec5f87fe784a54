"""Which of the settings files around a folder of YOLO's boxes describe it."""

from collections.abc import Callable
from pathlib import Path

from annotator_gui.dataset.formats.readers.yolo_settings import (
    CLASS_FILES,
    YoloSettings,
    read_settings,
)
from annotator_gui.dataset.formats.search import Search

LEVELS_UP = 3  # how far above the boxes their classes may be: `labels/train/` is two
USUAL_FILES = ("data.yaml", "dataset.yaml")


def settings_beside(search: Search, folder: str) -> list[YoloSettings]:
    """The named first, then by the kind of file, and the usual names before others."""
    around = search.beside(folder)
    names = [name for kind in CLASS_FILES for name in around if name.endswith(kind)]
    names.sort(key=lambda n: (n not in search.named, n.removeprefix(folder) not in USUAL_FILES))
    found = []
    for name in names:
        with search.trying(name, "YOLO's settings"):
            if not search.is_sidecar(name) and (settings := read_settings(search, name)):
                found.append(settings)
    return found


def folders_with_settings(
    search: Search, folder: str, settings_in: Callable[[str], list[YoloSettings]]
) -> tuple[str, ...]:
    """The folders with settings for the boxes in one, the nearest first."""
    levels: list[str] = []
    for up in range(LEVELS_UP + 1):
        level = search.folder(search.root / folder / ("../" * up))
        # Past the dataset's own folder, only for want of any.
        if levels and Path(level).is_absolute() and not level.startswith(tuple(search.folders)):
            break
        if settings_in(level):
            levels.append(level)
    return tuple(levels)


def likeliest_classes(
    search: Search, found: list[list[YoloSettings]], used: set[int]
) -> list[YoloSettings]:
    """The nearest files that name classes. Several, where nothing tells which of them is meant."""
    naming = [[settings for settings in level if settings.classes] for level in found]
    given = [settings for level in naming for settings in level if settings.name in search.named]
    nearest = given or next(filter(None, naming), [YoloSettings("", {})])

    def evidence(settings: YoloSettings) -> tuple[bool, int, bool]:
        return (
            used <= settings.classes.keys(),
            settings.fit,
            not settings.name.endswith("labels.txt"),
        )

    best = max(map(evidence, nearest))
    distinct: dict[tuple, YoloSettings] = {}
    for settings in nearest:
        if evidence(settings) == best:
            distinct.setdefault(tuple(settings.classes.items()), settings)
    return list(distinct.values())


def likeliest_splits(search: Search, found: list[list[YoloSettings]]) -> YoloSettings | None:
    """The file whose paths lead best to the images."""
    leading = [settings for level in found for settings in level if settings.members]
    return max(leading, key=lambda each: (each.name in search.named, each.fit), default=None)


def account_for(
    search: Search,
    found: list[list[YoloSettings]],
    rivals: list[YoloSettings],
    splitter: YoloSettings | None,
) -> None:
    for settings in (settings for level in found for settings in level):
        agrees = any(settings.classes == rival.classes for rival in rivals)
        if settings is splitter or (agrees and not settings.members):
            search.take(settings.name, *settings.lists)
        elif search.has(settings.name):
            better = splitter.name if agrees and splitter else rivals[0].name
            search.pass_over([settings.name], f"{better} is used for YOLO's boxes in its place")
