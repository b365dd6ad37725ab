"""What the statements say about an entity in words: labels, a definition and cross-references."""

import html
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence

from matcher.ontology.index import Index, Text
from matcher.ontology.model import Label, LabelKind
from matcher.ontology.names import is_serial_number, names_in
from matcher.ontology.vocabulary import BLANK, RDF, RDFS, SKOS_XL, USE_IN_ALIGNMENT
from matcher.settings import Labels

# SKOS-XL and older OBO exports link to a node that carries the text.
_CARRIERS = (f"{SKOS_XL}literalForm", f"{RDFS}label", f"{RDF}value")
# Older NCIt releases wrap a text in XML, beside its source.
_WRAPPED = re.compile(r"<(?:\w+:)?(?:term-name|def-definition)\b[^<>]*+>([^<]*+)<")


def predicates(properties: Labels) -> set[str]:
    """All that an index must keep for this module."""
    return {*_kinds(properties), *properties.definition, *properties.cross_reference, USE_IN_ALIGNMENT}


def labels_of(index: Index, entities: Sequence[str], properties: Labels) -> tuple[tuple[Label, ...], ...]:
    """Each entity's labels in order. One without a preferred label is named by its IRI, unless that is a code."""
    found: dict[str, set[Label]] = {iri: set() for iri in entities}
    for predicate, kind in _kinds(properties).items():
        for iri, text, language in _texts(index, predicate, found):
            # Exports without labels often repeat the identifier in their place.
            if not (text[-1].isdigit() and is_serial_number(text) and iri.endswith(re.split("[_:]", text)[-1])):
                found[iri].add(Label(kind, text, language))
    ordered = {iri: tuple(sorted(labels)) for iri, labels in found.items()}
    unnamed = [iri for iri, labels in ordered.items() if not labels or labels[0].kind != LabelKind.PREFERRED]
    for iri, name in names_in(unnamed, entities).items():
        ordered[iri] = (Label(LabelKind.PREFERRED, name), *ordered[iri])
    return tuple(ordered.values())


def labelled(index: Index, properties: Labels) -> set[str]:
    """The nodes that have a label of any kind."""
    return {node for predicate in _kinds(properties) for node in (*index.texts(predicate), *index.links(predicate))}


def definitions_of(index: Index, entities: Sequence[str], properties: Labels) -> tuple[str, ...]:
    """From the first property that gives one, in English if there is a choice."""
    best: dict[str, tuple[int, bool, str]] = {}
    wanted = set(entities)
    for rank, predicate in enumerate(properties.definition):
        for iri, text, language in _texts(index, predicate, wanted):
            found = rank, language[:2] not in ("", "en"), text
            best[iri] = min(found, best.get(iri, found))
    return tuple(best[iri][2].replace("\r\n", "\n") if iri in best else "" for iri in entities)


def cross_references_of(index: Index, entities: Sequence[str], properties: Labels) -> tuple[tuple[str, ...], ...]:
    """The IRIs and identifiers that each entity cites as its equals, as they are written."""
    found, wanted = defaultdict(set), set(entities)
    for predicate in properties.cross_reference:
        for iri, text, _ in _texts(index, predicate, wanted, carriers=()):
            found[iri].add(text)
        for iri, nodes in index.links(predicate).items():
            found[iri].update(node for node in nodes if not node.startswith(BLANK))
    return tuple(tuple(sorted(found[iri])) if iri in found else () for iri in entities)


def _kinds(properties: Labels) -> dict[str, LabelKind]:
    return {iri: kind for kind in reversed(LabelKind) for iri in getattr(properties, kind.name.lower(), ())}


def _texts(
    index: Index, predicate: str, subjects: Collection[str], carriers: Sequence[str] = _CARRIERS
) -> Iterator[tuple[str, str, str]]:
    """Subject, text and language."""
    stated: list[tuple[str, Sequence[Text]]] = list(index.texts(predicate).items())
    for table in filter(None, map(index.texts, carriers)):
        stated += [(s, table[node]) for s, nodes in index.links(predicate).items() for node in nodes if node in table]
    for subject, texts in stated:
        if subject in subjects:
            for raw, language in texts:
                text = raw.strip()
                if text.startswith("<") and (inner := _WRAPPED.search(text)):
                    text = html.unescape(inner[1]).strip()
                if text:
                    yield subject, text, language
