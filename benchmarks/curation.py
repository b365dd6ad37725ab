"""The curator's loop, with the reference standing in for the curator: review the head of the queue, and run again."""

import tempfile
from dataclasses import replace
from pathlib import Path
from statistics import mean

import click

from alignment_format import Alignment, Correspondence, read_alignment, write_alignment
from matcher.explanation import Explanation
from matcher.known import known_mappings
from matcher.output import alignment_of, with_header
from matcher.pipeline import align, traced_run
from matcher.review import review_rows
from matcher.settings import load_settings
from matcher.task import load_task
from oaei_wrapper.scoring import Reference, Score
from oaei_wrapper.track import find_cases


def reviewed(explanation: Explanation, reference: Reference, budget: int, skip_unscored: bool = False) -> Alignment:
    """The export after accepting or rejecting `budget` items. No runner-up is picked.

    An item on which the reference is silent stays undecided. It uses up a review, unless `skip_unscored`.
    """
    queue = explanation.queue()
    rows = {row.place: row for row in review_rows(explanation, queue)}
    items = [rows[place].correspondence for place in queue.tolist()]
    seen = [c for c in items if reference.counts(c) or not skip_unscored][:budget]
    decided: list[Correspondence] = [
        replace(c, curated=True, confidence=1.0, negated=c.cell not in reference.expected)
        for c in seen
        if reference.counts(c)
    ]
    cells = {c.cell for c in decided}
    rest = (row.correspondence for row in rows.values() if row.is_exported and row.correspondence.cell not in cells)
    return with_header(explanation.run.task, [*decided, *rest])


def errors(score: Score) -> int:
    """False plus missed."""
    return score.predicted + score.expected - 2 * score.hits


@click.command(help=__doc__)
@click.argument("track", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--preset", default="fast", show_default=True)
@click.option("--share", default=0.1, show_default=True, help="Items to review, as a share of the mappings.")
@click.option("--skip-unscored", is_flag=True, help="Count neither mappings nor items that the reference is silent on.")
def main(track: Path, preset: str, share: float, skip_unscored: bool) -> None:
    click.echo(
        "| Task | Items | Decided | F1 before | F1 after | Errors before | After review | After the run | Removed |"
    )
    removed = []
    for case in find_cases(track):
        task, reference = load_task(case.source, case.target, load_settings(preset)), case.reference()
        run = traced_run(task)
        first = alignment_of(run)
        before = reference.score(first)
        budget = round(share * (before.predicted if skip_unscored else len(first)))
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "export.sssom.tsv")
            write_alignment(reviewed(Explanation(run), reference, budget, skip_unscored), path)
            export = read_alignment(path)
        after = reference.score(align(replace(task, known=known_mappings(export, task.source, task.target))))
        removed.append(1 - errors(after) / max(1, errors(before)))
        click.echo(
            f"| {case.name} | {budget} | {sum(c.curated for c in export.rows)} | {before.f1:.3f} | {after.f1:.3f} "
            f"| {errors(before)} | {errors(reference.score(export))} | {errors(after)} | {removed[-1]:.1%} |"
        )
    click.echo(f"Errors removed, on average: {mean(removed):.1%}")


if __name__ == "__main__":
    main()
