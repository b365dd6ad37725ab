"""`synomap learn`."""

import logging

import click

from synomap import terms
from synomap.terminal import progress_bar

log = logging.getLogger(__name__)


@click.command()
@click.argument("files", metavar="TERMS...", nargs=-1, required=True)
@click.option("-o", "--output", metavar="FILE.npz", required=True, help="Where to write the model.")
@click.option("--config", metavar="FILE.toml", help="Settings of `match`, of which [labels] is used.")
def learn(files: tuple[str, ...], output: str, config: str | None) -> None:
    """Learn from terminologies what differences between labels mean.

    Each of TERMS is an ontology, or the folder of WordNet's database.
    """
    terms.learn(files, output, config=config, progress=progress_bar)
    log.info("Wrote %s. To match with it, give it as the setting scorer.relation_model.", output)
