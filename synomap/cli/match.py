"""`synomap match`."""

import logging
import sys
from typing import Any

import click

from synomap import api
from synomap.cli.options import match_options
from synomap.terminal import progress_bar

log = logging.getLogger(__name__)


@click.command()
@click.argument("source")
@click.argument("target")
@click.option(
    "-o", "--output", metavar="FILE", default="-", help="The alignment: .rdf, .sssom.tsv or .tsv. Without it: stdout."
)
@click.option("--report", metavar="FILE.html", help="Also write a page on which to review the mappings.")
@click.option("--export", metavar="FILE.sssom.tsv", help="Also write, or update, the curator's file of decisions.")
@match_options
@click.option("--save-model", metavar="DIR", help="Keep the fine-tuned model in this new folder.")
@click.option("--work-dir", metavar="DIR", help="Keep finished steps in this folder, and resume from them.")
def match(source: str, target: str, output: str, **options: Any) -> None:
    """Align two ontologies, given as paths or file: URLs."""
    place = sys.stdout.buffer if output == "-" else output
    alignment = api.match(source, target, output=place, progress=progress_bar, **options)
    log.info("Wrote %d mappings to %s.", len(alignment), "stdout" if output == "-" else output)
