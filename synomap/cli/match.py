"""`synomap match`."""

import logging
import sys
from typing import Any

import click

from synomap import api
from synomap.cli.help import GroupedCommand
from synomap.cli.options import match_options, oracle_options
from synomap.terminal import progress_bar

_EPILOG = """\b
Presets:
  default       The best results. Handles other languages too.
  fast          A little quicker, for inputs that share a language.
  paper         BERTMap as published: fine-tunes BERT, and wants a GPU.
  the others    Baselines to compare with.

\b
Example:
  synomap match doid.owl ordo.owl -o mappings.sssom.tsv --report review.html
"""

log = logging.getLogger(__name__)


@click.command(cls=GroupedCommand, epilog=_EPILOG)
@click.argument("source")
@click.argument("target")
@click.option(
    "-o",
    "--output",
    metavar="FILE",
    default="-",
    help="The alignment: .rdf, .sssom.tsv, .tsv, .bridge.owl or .skos.ttl. Without it: stdout.",
)
@click.option("--report", metavar="FILE.html", help="Also write a page on which to review the mappings.")
@click.option("--export", metavar="FILE.sssom.tsv", help="Also write, or update, the curator's file of decisions.")
@click.option("--unmapped", metavar="FILE.tsv", help="Also list the entities that have no partner, and why.")
@click.option("--new-only", is_flag=True, help="Leave out of the alignment what the input alignment settles.")
@click.option("--scores", is_flag=True, help="Write all the scores of each proposal into SSSOM files.")
@match_options
@oracle_options
@click.option("--save-model", metavar="DIR", help="Keep the fine-tuned model in this new folder.")
@click.option("--work-dir", metavar="DIR", help="Keep finished steps in this folder, and resume from them.")
def match(source: str, target: str, output: str, **options: Any) -> None:
    """Align two ontologies or tables, given as paths or file: URLs."""
    place = sys.stdout.buffer if output == "-" else output
    alignment = api.match(source, target, output=place, progress=progress_bar, **options)
    if options["report"]:
        log.info("Next, open %s in a browser. Give its export to the next run as --input-alignment.", options["report"])
    else:
        log.info("Next, add --report review.html to review the doubtful ones, or --unmapped FILE.tsv to list the rest.")
    log.info("Wrote %d mappings to %s.", len(alignment), "stdout" if output == "-" else output)
