"""The entities that an ontology uses without declaring them."""

from itertools import chain

from matcher.ontology.index import Index
from matcher.ontology.model import Kind
from matcher.ontology.vocabulary import BLANK, BUILT_IN, OWL, RDF, RDFS, SKOS

_TYPES = {
    Kind.CLASS: f"{OWL}Class",
    Kind.OBJECT_PROPERTY: f"{OWL}ObjectProperty",
    Kind.DATA_PROPERTY: f"{OWL}DatatypeProperty",
    Kind.INDIVIDUAL: f"{OWL}NamedIndividual",
}
_BETWEEN_CLASSES = (f"{OWL}equivalentClass", f"{OWL}disjointWith", f"{OWL}complementOf")
_TO_A_CLASS = (f"{RDFS}domain", f"{RDFS}range", f"{OWL}someValuesFrom", f"{OWL}allValuesFrom", f"{OWL}onClass")
_TO_A_LIST = (f"{OWL}intersectionOf", f"{OWL}unionOf", f"{OWL}disjointUnionOf")


def find_undeclared(index: Index) -> dict[Kind, set[str]]:
    """The IRIs that have no type, by the kind that their use shows.

    Some may be defined elsewhere: in an import that was not read or, in RDF, in any ontology that the file cites.
    Where that is possible, an IRI counts only if the file labels it or it starts with the ontology's own IRI.
    """
    found = {kind: _without_type(index, set(index.used.get(name, ()))) for kind, name in _TYPES.items()}
    found[Kind.OBJECT_PROPERTY] -= found[Kind.DATA_PROPERTY]  # Manchester syntax cannot always tell.
    if index.link_table(f"{OWL}imports").subjects:
        found = {kind: _own(index, nodes) for kind, nodes in found.items()}
    found[Kind.CLASS] |= _own_classes(index)
    return found


def _own_classes(index: Index) -> set[str]:
    """The file's own untyped IRIs that its RDF statements use in the place of a class."""
    found = set[str]().union(
        *(index.link_table(predicate).subjects for predicate in (*_BETWEEN_CLASSES, *_TO_A_LIST)),
        *(index.link_table(predicate).values for predicate in (*_BETWEEN_CLASSES, *_TO_A_CLASS)),
    )
    # Following the lists takes time, and is needless where all their items are declared.
    if listed := _without_type(index, set(index.link_table(f"{RDF}first").values)):
        heads = [head for predicate in _TO_A_LIST for head in index.link_table(predicate).values]
        for axiom in index.instances(f"{OWL}AllDisjointClasses"):
            heads += index.links(f"{OWL}members").get(axiom, ())
        found |= listed.intersection(index.members(heads))
    return _own(index, _without_type(index, found))


def _without_type(index: Index, nodes: set[str]) -> set[str]:
    """The nodes that have no type and are neither blank nor built in. It changes the given set."""
    if nodes:
        nodes.difference_update(*index.types.values())
    return {node for node in nodes if not node.startswith((BLANK, *BUILT_IN))}


def _own(index: Index, nodes: set[str]) -> set[str]:
    """The nodes that the file labels, or that start with the ontology's IRI."""
    if not nodes:
        return nodes
    starts = tuple(name.rstrip("#/") + separator for name in index.names()[:1] for separator in "#/")
    labelled = chain(index.text_table(f"{RDFS}label").subjects, index.text_table(f"{SKOS}prefLabel").subjects)
    return nodes.intersection(labelled) | {node for node in nodes if node.startswith(starts)}
