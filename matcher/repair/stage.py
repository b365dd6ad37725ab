"""The stage that drops mappings which put a class under two disjoint ones."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from matcher.ontology.statements import Axioms
from matcher.ontology.vocabulary import OWL, RDFS
from matcher.pairs import CONFIDENCE, Conflict, Pairs
from matcher.task import Task


def repair(task: Task, pairs: Pairs) -> Pairs:  # noqa: C901
    """Where a class has two partners that lie under disjoint classes, drop the less confident mapping."""
    axioms = Axioms.union([task.source.axioms, task.target.axioms])
    disjoint = sorted(axioms.links(f"{OWL}disjointWith"))
    if not (task.settings.repair and disjoint):
        return pairs
    iris = task.classes.entities
    number = {iri: i for i, iri in enumerate(iris[: task.sides[1].stop])}
    children = defaultdict(list)
    for child, parent in axioms.links(f"{RDFS}subClassOf"):
        children[parent].append(child)
    above: dict[str, set[str]] = defaultdict(set)
    for top in {each for pair in disjoint for each in pair if each in number}:
        pending = [top]
        while pending:
            if top not in above[node := pending.pop()]:
                above[node].add(top)
                pending += children[node]
    keep, decided, conflicts = np.ones(len(pairs), bool), np.isin(pairs.keys, task.known.accepted.keys), []
    held: dict[int, list[tuple[int, int]]] = defaultdict(list)
    for i in np.lexsort((-pairs[CONFIDENCE], ~decided)).tolist():
        pair = int(pairs.source[i]), int(pairs.target[i])
        for shared, own in (pair, pair[::-1]):
            for other in held[shared]:
                one, two = above[iris[own]], above[iris[sum(other) - shared]]
                for a, b in disjoint:
                    if keep[i] and not decided[i] and ((a in one and b in two) or (a in two and b in one)):
                        keep[i] = False
                        conflicts.append(Conflict(pair, shared, (number[a], number[b]), (other,)))
        for each in pair if keep[i] else ():
            held[each].append(pair)
    return replace(pairs.where(keep), conflicts=tuple(conflicts))
