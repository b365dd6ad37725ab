"""`synomap match`."""

import logging
import sys
from typing import Any

import click

from alignment_format import InputError, to_rdfxml, write_alignment
from alignment_format.files import local_path
from alignment_format.formats import check_output
from synomap import api
from synomap.cli.options import match_options
from synomap.terminal import progress_bar

log = logging.getLogger(__name__)


@click.command()
@click.argument("source")
@click.argument("target")
@click.option("-o", "--output", metavar="FILE", default="-", help="Where to write the alignment. Without it: stdout.")
@match_options
@click.option("--save-model", metavar="DIR", help="Keep the fine-tuned model in this new folder.")
def match(source: str, target: str, output: str, **options: Any) -> None:
    """Align two ontologies, given as paths or file: URLs."""
    if output != "-":
        path = check_output(output).resolve()
        inputs = filter(None, (source, target, options["config"], options["input_alignment"], *options["background"]))
        if path in {local_path(each).resolve() for each in inputs}:
            raise InputError(f"{output} is also an input, and would be lost. Choose another name for the output.")
    alignment = api.match(source, target, progress=progress_bar, **options)
    if output == "-":
        sys.stdout.buffer.write(to_rdfxml(alignment))
    else:
        write_alignment(alignment, output)
    log.info("Wrote %d mappings to %s.", len(alignment), "stdout" if output == "-" else output)
