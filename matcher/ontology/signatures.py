"""What ties properties and individuals to classes: domains, ranges and types."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import chain

from matcher.ontology.index import Index
from matcher.ontology.model import Kind, Signature
from matcher.ontology.vocabulary import BLANK, OWL, RDFS, SKOS, XSD

Facts = set[tuple[str, str]]

SAME_AS = f"{OWL}sameAs"
_NOTATION = f"{SKOS}notation"
# Longer texts are prose, which two sources hardly ever share word for word.
_MOST_CHARACTERS_OF_A_VALUE = 200
_DATATYPE_FAMILIES = {
    "number": ("int", "long", "short", "byte", "decimal", "float", "double"),
    "time": ("date", "time", "year", "month", "day", "duration"),
    "truth value": ("boolean",),
}


def read_signatures(index: Index, kinds: Mapping[str, Kind]) -> dict[str, tuple[set[str], set[str]]]:
    """The IRIs in each property's domain and range. An individual's types stand as its domain."""
    found: dict[str, tuple[set[str], set[str]]] = defaultdict(lambda: (set(), set()))
    roles = [iri for iri, kind in kinds.items() if kind not in (Kind.CLASS, Kind.INDIVIDUAL)]
    ends = index.links(f"{RDFS}domain"), index.links(f"{RDFS}range")
    inverses = index.symmetric(f"{OWL}inverseOf").by_subject()
    for role in roles:
        for end in (0, 1):
            # A property without a domain or range takes it from its inverse, or else from its parents.
            inverse = [node for other in inverses.get(role, ()) for node in ends[1 - end].get(other, ())]
            above = [n for each in index.links(f"{RDFS}subPropertyOf").get(role, ()) for n in ends[end].get(each, ())]
            found[role][end].update(_named_in(index, ends[end].get(role) or inverse or above))
    if Kind.INDIVIDUAL in kinds.values():
        for kind, nodes in index.types.items():
            for node in nodes:
                if kinds.get(node) is Kind.INDIVIDUAL:
                    found[node][0].add(kind)
    return dict(found)


def read_facts(index: Index, kinds: Mapping[str, Kind]) -> dict[str, tuple[Facts, Facts]]:
    """Each individual's literal values, and its links."""
    found: dict[str, tuple[Facts, Facts]] = defaultdict(lambda: (set(), set()))
    codes = ((node, _NOTATION, text) for node, text in index.text_table(_NOTATION).rows())
    same = ((node, SAME_AS, other) for node, other in index.symmetric(SAME_AS).rows())
    for subject, predicate, value in chain(index.facts, codes, same):
        if kinds.get(subject) is not Kind.INDIVIDUAL:
            continue
        if not isinstance(value, str):
            found[subject][0].update([(predicate, value[0].strip())] * (len(value[0]) <= _MOST_CHARACTERS_OF_A_VALUE))
        elif not value.startswith(BLANK):
            found[subject][1].add((predicate, value))
    return found


def numbered(ends: tuple[set[str], set[str]], classes: Mapping[str, int], *facts: Facts) -> Signature:
    """The `Signature` for the IRIs of a domain and a range, given the number of each class."""
    domain, values = (tuple(sorted(classes[iri] for iri in end if iri in classes)) for end in ends)
    if not ends[1]:
        return Signature(domain, (), "", *map(tuple, map(sorted, facts)))
    datatypes = [iri.removeprefix(XSD).lower() for iri in ends[1] if iri.startswith(XSD)]
    families = [name for name, words in _DATATYPE_FAMILIES.items() if any(w in t for w in words for t in datatypes)]
    return Signature(domain, values, families[0] if len(families) == 1 else "")


def _named_in(index: Index, nodes: Iterable[str]) -> set[str]:
    """The nodes, with each union and intersection replaced by its members."""
    pending, seen = list(nodes), set()
    while pending:
        if (node := pending.pop()) not in seen:
            seen.add(node)
            if node.startswith(BLANK):
                for operator in ("unionOf", "intersectionOf"):
                    pending += index.members(index.links(OWL + operator).get(node, ()))
                pending += index.links(f"{OWL}onDatatype").get(node, ())
    return {node for node in seen if not node.startswith(BLANK)}
