"""Choosing the subsumptions to propose: the closest ones, with nothing redundant, no cycle and no conflict."""

import logging
from functools import reduce

import numpy as np

from alignment_format import Correspondence
from matcher.known.rows import is_rejection, settles
from matcher.oracle.topics import consulted_on_broader
from matcher.pairs import CONFIDENCE, Pairs
from matcher.placing.clues import Hierarchies
from matcher.placing.weighing import unmapped_with_evidence, weighed
from matcher.repair.inputs import can_clash, diagnosis
from matcher.repair.stage import decided_axioms
from matcher.run.state import Run
from matcher.runtime.arrays import Ints, Mask, at, entries, expand, first_in_group, incidence
from matcher.runtime.memory import without_garbage_collection
from matcher.task import Task
from matcher.text.gist import REASONS

_LEAST_CONFIDENCE = 0.5
_LEAST_CONFIDENCE_TO_ASK_ABOUT = 0.25
_LEAST_CLOSENESS_OF_A_FURTHER_CLASS = 0.5
_MOST_BROADER_CLASSES = 3
# Each round drops this share of the subsumptions on a cycle, the least likely first, and at least one.
_SHARE_DROPPED_FROM_A_CYCLE = 0.1

log = logging.getLogger(__name__)


def broader_classes(run: Run, mappings: Pairs) -> Pairs:
    """Pairs of a class that the `mappings` leave without a partner, as `source`, and a closest broader class.

    Either may be of either side. The user's own subsumptions count as sure, and are not repeated.
    """
    inputs, (decided, ruled_out) = Hierarchies(run, mappings), _decisions(run.task)
    consultation = run.consultation if run.settings.subsumptions else None
    pool = _likely(inputs, _LEAST_CONFIDENCE_TO_ASK_ABOUT if consultation else _LEAST_CONFIDENCE)
    if consultation:
        pool = pool.where(~pool.among(ruled_out) & ~np.isin(pool.source, decided.source))
        pool, run = consulted_on_broader(run, consultation, pool), run.with_answers()
        (decided, ruled_out), partnered = _decisions(run.task), run.task.known.accepted
        pool = pool.where(~np.isin(pool.source, [partnered.source, partnered.target]))
    pool = pool.where(~pool.among(ruled_out) & (pool[CONFIDENCE] >= _LEAST_CONFIDENCE))
    sure = np.ones(len(decided))
    pool = pool.including(decided.source, decided.target, confidence=sure, closest=2 * sure)
    chosen = _closest(inputs, pool)
    # A class whose first choice closes a cycle gets its second.
    chosen = _closest(inputs, pool.where(~pool.among(chosen.where(_on_cycles(inputs, chosen, decided)))))
    chosen = chosen.where(~_on_cycles(inputs, chosen, decided) & ~chosen.among(decided))
    is_repaired = run.settings.subsumptions and run.settings.repair and can_clash(run.task)
    return _repaired(run, mappings, chosen) if is_repaired else chosen


def _likely(inputs: Hierarchies, least_confidence: float) -> Pairs:
    names = (CONFIDENCE, "closest", *REASONS)
    parts = [Pairs(scores=dict.fromkeys(names, np.empty(0)))]
    for pairs in map(weighed, unmapped_with_evidence(inputs)):
        kept = Pairs(pairs.source, pairs.target, {name: pairs[name] for name in names})
        parts.append(kept.where(kept[CONFIDENCE] >= least_confidence))
    return Pairs.joined(parts)


def _decisions(task: Task) -> tuple[Pairs, Pairs]:
    """As (narrower, broader): the subsumptions that the user decided on, and those that the decisions rule out."""
    found: tuple[list[tuple[int, int]], ...] = [], []
    for row in filter(settles, task.known.given.rows):
        if (pair := task.pair_of(row)) and not (is_rejection(row) and row.negated):
            pair = pair if task.iris[pair[0]] == row.source else pair[::-1]
            claimed = {"<": [pair], ">": [pair[::-1]]}.get(row.relation, [])
            found[0].extend([] if row.negated else claimed)
            found[1].extend(claimed if row.negated else [pair, pair[::-1]])
    decided, ruled_out = (Pairs().including(*np.array(each, np.int64).reshape(-1, 2).T) for each in found)
    return decided, ruled_out


def _closest(inputs: Hierarchies, pool: Pairs) -> Pairs:
    """Each class's likeliest closest class, and further likely ones that lie neither above nor below those."""
    partner = np.where(inputs.is_mapped, inputs.partner, np.arange(len(inputs.side)))
    is_chosen, left = np.zeros(len(pool), bool), np.arange(len(pool))
    for _ in range(_MOST_BROADER_CLASSES):
        best = left[first_in_group(pool.source[left], pool["closest"][left])]
        is_chosen[best] = True
        left = left[~is_chosen[left] & (pool["closest"][left] > _LEAST_CLOSENESS_OF_A_FURTHER_CLASS)]
        ends = np.stack([pool.target[left], pool.target[best[np.searchsorted(pool.source[best], pool.source[left])]]])
        related = (at(inputs.above, *each) for both in (ends, partner[ends]) for each in (both, both[::-1]))
        left = left[reduce(np.add, related) == 0]
    return pool.where(is_chosen)


def _on_cycles(inputs: Hierarchies, chosen: Pairs, decided: Pairs) -> Mask:
    """The subsumptions to drop, so that no class comes to lie below itself by way of the others."""
    from scipy.sparse.csgraph import connected_components  # It would add a tenth of a second to every start.

    given: Ints = np.concatenate([entries(inputs.up + inputs.partners), [decided.source, decided.target]], axis=1)
    is_dropped, left = np.zeros(len(chosen), bool), np.flatnonzero(~chosen.among(decided))
    while len(left):
        edges = np.concatenate([given, [chosen.source[left], chosen.target[left]]], axis=1)
        component = connected_components(incidence(edges[0], edges[1], inputs.up.shape), connection="strong")[1]
        given = given[:, component[given[0]] == component[given[1]]]
        left = left[component[chosen.source[left]] == component[chosen.target[left]]]
        left = left[np.lexsort((chosen[CONFIDENCE][left], component[chosen.source[left]]))]
        sizes = np.unique(component[chosen.source[left]], return_counts=True)[1]
        group, rank = expand(sizes)
        is_dropped[left[rank <= _SHARE_DROPPED_FROM_A_CYCLE * (sizes[group] - 1)]] = True
        left = left[~is_dropped[left]]
    return is_dropped


@without_garbage_collection()
def _repaired(run: Run, mappings: Pairs, chosen: Pairs) -> Pairs:
    """The subsumptions less those that make a class unsatisfiable. The equivalences all stay."""
    iris, known = run.task.iris, run.task.known

    def rows(pairs: Pairs, relation: str) -> list[Correspondence]:
        columns = (each.tolist() for each in (pairs.source, pairs.target, pairs[CONFIDENCE]))
        return [Correspondence(iris[one], iris[other], relation, c) for one, other, c in zip(*columns, strict=True)]

    every = [*rows(chosen, "<"), *rows(mappings.where(~known.accepts(mappings)), "="), *decided_axioms(run.task)]
    dropped, _ = diagnosis(run.task, every, run.progress).repair(pinned=set(range(len(chosen), len(every))))
    if dropped:
        log.info("Dropped %d subsumptions that would make classes unsatisfiable.", len(dropped))
    return chosen.where(~np.isin(np.arange(len(chosen)), list(dropped)))
