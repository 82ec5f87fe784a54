"""`annotator settings`"""

import click

from annotator_gui.taggers.catalog import METHODS, tagger_class


@click.command()
@click.argument("methods", metavar="[METHOD]...", nargs=-1)
def settings(methods: tuple[str, ...]) -> None:
    """List what --set takes for each method."""
    page = click.HelpFormatter()
    for method in methods or METHODS:
        kind = tagger_class(method)
        defaults = kind().get_params()
        entries = [(f"{each.name}={defaults[each.name]}", each.help) for each in kind.SETTINGS]
        for preset, values in kind.PRESETS.items():
            entries.append((f"preset={preset}", " ".join(f"{n}={v}" for n, v in values.items())))
        with page.section(method):
            page.write_dl(entries)
    click.echo(page.getvalue(), nl=False)
