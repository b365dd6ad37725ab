"""From the index to the logical part of the model: is-a, part-of and disjointness."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

import numpy as np

from matcher.arrays import Ints
from matcher.ontology.index import Index
from matcher.ontology.names import names_in
from matcher.ontology.statements import Axioms
from matcher.ontology.vocabulary import BLANK, OBO, OWL, RDFS, SKOS
from matcher.settings import Labels

_BFO_PART_OF = f"{OBO}BFO_0000050"
_PART_OF = re.compile(r"\bpart[ _]?of$|_part_of$", re.IGNORECASE)

Edges = list[tuple[str, str]]


class Logic(NamedTuple):
    """Each becomes the field of `Ontology` with its name."""

    is_a: Ints
    part_of: Ints
    disjoint: tuple[tuple[int, ...], ...]
    axioms: Axioms


def read_logic(index: Index, number: Mapping[str, int], properties: Labels) -> Logic:
    """`number` gives each entity's place in the model."""
    is_a, part_of = _hierarchy(index, number, _partitive(index, properties))
    groups = {tuple(sorted({number[c] for c in group if c in number})) for group in _disjoint_groups(index)}
    return Logic(
        _numbered([*is_a, *_broader(index)], number),
        _numbered(part_of, number),
        tuple(sorted(group for group in groups if len(group) > 1)),
        Axioms.of(index),
    )


def _numbered(edges: Edges, number: Mapping[str, int]) -> Ints:
    keys = [number[a] * len(number) + number[b] for a, b in edges if a in number and b in number and a != b]
    return np.column_stack(np.divmod(np.array(sorted(set(keys)), np.int64), max(1, len(number))))


def _hierarchy(index: Index, classes: Iterable[str], partitive: set[str]) -> tuple[Edges, Edges]:
    """The is-a and part-of edges, including those inside intersections."""
    subclass, definitions = index.links(f"{RDFS}subClassOf"), _definitions(index)
    intersections, fillers = index.links(f"{OWL}intersectionOf"), index.links(f"{OWL}someValuesFrom")
    on_property = index.links(f"{OWL}onProperty")
    is_a = [(child, parent) for child, parents in subclass.items() for parent in parents]
    part_of = []
    complex_ones = {child for child, parent in is_a if parent.startswith(BLANK)}.union(definitions, intersections)
    for child in complex_ones.intersection(classes):
        pending, seen = [child, *subclass.get(child, ()), *definitions.get(child, ())], set()
        while pending:
            if (node := pending.pop()) in seen:
                continue
            seen.add(node)
            if node != child and not node.startswith(BLANK):
                is_a.append((child, node))
            elif node in intersections:
                pending += index.members(intersections[node])
            elif not partitive.isdisjoint(on_property.get(node, ())):
                part_of += [(child, whole) for whole in fillers.get(node, ())]
    return is_a, part_of


def _definitions(index: Index) -> dict[str, list[str]]:
    """The class expressions that each node is equivalent to, whichever of the two is the subject."""
    found = defaultdict(list)
    for one, others in index.links(f"{OWL}equivalentClass").items():
        for other in others:
            for node, expression in ((one, other), (other, one)):
                if expression.startswith(BLANK):
                    found[node].append(expression)
    return found


def _broader(index: Index) -> Edges:
    """SKOS's hierarchy, which counts as is-a although it implies nothing."""
    up = [(child, parent) for child, parents in index.links(f"{SKOS}broader").items() for parent in parents]
    return up + [(child, parent) for parent, children in index.links(f"{SKOS}narrower").items() for child in children]


def _partitive(index: Index, properties: Labels) -> set[str]:
    used = sorted({role for roles in index.links(f"{OWL}onProperty").values() for role in roles})
    names = names_in(used)
    for predicate in (*properties.preferred, *properties.exact):
        labels = index.texts(predicate)
        names |= {role: text for role in used for text, _ in labels.get(role, ()) if _PART_OF.search(text)}
    return {_BFO_PART_OF, *(role for role, name in names.items() if _PART_OF.search(name))}


def _disjoint_groups(index: Index) -> Iterator[Iterable[str]]:
    for one, others in index.links(f"{OWL}disjointWith").items():
        yield from ((one, other) for other in others)
    for axiom in index.instances(f"{OWL}AllDisjointClasses"):
        yield index.members(index.links(f"{OWL}members").get(axiom, ()))
    for parts in index.links(f"{OWL}disjointUnionOf").values():
        yield from (index.members([head]) for head in parts)
