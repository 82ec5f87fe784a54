"""A method's settings, described so that the window and the command line can offer them."""

from dataclasses import dataclass, field

Value = bool | int | float | str


@dataclass(frozen=True)
class Setting:
    name: str  # the estimator's parameter
    label: str
    help: str
    type: type[Value]
    low: float | None = None
    high: float | None = None
    logarithmic: bool = False
    # For a text setting, every value. For a number, the words allowed besides, such as "auto".
    choices: tuple[str, ...] = ()


@dataclass(frozen=True)
class Recipe:
    """Everything that the user chooses about a model."""

    method: str = "ridge"
    features: str | None = None  # None: the method's default
    settings: dict[str, Value] = field(default_factory=dict)  # "preset" names a group of them
    # While the rest are being encoded: the only rows that a provisional model uses.
    so_far: tuple[int, ...] = ()
