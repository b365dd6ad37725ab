"""From the index to the logical part of the model: is-a, part-of, and the axioms that repair needs."""

import re
from collections import defaultdict
from collections.abc import Mapping
from itertools import chain

import numpy as np

from matcher.ontology.index import Index
from matcher.ontology.names import names_in
from matcher.ontology.statements import Axioms, Statements, can_clash
from matcher.ontology.vocabulary import BLANK, OBO, OWL, RDFS, SKOS
from matcher.runtime.arrays import Ints, pair_keys, split_keys
from matcher.settings import Labels

_BFO_PART_OF = f"{OBO}BFO_0000050"
_PART_OF = re.compile(r"\bpart[ _]?of$|_part_of$", re.IGNORECASE)

Edges = list[tuple[str, str]]


def read_logic(index: Index, number: Mapping[str, int], properties: Labels) -> tuple[Ints, Ints, Axioms]:
    """The is-a edges, the part-of edges and the axioms. `number` numbers the classes, in order from 0."""
    statements = Statements.of(index, number)
    stated = statements.between_classes(f"{RDFS}subClassOf")
    is_a, part_of = _in_expressions(index, number, _part_of_properties(index, properties))
    edges = np.concatenate([stated, _numbered([*is_a, *_broader(index)], number)])
    return _distinct(edges), _distinct(_numbered(part_of, number)), Axioms((statements,), can_clash(index))


def _numbered(edges: Edges, number: Mapping[str, int]) -> Ints:
    """The edges between classes, as rows of two numbers."""
    ends = [number[each] for edge in edges if edge[0] in number and edge[1] in number for each in edge]
    return np.array(ends, np.int64).reshape(-1, 2)


def _distinct(edges: Ints) -> Ints:
    """The edges sorted, without repeats and loops."""
    edges = edges[edges[:, 0] != edges[:, 1]]
    return np.column_stack(split_keys(np.unique(pair_keys(edges[:, 0], edges[:, 1]))))


def _in_expressions(index: Index, classes: Mapping[str, int], partitive: set[str]) -> tuple[Edges, Edges]:
    """The is-a and part-of edges in class expressions that a class is under or equivalent to.

    Is-a comes from the named members of intersections, and part-of from restrictions on a `partitive` property.
    """
    above = defaultdict(list)
    equivalents = index.symmetric(f"{OWL}equivalentClass")
    for child, parent in chain(equivalents.rows(), index.link_table(f"{RDFS}subClassOf").rows()):
        if parent.startswith(BLANK):
            above[child].append(parent)
    intersections, fillers = index.links(f"{OWL}intersectionOf"), index.links(f"{OWL}someValuesFrom")
    on_property = index.links(f"{OWL}onProperty")
    is_a, part_of = [], []
    for child in filter(classes.__contains__, {*above, *intersections}):
        pending, seen = [child, *above.get(child, ())], set()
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


def _broader(index: Index) -> Edges:
    """The (child, parent) edges of SKOS's hierarchy. Matching treats them as is-a, though they imply nothing."""
    down = index.link_table(f"{SKOS}narrower").rows()
    return [*index.link_table(f"{SKOS}broader").rows(), *((child, parent) for parent, child in down)]


def _part_of_properties(index: Index, properties: Labels) -> set[str]:
    """The properties that mean "part of": BFO's, and those whose IRI or label says so."""
    used = set(index.link_table(f"{OWL}onProperty").values)
    names = names_in(used)
    for predicate in (*properties.preferred, *properties.exact) if used else ():
        labels = index.text_table(predicate).rows()
        names |= {node: text for node, (text, _) in labels if node in used and _PART_OF.search(text)}
    return {_BFO_PART_OF, *(role for role, name in names.items() if _PART_OF.search(name))}
