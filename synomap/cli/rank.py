"""`synomap rank`."""

import logging
from collections.abc import Callable
from functools import partial
from typing import Any

import click

from alignment_format.files import local_path
from alignment_format.formats import TABLE
from matcher.bert.launch import in_first
from matcher.curation.outputs import Outputs
from synomap import api
from synomap.cli.options import match_options
from synomap.terminal import progress_bar

log = logging.getLogger(__name__)


@click.command()
@click.argument("source")
@click.argument("target")
@click.argument("pools", metavar="CANDIDATES.tsv")
@click.option("-o", "--output", metavar="FILE", required=True, help="Where to write the ranking.")
@match_options
def rank(source: str, target: str, pools: str, output: str, **options: Any) -> None:
    """Put the candidates of a Bio-ML ranking task in order, the best first."""
    from alignment_format.bioml import read_queries, to_ranking
    from matcher import ranking

    writes: list[Callable[[], None]] = []

    def work() -> int:
        outputs, queries = Outputs([output], [pools]), read_queries(pools)
        task = api.prepare(source, target, outputs, progress=progress_bar, **options)
        TABLE.check(local_path(output))
        writes.append(partial(outputs.write, [(output, to_ranking(ranking.rank(task, queries, progress_bar)))]))
        return len(queries)

    count = in_first(work)
    for write in writes:
        write()
        log.info("Wrote %d rankings to %s.", count, output)
