"""Which nodes of an index are entities, and which of those may be matched."""

import re
from collections.abc import Collection, Sequence

from matcher.ontology.annotations import labelled
from matcher.ontology.index import Index
from matcher.ontology.model import Kind
from matcher.ontology.names import names_in
from matcher.ontology.vocabulary import BLANK, BUILT_IN, OBO_IN_OWL, OWL, RDF, RDFS, SKOS, SKOS_XL, USE_IN_ALIGNMENT
from matcher.settings import Labels

# The convention of OBO ontologies and of ORDO, which some follow without saying owl:deprecated.
_OBSOLETE_LABELS = ("obsolete ", "obsolete_", "OBSOLETE")
# No alignment in XML could name an entity with one of these in its IRI.
_UNWRITABLE = re.compile("[\0-\x1f\ufffe\uffff]")
_OBJECT_TRAITS = ("Object", "InverseFunctional", "Transitive", "Symmetric", "Asymmetric", "Reflexive", "Irreflexive")


def find_entities(index: Index, wanted: Collection[Kind]) -> dict[str, Kind]:
    """The classes, and the entities of the `wanted` kinds, by kind and IRI. Obsolete and built-in ones are left out."""
    taken, found = _obsolete(index), dict[str, Kind]()
    members = {
        Kind.CLASS: _classes_and_concepts(index),
        Kind.OBJECT_PROPERTY: index.instances(*(f"{OWL}{trait}Property" for trait in _OBJECT_TRAITS)),
        Kind.DATA_PROPERTY: index.instances(f"{OWL}DatatypeProperty"),
        Kind.RDF_PROPERTY: index.instances(f"{RDF}Property") - index.instances(f"{OWL}AnnotationProperty"),
        Kind.INDIVIDUAL: _individuals(index) if Kind.INDIVIDUAL in wanted else set(),
    }
    for kind, nodes in members.items():
        if kind is Kind.CLASS or kind in wanted:
            found |= dict.fromkeys(sorted((nodes if kind is Kind.CLASS else named(nodes)) - taken), kind)
        taken |= nodes
    return found


def _classes_and_concepts(index: Index) -> set[str]:
    found = named(classes(index) | concepts(index))
    if not found:  # A vocabulary that uses SKOS only for its labels.
        found = named({*index.texts(f"{SKOS}prefLabel"), *index.links(f"{SKOS_XL}prefLabel")} - _containers(index))
    return found


def _individuals(index: Index) -> set[str]:
    found = index.instances(f"{OWL}NamedIndividual", f"{OWL}Thing", *named(set(index.types)))
    return found - _containers(index) - index.instances(f"{OWL}AnnotationProperty")


def classes(index: Index) -> set[str]:
    return index.instances(f"{OWL}Class", f"{RDFS}Class") | _ends(index, f"{RDFS}subClassOf")


def concepts(index: Index) -> set[str]:
    kinds = [kind for kind, parents in index.links(f"{RDFS}subClassOf").items() if f"{SKOS}Concept" in parents]
    found = index.instances(f"{SKOS}Concept", *kinds) | _ends(index, f"{SKOS}broader") | _ends(index, f"{SKOS}narrower")
    return (found | index.links(f"{SKOS}topConceptOf").keys()) - _containers(index)


def not_for_alignment(index: Index) -> set[str]:
    """Bio-ML's classes that are there only to complete the hierarchy."""
    return _flagged(index, USE_IN_ALIGNMENT, ("false", "0"))


def imported_entities(main: Index, imports: Sequence[Index], properties: Labels, wanted: Collection[Kind]) -> set[str]:
    """The entities of which an import says more than the main file. Editors declare again all that a file uses."""
    own = _standing(main, properties, wanted) if imports else {}
    ranks = (entry for each in imports for entry in _standing(each, properties, wanted).items())
    return {iri for iri, rank in ranks if rank > own.get(iri, -1)}


def _standing(index: Index, properties: Labels, wanted: Collection[Kind]) -> dict[str, int]:
    """Whether a document only mentions an entity (0), declares it (1), or gives it a parent or a label (2)."""
    declared = {node for nodes in index.types.values() for node in nodes}
    described = labelled(index, properties).union(index.links(f"{RDFS}subClassOf"), index.links(f"{SKOS}broader"))
    return {iri: 2 if iri in described else int(iri in declared) for iri in find_entities(index, wanted)}


def named(nodes: set[str]) -> set[str]:
    """Those that are neither blank nor built in."""
    unwanted = (BLANK, *BUILT_IN)
    return {iri for iri in nodes if not iri.startswith(unwanted) and (iri.isprintable() or not _UNWRITABLE.search(iri))}


def _containers(index: Index) -> set[str]:
    return index.instances(f"{OWL}Ontology", f"{SKOS}ConceptScheme", f"{SKOS}Collection", f"{SKOS}OrderedCollection")


def _ends(index: Index, predicate: str) -> set[str]:
    links = index.links(predicate)
    return set(links).union(*links.values())


def _flagged(index: Index, predicate: str, values: tuple[str, ...]) -> set[str]:
    return {iri for iri, texts in index.texts(predicate).items() for text, _ in texts if text.strip().lower() in values}


def _obsolete(index: Index) -> set[str]:
    marker, labels = f"{OBO_IN_OWL}ObsoleteClass", index.texts(f"{RDFS}label")
    by_label = {iri for iri, texts in labels.items() if texts[0][0].startswith(_OBSOLETE_LABELS) and len(texts) == 1}
    return (
        _flagged(index, f"{OWL}deprecated", ("true", "1"))
        | index.instances(f"{OWL}DeprecatedClass", f"{OWL}DeprecatedProperty")
        | {iri for iri, parents in index.links(f"{RDFS}subClassOf").items() if marker in parents}
        # A class that is named :ObsoleteEquipment is about obsolete things.
        | (by_label - names_in(by_label, labels).keys())
    )
