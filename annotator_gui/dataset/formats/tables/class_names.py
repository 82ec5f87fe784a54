"""The names of class numbers, as Hugging Face keeps them in a dataset card or a Parquet schema."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from annotator_gui.dataset.formats.files import (
    MAX_SIDECAR_BYTES,
    UnreadableFile,
    parse_json,
    read_text,
)
from annotator_gui.dataset.formats.names import folder_of
from annotator_gui.dataset.formats.search import Search
from annotator_gui.dataset.formats.tables.columns import answer_in

CARDS = ("dataset_info.json", "README.md", "dataset_infos.json")
LEVELS_UP = 2  # `data/train/metadata.csv` is two below its card
MOST_ALIASES = 20
_FRONT_MATTER = re.compile(r"\s*---\s*?\n(.*?)\n---", re.DOTALL)

ClassNames = dict[str, list[str]]  # by column


def class_names_near(search: Search, name: str) -> ClassNames:
    """From the nearest card that has any, in the label file's folder or above it."""
    folder = folder_of(name)
    folders = [folder]
    while folder and len(folders) <= LEVELS_UP:
        folders.append(folder := folder_of(folder[:-1]))
    for card in (folder + card for folder in folders for card in CARDS):
        if (search.root / card).is_file():
            with search.trying(card, "a dataset card"):
                if found := class_names_on_card(Path(search.path(card)), name):
                    search.take(card)
                    return found
    return {}


def class_names_on_card(card: Path, table: str) -> ClassNames:
    """Those for the label file `table`, whose path tells one configuration from another."""
    text = read_text(card, MAX_SIDECAR_BYTES)
    if not re.search("class_label|ClassLabel", text):
        return {}
    if card.suffix == ".json":
        document = parse_json(text)
        infos = [document] if "features" in document else list(document.values())
    else:
        infos = _front_matter(text).get("dataset_info", [])
        infos = infos if isinstance(infos, list) else [infos]
    meant = [info for info in infos if info.get("config_name") in table.split("/")] or infos
    first, *others = [class_names_in(info.get("features")) for info in meant] or [{}]
    return {k: names for k, names in first.items() if all(o.get(k, names) == names for o in others)}


def class_names_in(features: Any) -> ClassNames:
    """From a card's list of features, or from the mapping in JSON and in Parquet's metadata."""
    if isinstance(features, list):
        features = {feature["name"]: feature for feature in features}
    found = {key: next(_names_within(feature), []) for key, feature in (features or {}).items()}
    # The classes "no" and "yes" make a column for one tag.
    return {key: names for key, names in found.items() if any(answer_in(n) is None for n in names)}


def _names_within(feature: Any) -> Iterator[list[str]]:
    """A class may lie within a list, or within a list of objects."""
    if isinstance(feature, dict):
        names = feature.get("names")
        if isinstance(names, dict) and all(str(number).isdigit() for number in names):
            names = [names[number] for number in sorted(names, key=int)]
        if isinstance(names, list):
            yield list(map(str, names))
        feature = list(feature.values())
    for inner in feature if isinstance(feature, list) else ():
        yield from _names_within(inner)


def _front_matter(text: str) -> dict[str, Any]:
    import yaml

    if not (match := _FRONT_MATTER.match(text.replace("\r\n", "\n"))):
        return {}
    try:
        # Aliases could make a small file vast. This loader keeps a class called "no" a word.
        tokens = yaml.scan(match[1], yaml.BaseLoader)
        if sum(isinstance(token, yaml.AliasToken) for token in tokens) > MOST_ALIASES:
            raise UnreadableFile(f"it is over the limit of {MOST_ALIASES} YAML aliases")
        return yaml.load(match[1], yaml.BaseLoader) or {}
    except yaml.YAMLError as error:
        raise UnreadableFile("it is not valid YAML") from error
