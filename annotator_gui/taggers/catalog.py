"""The methods by name. Each is imported only when used, since scikit-learn is slow to load."""

import math
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import TYPE_CHECKING

from annotator_gui.errors import UserError
from annotator_gui.taggers.settings import Recipe, Setting, Value

if TYPE_CHECKING:
    from annotator_gui.taggers.base import Tagger
    from annotator_gui.taggers.scoring import Scoring

QUICK_FEATURES = "builtin"  # these need no download, and little time


@dataclass(frozen=True)
class Method:
    title: str
    summary: str
    estimator: str
    features: str | None  # None: the best encoder that has been downloaded
    scoring: str = "batch_scoring:BatchScoring"  # how it goes through a dataset


METHODS = {
    "ridge": Method(
        "Ridge",
        "Kernel ridge regression: the most accurate, and it learns from each edit at once.",
        "ridge.tagger:Ridge",
        None,
        "ridge.live_scoring:LiveScoring",
    ),
    "mbrm": Method(
        "MBRM",
        "The multiple Bernoulli relevance model: tags from the images likeliest to generate this.",
        "mbrm:MBRM",
        "regions",
    ),
    "hyperplane-tree": Method(
        "Hyperplane tree",
        "Groups the look-alikes by meaning, and lets a tree of SVMs choose among the groups.",
        "hyperplane_tree.tagger:HyperplaneTree",
        "regions",
    ),
    "two-level": Method(
        "Two-level clustering",
        "Clusters by looks and then by tags, and asks the nearest neighbours in that cluster.",
        "two_level.tagger:TwoLevel",
        "descriptors",
    ),
}

TRUTH_WORDS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


def features_for(recipe: Recipe) -> str:
    """The features that a recipe names, or else its method's default."""
    if features := recipe.features or _method(recipe.method).features:
        return features
    from annotator_gui.features.encoders.catalog import downloaded

    return next(iter(downloaded()), QUICK_FEATURES)


def alike_features(features: str | None) -> str:
    """The features by which images count as alike, while a model uses `features`.

    They are the model's own, unless those were designed for one paper's method alone.
    """
    features = features_for(Recipe(features=features))
    return QUICK_FEATURES if any(features == m.features for m in METHODS.values()) else features


def tagger_class(method: str) -> type["Tagger"]:
    return resolve_name(f"annotator_gui.taggers.{_method(method).estimator}")


def scoring_class(method: str) -> type["Scoring"]:
    return resolve_name(f"annotator_gui.taggers.{_method(method).scoring}")


def make_tagger(recipe: Recipe) -> "Tagger":
    """An unfitted estimator. Settings may be text, as typed; they override the preset."""
    kind = tagger_class(recipe.method)
    given = {name.replace("-", "_"): value for name, value in recipe.settings.items()}
    preset = given.pop("preset", None)
    if preset is not None and preset not in kind.PRESETS:
        presets = ", ".join(kind.PRESETS) or "none"
        raise UserError(f"{recipe.method} has no preset '{preset}'. Its presets: {presets}.")
    parameters = {} if preset is None else dict(kind.PRESETS[str(preset)])
    settings = {setting.name.lower(): setting for setting in kind.SETTINGS}
    for name, value in given.items():
        if (setting := settings.get(name.lower())) is None:
            names = ", ".join(setting.name for setting in kind.SETTINGS)
            raise UserError(f"{recipe.method} has no setting '{name}'. Its settings: {names}.")
        parameters[setting.name] = _checked(setting, value)
    return kind(**parameters)


def _method(name: str) -> Method:
    if name not in METHODS:
        raise UserError(f"Unknown method '{name}'. Choose from {', '.join(METHODS)}.")
    return METHODS[name]


def _checked(setting: Setting, value: Value) -> Value:
    text = str(value).strip().lower()
    if text in setting.choices:
        return text
    allowed = list(setting.choices)
    if setting.type is bool:
        if text in TRUTH_WORDS:
            return TRUTH_WORDS[text]
        allowed += ["true", "false"]
    elif setting.type is not str:
        low = -math.inf if setting.low is None else setting.low
        high = math.inf if setting.high is None else setting.high
        try:
            number = int(text) if setting.type is int else float(text)
        except ValueError:
            number = math.nan
        if low <= number <= high:
            return number
        kind = "a whole number" if setting.type is int else "a number"
        allowed.append(f"{kind} from {low:g} to {high:g}")
    raise UserError(f"{setting.name} cannot be '{value}'. It takes {' or '.join(allowed)}.")
