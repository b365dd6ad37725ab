"""`synomap repair`."""

import click

from alignment_format import write_alignment
from synomap import repairing
from synomap.api import check_outputs


@click.command()
@click.argument("source")
@click.argument("target")
@click.argument("alignment")
@click.option("-o", "--output", metavar="FILE", required=True, help="Where the repaired alignment goes.")
def repair(source: str, target: str, alignment: str, output: str) -> None:
    """Drop the mappings of any system's alignment that make classes unsatisfiable."""
    check_outputs([output], [source, target, alignment])
    write_alignment(repairing.repair(source, target, alignment), output)
