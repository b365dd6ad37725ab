"""`synomap pretrain`."""

import logging
from typing import Any, get_args

import click

from matcher.ubert.settings import SizeName, Variant
from synomap import terms
from synomap.cli.options import Command, column_options, with_options
from synomap.terminal import progress_bar

log = logging.getLogger(__name__)

_OPTIONS = [
    click.option("--language", "languages", metavar="LAT", multiple=True, help="UMLS atoms in this language (ENG)."),
    click.option("--vocabulary", "vocabularies", metavar="SAB", multiple=True, help="UMLS atoms of this source (all)."),
    click.option("--suppressed", is_flag=True, default=None, help="Suppressed and obsolete UMLS atoms too."),
    click.option("--config", metavar="FILE.toml", help="Further settings."),
    click.option("--device", metavar="D", help="auto (the default), cpu, cuda, mps..."),
]


def terminology_options(command: Command) -> Command:
    return with_options(_OPTIONS, command)


@click.command()
@click.argument("files", metavar="TERMS...", nargs=-1, required=True)
@click.option("-o", "--output", metavar="DIR", required=True, help="A new folder, or that of a run to resume.")
@click.option("--variant", type=click.Choice(get_args(Variant)), help="The stages of training (sp).")
@click.option("--literature", metavar="FILE", multiple=True, help="Plain text or PubMed XML. Repeatable.")
@click.option("--init", metavar="MODEL", help="Continue from this Hugging Face BERT or folder.")
@click.option("--size", type=click.Choice(get_args(SizeName)), help="Of a new model (tiny).")
@click.option("--max-steps", type=click.IntRange(1), metavar="N", help="Steps of synonymy prediction (one epoch).")
@click.option("--seed", type=click.IntRange(0), metavar="N", help="Seed for the split, sampling and training.")
@terminology_options
@column_options
def pretrain(files: tuple[str, ...], output: str, **options: Any) -> None:
    """Train a synonymy model on MRCONSO.RRF, ontologies or tables."""
    if report := terms.pretrain(files, output, progress=progress_bar, **options):
        click.echo(report.tables(), nl=False)
        log.info("Wrote the model to %s.", output)
