"""The options that the window's command and the command line share, and what they amount to.

Imports wait until they are needed, so that `--help` answers at once.
"""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from annotator_gui.errors import UserError
from annotator_gui.taggers.catalog import METHODS
from annotator_gui.taggers.settings import Recipe, Value

if TYPE_CHECKING:
    from annotator_gui.dataset.formats.reading import LabelSource

Command = Callable[..., Any]
PATH = click.Path(path_type=Path)


def _together(*decorators: Callable[[Command], Command]) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


dataset_options = _together(
    click.option(
        "--labels", type=PATH, multiple=True, help="The label file or folder, if not detected."
    ),
    click.option("--labels-format", help="Their format, such as txt, xmp or folders; or none."),
    click.option("--image-column", help="The column of a table that names the images."),
    click.option("--tag-column", "tag_columns", multiple=True, help="A column that holds tags."),
    click.option("--tag-separator", help="Between the tags in a cell: | ; , / space line none."),
    click.option("--encoding", help="Of label files that are not Unicode, such as gbk or cp1251."),
    click.option("--tags", type=PATH, help="More vocabulary: a text file with one tag a line."),
    click.option("--project", type=PATH, help="The file that keeps the edits."),
    click.option(
        "--group",
        metavar="FIELD",
        help="Hold out together the images that share this field's value, such as a patient's.",
    ),
)

model_options = _together(
    click.option("--predictions", type=PATH, help="A model's own scores, in place of --method."),
    click.option("--method", metavar="|".join(METHODS), default="ridge", show_default=True),
    click.option(
        "--features",
        help="builtin, descriptors, regions, dinov2, siglip or siglip2; several joined by +; "
        "or FILE.npz. "
        "[default: for ridge, the best encoder already downloaded, else builtin]",
    ),
    click.option("--learn-from", type=PATH, help="Train on another dataset, and tag this one."),
    click.option(
        "--set",
        "settings",
        multiple=True,
        metavar="NAME=VALUE",
        help="A setting of the method, or preset=paper. `annotator settings` lists them.",
    ),
)


@dataclass(frozen=True)
class Inputs:
    """The values of PATH and of the options above."""

    path: Path
    labels: tuple[Path, ...] = ()
    labels_format: str | None = None
    image_column: str | None = None
    tag_columns: tuple[str, ...] = ()
    tag_separator: str | None = None
    encoding: str | None = None
    tags: Path | None = None
    project: Path | None = None
    group: str | None = None
    predictions: Path | None = None
    method: str = "ridge"
    features: str | None = None
    learn_from: Path | None = None
    settings: tuple[str, ...] = ()

    def opening(self) -> dict[str, Any]:
        """The keyword arguments of `open_dataset`."""
        files = {"project": self.project, "learn_from": self.learn_from, "inputs": self._files()}
        return {"labels": self._source(), "tags": self._tag_names(), "group": self.group, **files}

    def recipe(self) -> Recipe:
        settings: dict[str, Value] = {}
        for setting in self.settings:
            name, equals, value = setting.partition("=")
            if not equals:
                raise UserError(f"--set takes NAME=VALUE, not '{setting}'.")
            settings[name.strip()] = value.strip()
        return Recipe(self.method.lower(), self.features, settings)

    def _files(self) -> list[Path]:
        """Those that are read besides the datasets' own. `features` may be a file's name."""
        named = filter(None, [self.tags, self.predictions, self.features])
        return list(map(Path, named))

    def _source(self) -> "LabelSource | None":
        from annotator_gui.dataset.formats.reading import LabelSource

        source = LabelSource(
            self.labels,
            (self.labels_format or "").lower(),
            self.image_column or "",
            self.tag_columns,
            self.tag_separator or "",
            self.encoding or "",
        )
        return None if source == LabelSource() else source

    def _tag_names(self) -> list[str]:
        if self.tags is None:
            return []
        from annotator_gui.dataset.formats.files import UnreadableFile, read_lines
        from annotator_gui.dataset.formats.tag_lists import clean_tag

        try:
            return list(filter(None, map(clean_tag, read_lines(self.tags))))
        except UnreadableFile as error:
            raise UserError(f"{self.tags}: {error}") from error
