"""The `annotator` command. Each subcommand is a module, which imports its work only when run."""

import multiprocessing
from typing import Any

import click

from annotator_gui.cli.audit import audit
from annotator_gui.cli.demo import demo
from annotator_gui.cli.evaluate import evaluate, report
from annotator_gui.cli.export import export, import_
from annotator_gui.cli.index import index
from annotator_gui.cli.info import info
from annotator_gui.cli.locate import locate
from annotator_gui.cli.predict import predict
from annotator_gui.cli.save import save
from annotator_gui.cli.search import encoders, search
from annotator_gui.cli.select import select
from annotator_gui.cli.settings import settings
from annotator_gui.cli.tag import history, redo, tag, undo
from annotator_gui.cli.unpack import unpack
from annotator_gui.errors import UserError


class _Commands(click.Group):
    """Turns every mistake into one line that names its cause."""

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except click.UsageError as error:
            raise click.UsageError(error.format_message()) from error
        except UserError as error:
            raise click.ClickException(str(error)) from error
        except KeyboardInterrupt as interruption:
            if notes := getattr(interruption, "__notes__", None):  # of how far a write had come
                raise click.ClickException(f"Interrupted. {' '.join(notes)}") from interruption
            raise
        except BrokenPipeError:
            raise
        except OSError as error:
            cause = f"{error.filename}: {error.strerror}" if error.filename else str(error)
            raise click.ClickException(cause) from error


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="annotator-gui")
def annotator() -> None:
    """Evaluate, explain and correct the tags of a folder of images.

    For the window, run annotator-gui.
    """


annotator.add_command(audit)
annotator.add_command(demo)
annotator.add_command(evaluate)
annotator.add_command(report)
annotator.add_command(export)
annotator.add_command(import_)
annotator.add_command(index)
annotator.add_command(info)
annotator.add_command(locate)
annotator.add_command(predict)
annotator.add_command(save)
annotator.add_command(search)
annotator.add_command(encoders)
annotator.add_command(select)
annotator.add_command(settings)
annotator.add_command(tag)
annotator.add_command(undo)
annotator.add_command(redo)
annotator.add_command(history)
annotator.add_command(unpack)


def main() -> None:
    multiprocessing.freeze_support()
    annotator()
