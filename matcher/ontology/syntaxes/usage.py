"""Inferring an entity's kind from its place in an axiom. As in the OWL API, OWL's own syntaxes need no declarations."""

from functools import lru_cache
from itertools import chain, repeat

from matcher.ontology.index import Index
from matcher.ontology.syntaxes.axioms import ENTITY_TYPES, TRAITS, Term, add_axiom, short_name

# What stands at each place of a term, the last of them repeated: a class (C), an individual (I), a property (P),
# a filler, which is a class unless the property is for data (F), or something else (-).
_PLACES = {
    **dict.fromkeys(("SubClassOf", "EquivalentClasses", "DisjointClasses", "DisjointUnion"), "C"),
    **dict.fromkeys(("IntersectionOf", "UnionOf", "ComplementOf"), "C"),
    **dict.fromkeys(("SubPropertyOf", "EquivalentProperties", "DisjointProperties", "InverseProperties"), "P"),
    **dict.fromkeys(("InverseOf", "PropertyChain", "HasSelf", *(f"{trait}Property" for trait in TRAITS)), "P"),
    **dict.fromkeys(("PropertyRange", "SomeValuesFrom", "AllValuesFrom"), "PF"),
    **dict.fromkeys(("MinCardinality", "MaxCardinality", "ExactCardinality"), "-PF"),
    **dict.fromkeys(("HasValue", "PropertyAssertion", "NegativePropertyAssertion"), "PI"),
    **dict.fromkeys(("OneOf", "SameIndividual", "DifferentIndividuals"), "I"),
    "PropertyDomain": "PC",
    "ClassAssertion": "CI",
    "HasKey": "C-",
}


def add_owl_axiom(index: Index, axiom: Term) -> None:
    """Add an axiom's statements, and note in `index.used` what kind of entity each of its IRIs is."""
    add_axiom(index, axiom)
    if not _types_at(axiom.name):
        return
    terms = [axiom]
    for term in terms:
        if types := _types_at(term.name):
            for kind, part in zip(chain(types, repeat(types[-1])), term.parts, strict=False):
                if kind and isinstance(part, str):
                    index.used[kind].add(part)
                elif kind and isinstance(part, Term):
                    terms.append(part)


@lru_cache(maxsize=256)
def _types_at(name: str) -> tuple[str, ...]:
    """The `rdf:type` of an entity at each place of a term, or "" where there is none to be matched."""
    role = ENTITY_TYPES["DataProperty"] if "Data" in name else ENTITY_TYPES["ObjectProperty"] * ("Object" in name)
    filler = ENTITY_TYPES["Class"] * ("Object" in name)
    types = {"C": ENTITY_TYPES["Class"], "I": ENTITY_TYPES["NamedIndividual"], "P": role, "F": filler, "-": ""}
    return () if "Annotation" in name else tuple(types[place] for place in _PLACES.get(short_name(name), ""))
