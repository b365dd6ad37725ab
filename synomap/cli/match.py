"""`synomap match`."""

import logging
from typing import Any

import click

from alignment_format import to_rdfxml
from matcher.launch import is_first
from synomap import api
from synomap.cli.options import match_options
from synomap.terminal import progress_bar, write_stdout

log = logging.getLogger(__name__)


@click.command()
@click.argument("source")
@click.argument("target")
@click.option(
    "-o", "--output", metavar="FILE", default="-", help="The alignment: .rdf, .sssom.tsv or .tsv. Without it: stdout."
)
@click.option("--report", metavar="FILE.html", help="Also write a page on which to review the mappings.")
@click.option("--export", metavar="FILE.sssom.tsv", help="Also write the curator's file, which keeps the rejections.")
@match_options
@click.option("--save-model", metavar="DIR", help="Keep the fine-tuned model in this new folder.")
@click.option("--work-dir", metavar="DIR", help="Keep finished steps in this folder, and resume from them.")
def match(source: str, target: str, output: str, **options: Any) -> None:
    """Align two ontologies, given as paths or file: URLs."""
    alignment = api.match(source, target, output=None if output == "-" else output, progress=progress_bar, **options)
    if output == "-" and is_first():
        write_stdout(to_rdfxml(alignment))
    log.info("Wrote %d mappings to %s.", len(alignment), "stdout" if output == "-" else output)
