"""`synomap synonyms`."""

import sys
from typing import Any

import click

from alignment_format.files import local_path
from alignment_format.formats import TABLE
from alignment_format.tables import table_text
from matcher.curation.outputs import Outputs
from synomap import terms
from synomap.cli.options import COLUMN_OPTIONS
from synomap.cli.pretrain import terminology_options
from synomap.terminal import progress_bar


@click.command()
@click.argument("model")
@click.argument("file", metavar="TERMS.tsv")
@click.option("--terminology", metavar="FILE", multiple=True, help="MRCONSO.RRF or an ontology to place terms in.")
@click.option("-o", "--output", metavar="FILE", default="-", help="Where to write the table. Without it: stdout.")
@COLUMN_OPTIONS["label_column"]
@terminology_options
def synonyms(
    model: str, file: str, terminology: tuple[str, ...], output: str, label_column: tuple[str, ...], **options: Any
) -> None:
    """Score pairs of terms, or place new terms.

    Each line of TERMS.tsv holds two terms. With --terminology, it is a list or a table as for `lookup`.
    """
    from matcher.ontology.tables import read_term_table
    from matcher.settings import Columns
    from matcher.ubert.term_files import read_pairs

    outputs = Outputs([None if output == "-" else output], [file, options["config"], *terminology])
    outputs.spare_model(model)
    TABLE.check(local_path(output))
    outputs.spare_decisions()
    if terminology:
        table = [["term", "concept", "confidence", "nearest", "nearest_name", "nearest_term"]]
        new = list(filter(None, read_term_table(file, Columns(label=label_column)).column("label")))
        for p in terms.place_terms(model, new, terminology, outputs=outputs, progress=progress_bar, **options):
            nearest = [each or "" for each in (p.nearest, p.nearest_name, p.nearest_term)]
            table.append([p.term, p.concept or "new concept", f"{p.confidence:.3f}", *nearest])
    else:
        rows = read_pairs(file)
        scores = terms.score_synonyms(
            model, rows, config=options["config"], device=options["device"], progress=progress_bar
        )
        table = [["term_1", "term_2", "probability"], *([*r, f"{s:.3f}"] for r, s in zip(rows, scores, strict=True))]
    outputs.write([(sys.stdout.buffer if output == "-" else output, table_text(table).encode())])
