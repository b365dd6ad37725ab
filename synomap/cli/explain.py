"""`synomap explain`."""

from typing import Any

import click

from synomap import api
from synomap.cli.options import match_options
from synomap.terminal import progress_bar


@click.command()
@click.argument("source")
@click.argument("target")
@click.argument("entity")
@click.argument("other", metavar="[ENTITY]", required=False)
@match_options
def explain(source: str, target: str, entity: str, other: str | None, **options: Any) -> None:
    """Show an entity's candidates, or one pair, and why each was kept or lost.

    An entity is an IRI, a CURIE or a label. Give the options of the run that you are asking about.
    """
    click.echo(api.explain(source, target, entity, other, progress=progress_bar, **options), nl=False)
