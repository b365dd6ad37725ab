"""Fit the weights by which broader classes are chosen, and write them to matcher/placing/weights.json.

Most examples are tasks that are dealt from the TERMINOLOGIES, as for the scorer. Real tasks add what those lack: two
hierarchies that classify things in different ways.
"""

import csv
import logging
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import click
import numpy as np
import torch
from threadpoolctl import threadpool_limits

from benchmarks.fit_scorer import FAST, Dealt, dealt_tasks, write
from benchmarks.monotone import fit
from matcher.ontology.model import join
from matcher.pairs import Pairs
from matcher.pipeline import plan, run_stages
from matcher.placing.clues import Hierarchies
from matcher.placing.evidence import BROADER_EVIDENCE
from matcher.placing.weighing import WEIGHTS, unmapped_with_evidence
from matcher.run.stage import Role, stage
from matcher.run.state import Run
from matcher.runtime.arrays import Mask, at, sparse_dots
from matcher.task import Task, load_task
from oaei_wrapper.track import Case

_WEIGHT_OF_A_REAL_TASK = 24.0
_HIDDEN_UNITS = 12


class Example(NamedTuple):
    pairs: Pairs
    is_closest: Mask
    is_broader: Mask
    weight: float = 1.0


def examples_of(task: Task, judge: Callable[[Hierarchies, Pairs], Example]) -> list[Example]:
    """Match, and have each block of candidates judged."""
    found: list[Example] = []

    @stage("fitting", Role.REFINE)
    def fitting(run: Run, mappings: Pairs) -> Pairs:
        inputs = Hierarchies(run, mappings)
        found.extend(judge(inputs, pairs) for pairs in unmapped_with_evidence(inputs))
        return mappings

    run_stages(task, [*plan(task.settings), fitting])
    return found


def with_strangers(dealt: Dealt, other: Dealt) -> Dealt:
    """The task with another's target added to its own. Most such classes have no broader class in the source."""
    extra = replace(other.task.target, entities=tuple(f"{iri}-stranger" for iri in other.task.target.entities))
    origins = {f"{iri}-stranger": origin for iri, origin in other.origins.items()}
    is_apart = {*dealt.origins.values()}.isdisjoint(origins.values())
    if other.terminology is not dealt.terminology or not is_apart:
        return dealt
    task = replace(dealt.task, target=join([dealt.task.target, extra]))
    return dealt._replace(task=task, origins=dealt.origins | origins)


def dealt_examples(dealt: Dealt) -> list[Example]:
    """The terminology says which classes are broader. The closest have no other such class of their side below."""
    above = dealt.terminology.ancestors

    def judge(inputs: Hierarchies, pairs: Pairs) -> Example:
        origin = np.array([dealt.origins[iri] for iri in inputs.run.task.iris])
        own, other, between = origin[pairs.source], origin[pairs.target], np.zeros(len(pairs))
        for side in (0, 1):
            on_this_side = above.multiply(np.isin(np.arange(above.shape[0]), origin[inputs.side == side])).tocsr()
            between += (inputs.side[pairs.target] == side) * sparse_dots(on_this_side, own, other, above.T.tocsr())
        is_broader = at(above, own, other) > 0
        return Example(pairs, is_broader & (between == 0), is_broader)

    return examples_of(dealt.task, judge)


def real_examples(folder: Path, table: Path) -> Iterator[Example]:
    """A task as it is, and without the source's hierarchy. The table lists the `closest` and `further` classes."""
    case, rows = Case(folder), csv.DictReader(table.read_text("utf-8").splitlines(), delimiter="\t")
    truth = {row["source"]: (row["closest"].split("|"), row["further"].split("|")) for row in rows}
    covered, task = case.reference().covered or set(), load_task(case.source, case.target, FAST)

    def judge(inputs: Hierarchies, pairs: Pairs) -> Example:
        iris, found = inputs.run.task.iris, []
        pairs = pairs.where(np.array([iris[own] in truth for own in pairs.source.tolist()], bool))
        for own, other in zip(pairs.source.tolist(), pairs.target.tolist(), strict=True):
            level, seen = {other}, set[int]()
            # A class on which the reference is silent stands for its nearest ancestors on which it is not.
            while level and covered.isdisjoint(iris[each] for each in level):
                seen |= level
                level = {*inputs.up[sorted(level)].indices.tolist()} - seen
            found.append([any(iris[each] in listed for each in level) for listed in truth[iris[own]]])
        is_closest, is_further = np.array(found, bool).reshape(-1, 2).T
        return Example(pairs, is_closest, is_closest | is_further, _WEIGHT_OF_A_REAL_TASK)

    yield from examples_of(task, judge)
    yield from examples_of(replace(task, source=replace(task.source, is_a=task.source.is_a[:0])), judge)


def fit_placing(examples: list[Example]) -> None:
    scores = Pairs.joined([each.pairs for each in examples]).scores
    weights = np.concatenate([np.full(len(x.pairs), x.weight * (len(x.pairs) + 100) ** -0.5) for x in examples])
    closest, broader = np.concatenate([[each.is_closest, each.is_broader] for each in examples], axis=1)
    networks = {
        "broader": fit(scores, BROADER_EVIDENCE, broader, weights, _HIDDEN_UNITS, members=3),
        "closest": fit(scores, dict.fromkeys(BROADER_EVIDENCE, 0), closest, weights, _HIDDEN_UNITS, members=3),
    }
    write(networks, WEIGHTS)


@click.command(help=__doc__)
@click.argument("terminologies", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--wordnet", required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--task", "tasks", multiple=True, nargs=2, type=Path, metavar="DIR BROADER.tsv", help="Repeatable.")
def main(terminologies: tuple[Path, ...], wordnet: Path, tasks: tuple[tuple[Path, Path], ...]) -> None:
    logging.disable(logging.WARNING)
    torch.set_num_threads(1)
    with tempfile.TemporaryDirectory() as scratch, threadpool_limits(1):
        tasks_dealt = list(dealt_tasks(terminologies, wordnet, Path(scratch, "relations.npz")))
        dealt = tasks_dealt[::3]
        dealt[1::2] = map(with_strangers, dealt[1::2], tasks_dealt[1::6])
        examples = [each for task in dealt for each in dealt_examples(task)]
        fit_placing([*examples, *(each for task in tasks for each in real_examples(*task))])


if __name__ == "__main__":
    main()
