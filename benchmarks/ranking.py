"""Bio-ML's ranking task on pools of 100: a reference mapping, and 99 hard negatives from the sub-word index."""

import random
import time
from collections import defaultdict
from pathlib import Path

import click

from alignment_format.bioml import Query
from matcher.candidates.subwords import subword_index
from matcher.pairs import Pairs
from matcher.ranking import rank
from matcher.run.state import Run
from matcher.settings import load_settings
from matcher.task import Task, load_task
from oaei_wrapper.scoring import Reference, score_ranking
from oaei_wrapper.track import Case

_POOL = 100


def hard_pools(task: Task, reference: Reference) -> list[Query]:
    """As in Bio-ML, a source's other answers are not among its negatives. Random classes fill a pool that is short."""
    iris, draw = task.iris, random.Random(0)
    pairs = subword_index.apply(Run(task), Pairs())
    pairs = pairs.where(pairs["src2tgt"] > 0)
    nearest: dict[str, list[str]] = defaultdict(list)
    for _, source, target in sorted(
        zip((-pairs["src2tgt"]).tolist(), pairs.source.tolist(), pairs.target.tolist(), strict=True)
    ):
        nearest[iris[source]].append(iris[target])
    queries = []
    for source, answer, _ in sorted(reference.expected):
        offered = dict.fromkeys([*nearest[source], *draw.sample(task.target.entities, 2 * _POOL)])
        negatives = [iri for iri in offered if (source, iri, "=") not in reference.expected][: _POOL - 1]
        queries.append(Query(source, tuple(sorted([answer, *negatives])), answer))
    return queries


@click.command(help=__doc__)
@click.argument("tasks", nargs=-1, required=True, type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--preset", "presets", multiple=True, default=["edit-similarity", "fast"], show_default=True)
def main(tasks: tuple[Path, ...], presets: tuple[str, ...]) -> None:
    click.echo("| Task | Queries | Preset | MRR | Hits@1 | Hits@5 | Hits@10 | CPU s |")
    click.echo(f"|---|--:|---|{'--:|' * 5}")
    for case in map(Case, tasks):
        indexing = load_settings("edit-similarity").changed({"prediction": {"candidates": _POOL + 20}})
        inputs = load_task(case.source, case.target, indexing)
        queries = hard_pools(inputs, case.reference())
        for preset in presets:
            started = time.process_time()
            task = Task(inputs.source, inputs.target, load_settings(preset))
            figures = score_ranking(rank(task, [query._replace(answer="") for query in queries]), queries)
            cells = " | ".join(f"{figure:.3f}" for figure in figures.values())
            click.echo(f"| {case.name} | {len(queries)} | `{preset}` | {cells} | {time.process_time() - started:.0f} |")


if __name__ == "__main__":
    main()
