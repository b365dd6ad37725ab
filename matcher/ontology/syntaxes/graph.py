"""A graph that rdflib holds."""

from rdflib import BNode, ConjunctiveGraph, Graph, Literal, URIRef

from matcher.ontology.index import Index
from matcher.ontology.syntaxes.references import resolve


def read_graph(graph: Graph, base: str, index: Index) -> None:
    """Add the statements of a graph, or of all graphs in a dataset. N3's formulas and variables are skipped."""

    def node(term: URIRef | BNode) -> str:
        return index.blank(str(term)) if isinstance(term, BNode) else resolve(str(term), base)

    for subject, predicate, value, *_ in graph.quads() if isinstance(graph, ConjunctiveGraph) else graph:
        if isinstance(subject, URIRef | BNode) and (index.wants_facts or index.keeps(str(predicate))):
            if isinstance(value, Literal):
                index.add(node(subject), str(predicate), (str(value), (value.language or "").lower()))
            elif isinstance(value, URIRef | BNode):
                index.add(node(subject), str(predicate), node(value))
    index.prefixes = {prefix: str(namespace) for prefix, namespace in graph.namespaces()}
