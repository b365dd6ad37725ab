"""Files that assert the mappings, for Protégé, a reasoner or a triple store: OWL axioms, and SKOS triples."""

import re
from urllib.parse import quote

from lxml import etree

from alignment_format.header import set_id
from alignment_format.model import EQUIVALENT, Alignment, Correspondence
from alignment_format.prefixes import BUILT_IN
from alignment_format.values import PREDICATES

_OWL, _RDF, _RDFS, _SKOS = (f"{{{BUILT_IN[prefix]}}}" for prefix in ("owl", "rdf", "rdfs", "skos"))
_SKOS_PROPERTIES = {relation: own[0] for relation, own in PREDICATES.items() if own[0].startswith("skos:")}
_PROPERTY_AXIOMS = (f"{_OWL}equivalentProperty", f"{_RDFS}subPropertyOf")
# For each of SSSOM's types of entity: its declaration, and the axioms for "the same as" and "below".
_KINDS = {
    "owl object property": (f"{_OWL}ObjectProperty", *_PROPERTY_AXIOMS),
    "owl data property": (f"{_OWL}DatatypeProperty", *_PROPERTY_AXIOMS),
    "rdf property": (f"{_RDF}Property", *_PROPERTY_AXIOMS),
    "owl named individual": (f"{_OWL}NamedIndividual", f"{_OWL}sameAs", ""),
    "owl class": (f"{_OWL}Class", f"{_OWL}equivalentClass", f"{_RDFS}subClassOf"),
}
_NOT_IN_AN_IRI = re.compile(r'[\x00-\x20<>"{}|^`\\\ufffe\uffff]')


def to_skos(alignment: Alignment) -> bytes:
    """One Turtle triple for each mapping whose relation SKOS has."""
    triples = (
        f"<{_iri(c.source)}> {_SKOS_PROPERTIES[c.relation]} <{_iri(c.target)}> .\n"
        for c in alignment
        if c.relation in _SKOS_PROPERTIES
    )
    return "".join([f"@prefix skos: <{BUILT_IN['skos']}> .\n\n", *triples]).encode()


def to_bridge(alignment: Alignment) -> bytes:
    """An ontology in RDF/XML, with an axiom for each equivalence and subsumption.

    It imports neither input, so that it opens without a network. A relation that OWL lacks becomes an annotation.
    """
    root = etree.Element(f"{_RDF}RDF", nsmap={each: BUILT_IN[each] for each in ("owl", "rdf", "rdfs", "skos")})
    etree.SubElement(root, f"{_OWL}Ontology", {f"{_RDF}about": _iri(set_id(alignment))})
    elements: dict[tuple[str, str], etree._Element] = {}

    def declared(tag: str, iri: str) -> etree._Element:
        if (tag, iri) not in elements:
            elements[tag, iri] = etree.SubElement(root, tag, {f"{_RDF}about": _iri(iri)})
        return elements[tag, iri]

    for c in (c for c in alignment if c.relation in _SKOS_PROPERTIES):
        tag, same, below = _KINDS[_kind(alignment, c)]
        one, other = (c.target, c.source) if c.relation == ">" and below else (c.source, c.target)
        if not (axiom := {EQUIVALENT: same, "<": below, ">": below}.get(c.relation)):
            name = _SKOS_PROPERTIES[c.relation].removeprefix("skos:")
            axiom, _ = _SKOS + name, declared(f"{_OWL}AnnotationProperty", BUILT_IN["skos"] + name)
        etree.SubElement(declared(tag, one), axiom, {f"{_RDF}resource": _iri(other)})
        declared(tag, other)
    return etree.tostring(root, xml_declaration=True, encoding="utf-8", pretty_print=True)


def _kind(alignment: Alignment, c: Correspondence) -> str:
    """The type of a mapping's entities, as the ontologies or else the row say. Unless told, it is a class."""
    told = {alignment.kinds.get(c.source), alignment.kinds.get(c.target)}
    told |= {c.columns.get("subject_type"), c.columns.get("object_type")}
    by_predicate = {"owl:sameAs": "owl named individual", "owl:equivalentProperty": "rdf property"}
    told.add((by_predicate | {"rdfs:subPropertyOf": "rdf property"}).get(c.columns.get("predicate_id", "")))
    return next((kind for kind in _KINDS if kind in told), "owl class")


def _iri(text: str) -> str:
    return _NOT_IN_AN_IRI.sub(lambda found: quote(found[0], errors="replace"), text)
