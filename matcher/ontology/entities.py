"""Which nodes of an index are entities, and which of those may be matched."""

import re
from collections.abc import Collection, Iterable, Sequence, Set
from itertools import chain, filterfalse

from matcher.ontology.annotations import labelled
from matcher.ontology.index import Index
from matcher.ontology.model import Kind
from matcher.ontology.obsolete import find_obsolete
from matcher.ontology.undeclared import find_undeclared
from matcher.ontology.vocabulary import BLANK, BUILT_IN, OBO_IN_OWL, OWL, RDF, RDFS, SKOS, SKOS_XL, USE_IN_ALIGNMENT
from matcher.settings import Labels

# No alignment in XML could name an entity with one of these in its IRI.
_UNWRITABLE = re.compile("[\0-\x1f\ufffe\uffff]")
_OBJECT_TRAITS = ("Object", "InverseFunctional", "Transitive", "Symmetric", "Asymmetric", "Reflexive", "Irreflexive")


def find_entities(index: Index, wanted: Collection[Kind], obsolete: Set[str]) -> dict[str, Kind]:
    """The classes, and the entities of the `wanted` kinds, by kind and IRI. Obsolete and built-in ones are left out."""
    taken = set(obsolete)
    undeclared = find_undeclared(index)
    classes = _classes_and_concepts(index, undeclared.pop(Kind.CLASS))
    found = dict.fromkeys(sorted(filterfalse(taken.__contains__, classes)), Kind.CLASS)
    members = {
        Kind.OBJECT_PROPERTY: index.instances(*(f"{OWL}{trait}Property" for trait in _OBJECT_TRAITS)),
        Kind.DATA_PROPERTY: index.instances(f"{OWL}DatatypeProperty"),
        Kind.RDF_PROPERTY: index.instances(f"{RDF}Property") - index.instances(f"{OWL}AnnotationProperty"),
        Kind.INDIVIDUAL: _individuals(index) if Kind.INDIVIDUAL in wanted else set(),
    }
    for kind, declared in members.items():
        nodes = declared.union(undeclared.get(kind, ()))
        if kind in wanted:
            found |= dict.fromkeys(sorted(iri for iri in named(nodes - taken) if iri not in found), kind)
        taken |= nodes
    return found


def _classes_and_concepts(index: Index, undeclared: Iterable[str]) -> list[str]:
    """The classes and SKOS concepts. They stay in the file's order, which sorts far faster than a set's order."""
    found = named(dict.fromkeys(chain(_classes(index), _concepts(index), undeclared)))
    if not found:  # A vocabulary that uses SKOS only for its labels.
        found = named({*index.texts(f"{SKOS}prefLabel"), *index.links(f"{SKOS_XL}prefLabel")} - _containers(index))
    return found


def _individuals(index: Index) -> set[str]:
    """Whatever has a type that is not built in, less the nodes that only carry a synonym or a definition."""
    found = index.instances(f"{OWL}NamedIndividual", f"{OWL}Thing", *named(index.types))
    carriers = index.instances(*(each for each in index.types if each.startswith((OBO_IN_OWL, SKOS_XL))))
    return found - carriers - _containers(index) - index.instances(f"{OWL}AnnotationProperty")


def _classes(index: Index) -> Iterable[str]:
    types, links = index.types, index.link_table(f"{RDFS}subClassOf")
    return chain(types.get(f"{OWL}Class", ()), types.get(f"{RDFS}Class", ()), links.subjects, links.values)


def _concepts(index: Index) -> set[str]:
    """The SKOS concepts, whether they are declared or only used in the hierarchy."""
    kinds = index.children(f"{SKOS}Concept")
    found = index.instances(f"{SKOS}Concept", *kinds) | _ends(index, f"{SKOS}broader") | _ends(index, f"{SKOS}narrower")
    return (found | index.links(f"{SKOS}topConceptOf").keys()) - _containers(index)


def not_for_alignment(index: Index) -> set[str]:
    """The classes that Bio-ML marks as not for alignment. They are there only to complete the hierarchy."""
    return index.flagged(USE_IN_ALIGNMENT, ("false", "0"))


def imported_entities(main: Index, imports: Sequence[Index], properties: Labels, wanted: Collection[Kind]) -> set[str]:
    """The entities of which an import says more than the main file does.

    A declaration in the main file does not make an entity its own, because editors declare all that a file uses.
    """
    own = _ranks(main, properties, wanted) if imports else {}
    ranks = (entry for each in imports for entry in _ranks(each, properties, wanted).items())
    return {iri for iri, rank in ranks if rank > own.get(iri, -1)}


def _ranks(index: Index, properties: Labels, wanted: Collection[Kind]) -> dict[str, int]:
    """Whether a document only mentions an entity (0), declares it (1), or gives it a parent or a label (2)."""
    declared = {node for nodes in index.types.values() for node in nodes}
    described = labelled(index, properties).union(
        *(index.link_table(each).subjects for each in (f"{RDFS}subClassOf", f"{SKOS}broader"))
    )
    entities = find_entities(index, wanted, find_obsolete(index))
    return {iri: 2 if iri in described else int(iri in declared) for iri in entities}


def named(nodes: Iterable[str]) -> list[str]:
    """The nodes that can be entities: not blank, not built in, and without characters that XML cannot hold."""
    unwanted = (BLANK, *BUILT_IN)
    return [iri for iri in nodes if not iri.startswith(unwanted) and (iri.isprintable() or not _UNWRITABLE.search(iri))]


def _containers(index: Index) -> set[str]:
    """The ontologies, concept schemes and collections, which are not entities."""
    return index.instances(f"{OWL}Ontology", f"{SKOS}ConceptScheme", f"{SKOS}Collection", f"{SKOS}OrderedCollection")


def _ends(index: Index, predicate: str) -> set[str]:
    """The subjects and objects of a predicate."""
    links = index.link_table(predicate)
    return {*links.subjects, *links.values}
