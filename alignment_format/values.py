"""How the formats spell relations, justifications and numbers."""

import math

from alignment_format.files import InputError
from alignment_format.model import EQUIVALENT, INCOMPATIBLE, UNDECIDED
from alignment_format.prefixes import BUILT_IN

CURATED = "semapv:ManualMappingCuration"

PREDICATES = {
    EQUIVALENT: ("skos:exactMatch", "owl:equivalentClass", "owl:equivalentProperty", "owl:sameAs"),
    "<": ("skos:broadMatch", "skos:broader", "rdfs:subClassOf", "rdfs:subPropertyOf"),
    ">": ("skos:narrowMatch", "skos:narrower"),
    "Close": ("skos:closeMatch",),
    "Related": ("skos:relatedMatch",),
    "InstanceOf": ("rdf:type",),
}
"""The first of each is the one to write."""

_RELATIONS = {name.lower(): name for name in (*PREDICATES, INCOMPATIBLE, "~>", "HasInstance", "PartOf", "HasA")}
_RELATIONS["equivalent"] = EQUIVALENT
_RELATIONS |= {
    spelling.lower(): relation
    for relation, curies in PREDICATES.items()
    for curie in curies
    for spelling in (curie, BUILT_IN[curie.split(":")[0]] + curie.split(":")[1])
}


def relation_of(spelling: str) -> str:
    """The relation that a symbol or a predicate stands for. As in MELT, an unknown one is "?"."""
    return _RELATIONS.get(spelling.lower(), UNDECIDED)


def relation_word(relation: str) -> str:
    """For a table, where a spreadsheet would take "=" for a formula."""
    return "equivalent" if relation == EQUIVALENT else relation


def is_curated(justification: str) -> bool:
    return justification.lower().endswith(("manualmappingcuration", "mappingreview", "humancurated"))


def number_text(value: float) -> str:
    if not math.isfinite(value):
        raise InputError(f"Cannot write {value} as a confidence. Give a finite number.")
    return repr(float(value))


def parse_number(text: str, where: str, decimal_comma: bool = False) -> float:
    try:
        if math.isfinite(number := float(text.replace(",", ".") if decimal_comma else text)):
            return number
    except ValueError:
        pass
    raise InputError(f"{where}: the confidence {text!r} is not a number. Write it like 0.9.")
