"""`synomap rank`."""

import logging
from typing import Any

import click

from alignment_format.files import local_path
from alignment_format.formats import TABLE
from matcher.bert.launch import in_first
from matcher.curation.outputs import Outputs
from matcher.runtime.launch import is_first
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
    from alignment_format.bioml import Query, read_queries, to_ranking
    from matcher import ranking

    outputs = Outputs([output] if is_first() else [], [pools])

    def work() -> list[Query]:
        queries, task = read_queries(pools), api.prepare(source, target, outputs, progress=progress_bar, **options)
        TABLE.check(local_path(output))
        return ranking.rank(task, queries, progress_bar)

    ranked = in_first(work)
    if is_first():
        outputs.write([(output, to_ranking(ranked))])
        log.info("Wrote %d rankings to %s.", len(ranked), output)
