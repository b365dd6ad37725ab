"""The curator's loop, with the reference standing in for the curator: review the head of the queue, and run again."""

import tempfile
from dataclasses import replace
from itertools import islice
from pathlib import Path
from statistics import mean

import click
import numpy as np

from alignment_format import Alignment, read_alignment, write_alignment
from matcher.curation.alignment import align, alignment_of, with_header
from matcher.curation.explanation import Explanation
from matcher.curation.export import review_rows
from matcher.pipeline import run_stages
from matcher.settings import load_settings
from matcher.task import load_task
from oaei_wrapper.scoring import Reference, Score
from oaei_wrapper.track import find_cases


def reviewed(explanation: Explanation, reference: Reference, budget: int, picks: bool) -> Alignment:
    """The export after `budget` items of the queue, with one key pressed for each, as on the page.

    A right pair is accepted and a wrong one rejected or, with `picks`, replaced by a right runner-up if one is shown.
    An item on which the reference is silent uses up a review and stays undecided.
    """
    rows = review_rows(explanation, np.arange(len(explanation.pairs)))
    pair = {row.place: row.correspondence for row in rows}
    is_right: dict[int | None, bool] = {}
    for place in islice((each for each in explanation.queue.tolist() if each not in is_right), budget):
        if reference.counts(pair[place]):
            is_right[place] = pair[place].cell in reference.expected
            if picks and not is_right[place]:
                right = [each for each in explanation.runners_up(place) if pair[each].cell in reference.expected]
                is_right |= dict.fromkeys([each for each in right if each not in is_right][:1], True)
    decided = (replace(pair[place], curated=True, confidence=1, negated=not yes) for place, yes in is_right.items())
    rest = (row.correspondence for row in rows if row.is_exported and row.place not in is_right)
    return with_header(explanation.task, [*decided, *rest])


def errors(score: Score) -> int:
    """False plus missed."""
    return score.predicted + score.expected - 2 * score.hits


@click.command(help=__doc__)
@click.argument("track", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--preset", default="fast", show_default=True)
@click.option("--share", default=0.1, show_default=True, help="Items to review, as a share of the mappings.")
@click.option("--picks/--no-picks", default=True, help="Whether a right runner-up is picked in place of a wrong pair.")
def main(track: Path, preset: str, share: float, picks: bool) -> None:
    click.echo(
        "| Task | Items | Decided | F1 before | F1 after | Errors before | After review | After the run | Removed |"
    )
    click.echo(f"|---|{'--:|' * 8}")
    removed = []
    for case in find_cases(track):
        task, reference = load_task(case.source, case.target, load_settings(preset)), case.reference()
        run = run_stages(task)
        first = alignment_of(run)
        before = reference.score(first)
        budget = round(share * len(first))
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "export.sssom.tsv")
            write_alignment(reviewed(Explanation(run), reference, budget, picks), path)
            export = read_alignment(path)
        after = reference.score(align(task.knowing([export])))
        removed.append(1 - errors(after) / max(1, errors(before)))
        click.echo(
            f"| {case.name} | {budget} | {sum(c.curated for c in export.rows)} | {before.f1:.3f} | {after.f1:.3f} "
            f"| {errors(before)} | {errors(reference.score(export))} | {errors(after)} | {removed[-1]:.1%} |"
        )
    click.echo(f"| mean |{' |' * 7} {mean(removed):.1%} |")


if __name__ == "__main__":
    main()
