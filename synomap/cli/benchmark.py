"""`synomap benchmark`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from oaei_wrapper.scoring import Completeness
from synomap.cli.options import match_options, oracle_options, standing_options
from synomap.terminal import show_logs

if TYPE_CHECKING:
    from oaei_wrapper.benchmark import Result
    from oaei_wrapper.protocol import Protocol

_PROTOCOL_NOTES = {
    "unsupervised": "mapping set and threshold were picked with the whole reference, which flatters the scores",
    "semi-supervised": "20% of the reference trained, 10% picked the mapping set and threshold, 70% is scored",
}


@click.command()
@click.argument("track", metavar="TRACK_OR_TASK_DIR", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option(
    "-o", "--output", metavar="DIR", type=Path, default="results", show_default=True, help="Where results go."
)
@click.option("--protocol", type=click.Choice(list(_PROTOCOL_NOTES)), help="Evaluate as the BERTMap paper did.")
@click.option(
    "--completeness",
    type=click.Choice(Completeness, case_sensitive=False),
    metavar="KIND",
    help="MELT's kind of reference, such as PARTIAL_SOURCE_COMPLETE_TARGET_COMPLETE. By default, partial.txt tells.",
)
@match_options
@oracle_options
def benchmark(
    track: Path, output: Path, protocol: "Protocol | None", completeness: Completeness | None, **options: Any
) -> None:
    """Match and score every task of a MELT local track."""
    from oaei_wrapper.benchmark import micro_score, run_track
    from oaei_wrapper.track import find_cases
    from oaei_wrapper.worker import shield_workers

    if options["oracle"] and protocol:
        raise click.UsageError("The paper's protocols have no oracle. Leave out --oracle or --protocol.")
    if options["oracle"] and not options["oracle_answers"]:
        options["oracle_answers"] = f"{output.absolute()}.answers.jsonl"
    shield_workers()
    results = list(run_track(find_cases(track, completeness), standing_options(**options), protocol, output, show_logs))
    if protocol:
        click.echo(f"The paper's {protocol} protocol: {_PROTOCOL_NOTES[protocol]}.")
    width = max(len("micro"), *(len(result.task) for result in results))
    extra = "  set       threshold  F1 on 70%" if protocol else ""
    click.echo(f"{'task':<{width}}      P      R     F1  seconds  peak MB{extra}")
    for result in results:
        click.echo(f"{result.task:<{width}}  {_row(result)}")
    if warned := [result.task for result in results if result.warnings]:
        click.echo(f"There were warnings for {', '.join(warned)}. {output / 'results.csv'} lists them.", err=True)
    if failed := sum(result.error is not None for result in results):
        raise click.ClickException(f"{failed} of {len(results)} tasks failed. The table gives each cause.")
    if len(results) > 1:
        micro = micro_score(results)
        click.echo(f"{'micro':<{width}}  {micro.precision:.3f}  {micro.recall:.3f}  {micro.f1:.3f}")


def _row(r: "Result") -> str:
    if r.error is not None:
        return f"failed: {r.error}"
    row = f"{r.precision:.3f}  {r.recall:.3f}  {r.f1:.3f}  {r.seconds:7.1f}  {r.peak_mb:7d}"
    return f"{row}  {r.mapping_set:<8}  {r.threshold:9g}  {r.test_f1:9.3f}" if r.protocol else row
