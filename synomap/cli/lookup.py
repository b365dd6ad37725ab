"""`synomap lookup` and `synomap index`."""

import logging
import sys
from collections import Counter
from typing import Any

import click

from alignment_format.files import check_new_folder, local_path
from synomap.cli.help import GroupedCommand
from synomap.cli.options import COLUMN_OPTIONS, chosen_options, column_options, oracle_options
from synomap.terminal import progress_bar

_OF_THE_ONTOLOGY = ("config", "match_imports", "fetch_imports", "seed")
_OF_THE_INDEX = ("model", "device", "threshold", "target_filter", *_OF_THE_ONTOLOGY)
_EPILOG = """\b
Example:
  synomap lookup terms.csv efo.owl -o answers.xlsx --top 3
"""

log = logging.getLogger(__name__)


@click.command(cls=GroupedCommand, epilog=_EPILOG)
@click.argument("terms")
@click.argument("ontology", metavar="ONTOLOGY|INDEX")
@click.option(
    "-o", "--output", metavar="FILE", default="-", help=".tsv, .csv, .xlsx or .sssom.tsv. Without it: stdout."
)
@click.option("--top", type=click.IntRange(1, 1000), default=5, metavar="K", help="Classes for each row; 5 by default.")
@click.option("--report", metavar="FILE.html", help="Also write a page on which to review the answers.")
@click.option("--export", metavar="FILE.sssom.tsv", help="Also write, or update, the curator's file of decisions.")
@click.option("--preset", type=click.Choice(["default", "fast"]), default="default", help="fast asks no BERT.")
@chosen_options("input_alignment", *_OF_THE_INDEX)
@column_options
@oracle_options
def lookup(terms: str, ontology: str, output: str, **options: Any) -> None:
    """Find the classes for each row of a table, or each line of a list."""
    from matcher.ontology.tables import read_term_table
    from synomap.looking_up import Index
    from synomap.options import choose_settings

    path = local_path(terms)
    if path.is_file():  # A mistake in the terms should show before the ontology is read.
        named = {name: options[name] for name in ("config", *COLUMN_OPTIONS)}
        if len((table := read_term_table(path, choose_settings(**named).labels.columns)).headings) > 1:
            log.info("Looking up the column %r. --label-column names another.", table.headings[table.roles["label"][0]])
    own = {name: options.pop(name) for name in ("preset", *_OF_THE_INDEX)}
    index = Index(ontology, progress=progress_bar, **own)
    hits = index.lookup(path, output=sys.stdout.buffer if output == "-" else output, **options)
    count = Counter(hit.relation for hit in hits if hit.rank == 1)
    log.info(
        "Of %d rows, %d have a class of the same meaning, %d a broader one, %d only a close one, and %d none.",
        *(count.total(), count["same"], count["broader"], count["close"], count["none"]),
    )


@click.command()
@click.argument("ontology")
@click.option("-o", "--output", metavar="DIR", required=True, help="A new folder for the index.")
@chosen_options(*_OF_THE_ONTOLOGY)
@column_options
def index(ontology: str, output: str, **options: Any) -> None:
    """Prepare an ontology once, for many lookups."""
    from synomap.looking_up import Index

    check_new_folder(local_path(output))
    Index(ontology, progress=progress_bar, **options).save(output)
    log.info("Wrote the index to %s. Give that to `synomap lookup` in place of the ontology.", output)
