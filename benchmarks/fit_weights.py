"""Fit the weights of the stage `fixed-weights` to some tasks' references, and print them as its source has them.

A task with too many examples for that stage is cut into small ones.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import click
import numpy as np
from scipy.optimize import minimize
from scipy.sparse.csgraph import breadth_first_order

from benchmarks.quality import without
from matcher.decision.fixed_weights import RIVALRY, WEIGHTS, features, fixed_weights, rivalry
from matcher.features.vetoes import is_vetoed
from matcher.ontology import Ontology
from matcher.pairs import CONFIDENCE, Pairs
from matcher.pipeline import plan, run_stages
from matcher.run.stage import stage
from matcher.run.state import Run
from matcher.runtime.arrays import Floats, Mask
from matcher.settings import load_settings
from matcher.task import Task, load_task
from oaei_wrapper.track import Case

# The best threshold is half the F1, which here is below the least, 0.4. So true pairs count extra.
_TRUE_PAIR, _TRUE_FOREIGN_PAIR, _SHRINKAGE = 1.3, 2.0, 0.1
_CUTS, _CUT_WEIGHT = ((90, 150), (90, 900)), 0.4

Example = tuple[Task, set[tuple[str, str]], float]
Candidates = tuple[Pairs, dict[str, Floats], list[tuple[str, ...]]]


def examples(case: Case, preset: str) -> Iterator[Example]:
    task = load_task(case.source, case.target, load_settings(preset))
    truth = {(source, target) for source, target, _ in case.reference().expected}
    if Run(task).has_few_examples:
        yield task, truth, 1.0
        return
    rng = np.random.default_rng(0)
    for few, many in _CUTS:
        one, other = sorted(truth)[rng.integers(len(truth))]
        left = _around(task.source, one, few)
        right = _around(task.target, other, many) | {target for source, target in truth if source in left}
        source, target = (without(o, set(o.entities) - kept) for o, kept in ((task.source, left), (task.target, right)))
        yield replace(task, source=source, target=target), truth, _CUT_WEIGHT


def _around(ontology: Ontology, iri: str, count: int) -> set[str]:
    graph = ontology.graph(ontology.is_a, ontology.part_of)
    nearest = breadth_first_order(graph, ontology.entities.index(iri), directed=False)[0]
    return {ontology.entities[each] for each in nearest[:count]}


def candidates(task: Task) -> Candidates:
    """The pairs that the stage is given, with the scores that it adds, the features that it weighs, and the IRIs."""
    found = []

    @stage("fitting", gives=[CONFIDENCE])
    def fitting(run: Run, pairs: Pairs) -> Pairs:
        pairs = fixed_weights.apply(run, pairs).scored(evidence=pairs["evidence"])
        pairs = pairs.where(~is_vetoed(pairs))
        ends = ((run.task.iris[s], run.task.iris[t]) for s, t in zip(pairs.source, pairs.target, strict=True))
        found.append((pairs, features(run, pairs), [each[:: 1 if run.task is task else -1] for each in ends]))
        return pairs

    stages = plan(task.settings)
    run_stages(task, [*stages[: stages.index(fixed_weights)], fitting])
    return found[0]


def fit(given: Sequence[tuple[Example, Candidates]]) -> dict[str, float]:
    tables, ends, start = [], [], 0
    for (task, truth, weight), (pairs, values, named) in given:
        right = [each in truth for each in named]
        tables.append(np.column_stack([*(values[name] for name in WEIGHTS), right, np.full(len(pairs), weight)]))
        ends.append(np.stack([pairs.source, pairs.target]) + start)
        start += len(task.iris)
    table, joined = np.concatenate(tables), Pairs(*np.concatenate(ends, axis=1))
    design, is_right = table[:, :-2], table[:, -2] > 0
    extra = np.where(design[:, list(WEIGHTS).index("foreign")], _TRUE_FOREIGN_PAIR, _TRUE_PAIR)
    return _regression(design, joined, is_right, table[:, -1] * np.where(is_right, extra, 1))


def _regression(design: Floats, pairs: Pairs, is_right: Mask, counts: Floats) -> dict[str, float]:
    true = design[is_right]
    scale = np.append(np.sqrt((true**2).sum(0) / np.maximum((true != 0).sum(0), 1)) + 0.02, np.ones(len(RIVALRY)))

    def loss(scaled: Floats) -> float:
        weights = scaled / scale
        own = design @ weights[: len(WEIGHTS)]
        log_odds = own + weights[len(WEIGHTS) :] @ np.array(list(rivalry(pairs, own).values()))
        return float(counts @ np.logaddexp(0, np.where(is_right, -log_odds, log_odds)) + _SHRINKAGE * scaled @ scaled)

    bounds = [(-50.0, 50.0)] * len(WEIGHTS) + [(0.0, 1.5)] * len(RIVALRY)
    best = minimize(loss, np.zeros(len(scale)), method="L-BFGS-B", bounds=bounds, tol=1e-6).x / scale
    return dict(zip([*WEIGHTS, *RIVALRY], (best.round(1) + 0).tolist(), strict=True))


@click.command(help=__doc__)
@click.argument("tasks", nargs=-1, required=True, type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(tasks: tuple[Path, ...]) -> None:
    alone, with_model = (
        fit([(each, candidates(each[0])) for folder in tasks for each in examples(Case(folder), preset)])
        for preset in ("fast", "default")
    )
    for name in alone:
        click.echo(f'"{name}": Weight({alone[name]}, {with_model[name]}),')


if __name__ == "__main__":
    main()
