"""How the formats spell relations, justifications and numbers."""

import difflib
import math
from functools import lru_cache
from urllib.parse import quote, unquote

from alignment_format.files import InputError
from alignment_format.model import EQUIVALENT, INCOMPATIBLE, UNDECIDED, Correspondence
from alignment_format.prefixes import BUILT_IN, USUAL

CURATED = "semapv:ManualMappingCuration"

PREDICATES = {
    EQUIVALENT: ("skos:exactMatch", "owl:equivalentClass", "owl:equivalentProperty", "owl:sameAs"),
    "<": ("skos:broadMatch", "skos:broader", "rdfs:subClassOf", "rdfs:subPropertyOf"),
    ">": ("skos:narrowMatch", "skos:narrower", "sssom:superClassOf"),
    "Close": ("skos:closeMatch",),
    "Related": ("skos:relatedMatch",),
    "InstanceOf": ("rdf:type",),
    INCOMPATIBLE: ("owl:differentFrom", "owl:disjointWith"),
}
"""The first of each is the one to write."""

WITHOUT_RELATION = (
    *(f"semapv:crossSpecies{degree}Match" for degree in ("Exact", "Close", "Broad", "Narrow")),
    "oboInOwl:hasDbXref",
    "rdfs:seeAlso",
    "skos:related",
    "skos:mappingRelation",
)
"""Predicates that mapping sets use, and that the Alignment API has no relation for."""

# MELT takes the name of the Alignment API's Java class in place of a relation's symbol.
_CLASS_NAMES = {
    "EquivRelation": EQUIVALENT,
    "SubsumedRelation": "<",
    "SubsumeRelation": ">",
    "IncompatRelation": INCOMPATIBLE,
    "NonTransitiveImplicationRelation": "~>",
    "InstanceOfRelation": "InstanceOf",
    "HasInstanceRelation": "HasInstance",
    "Unknown": UNDECIDED,
}
_RELATIONS = {
    **{name.lower(): name for name in (*PREDICATES, UNDECIDED, "~>", "HasInstance", "PartOf", "HasA")},
    **{f"fr.inrialpes.exmo.align.impl.rel.{name}".lower(): relation for name, relation in _CLASS_NAMES.items()},
    **{curie.lower(): relation for relation, curies in PREDICATES.items() for curie in curies},
    "equivalent": EQUIVALENT,
    "<=": "<",
    ">=": ">",
}
_KNOWN_PREDICATES = {curie.lower(): curie for curies in (*PREDICATES.values(), WITHOUT_RELATION) for curie in curies}
_NAMESPACES = {**BUILT_IN, "align": USUAL["align"], "oboInOwl": USUAL["oboInOwl"]}
_LEAST_LIKENESS_OF_A_SLIP = 0.85


@lru_cache(256)
def plain_predicate(spelling: str) -> str:
    """A predicate in lower case, as a CURIE if it is a standard one, or as the symbol if it stands for one."""
    for prefix, namespace in _NAMESPACES.items():
        if spelling.startswith(namespace):
            spelling = f"{prefix}:{spelling.removeprefix(namespace)}"
    return (unquote(spelling.removeprefix("align:")) if spelling.startswith("align:") else spelling).lower()


def relation_of(spelling: str) -> str:
    """The relation that a symbol or a predicate stands for. As in MELT, an unknown one is "?"."""
    return _RELATIONS.get(plain_predicate(spelling), UNDECIDED)


def is_known(spelling: str) -> bool:
    return plain_predicate(spelling) in _RELATIONS or plain_predicate(spelling) in _KNOWN_PREDICATES


def as_predicate(spelling: str) -> str:
    """A relation as the cell `predicate_id`. An unknown word becomes a CURIE, so that it is written back."""
    return spelling if ":" in spelling or is_known(spelling) else f"align:{quote(spelling)}"


def predicate_of(row: Correspondence) -> str:
    """The row's predicate as it was written, or else the usual one for its relation."""
    written = row.columns.get("predicate_id", "")
    if written and relation_of(written) == row.relation:
        return written
    return PREDICATES.get(row.relation, [f"align:{quote(row.relation)}"])[0]


def check_predicate(spelling: str, column: str, where: str) -> None:
    """Refuse what a person typed as a predicate if it is no CURIE, or is nearly a known one."""
    if not is_known(spelling):
        meant = _meant_predicate(spelling)
        if meant or ":" not in spelling:
            advice = f"Did you mean {meant}?" if meant else "Write a CURIE such as skos:exactMatch."
            raise InputError(f"{where}: {column} is {spelling!r}. {advice}")


@lru_cache(256)
def _meant_predicate(spelling: str) -> str | None:
    near = difflib.get_close_matches(plain_predicate(spelling)[:100], _KNOWN_PREDICATES, 1, _LEAST_LIKENESS_OF_A_SLIP)
    return _KNOWN_PREDICATES[near[0]] if near else None


def as_cell(value: object) -> str:
    """A value of an SSSOM header as the text of a cell, where "|" parts the items of a list."""
    return "|".join(map(str, value)) if isinstance(value, list) else str(value)


def relation_word(relation: str) -> str:
    """For a table, where a spreadsheet would take "=" for a formula."""
    return "equivalent" if relation == EQUIVALENT else relation


def is_curated(justification: str) -> bool:
    return justification.lower().endswith(("manualmappingcuration", "mappingreview", "humancurated"))


def number_text(value: float) -> str:
    if not math.isfinite(value):
        raise InputError(f"Cannot write {value} as a confidence. Give a finite number.")
    return repr(float(value))


def parse_number(text: str, where: str, decimal_comma: bool = False, name: str = "the confidence") -> float:
    try:
        if math.isfinite(number := float(text.replace(",", ".") if decimal_comma else text)):
            return number
    except ValueError:
        pass
    raise InputError(f"{where}: {name} {text!r} is not a number. Write it like 0.9.")
