"""What the statements say about an entity in words: labels, a definition and cross-references."""

import html
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence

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
    found: dict[str, list[Label]] = {iri: [] for iri in entities}
    new, preferred = tuple.__new__, LabelKind.PREFERRED  # Label(...) would take a third of the time here.
    for predicate, kind in _kinds(properties).items():
        for iri, texts in _texts(index, predicate):
            if (labels := found.get(iri)) is not None:
                for raw, language in texts:
                    text = _plain(raw) if "<" in raw or "\r" in raw or not raw.isascii() else raw.strip()
                    if text and not (text[-3:].isdigit() and _is_own_code(text, iri)):
                        labels.append(new(Label, (kind, text, language)))
    ordered = {iri: tuple(sorted(set(labels)) if len(labels) > 1 else labels) for iri, labels in found.items()}
    unnamed = [iri for iri, labels in ordered.items() if not labels or labels[0][0] is not preferred]
    for iri, name in names_in(unnamed, entities).items():
        ordered[iri] = (Label(LabelKind.PREFERRED, name), *ordered[iri])
    return tuple(ordered.values())


def labelled(index: Index, properties: Labels) -> set[str]:
    """The nodes that have a label of any kind."""
    return {node for predicate in _kinds(properties) for node in (*index.texts(predicate), *index.links(predicate))}


def definitions_of(index: Index, entities: Sequence[str], properties: Labels) -> tuple[str, ...]:
    """From the first property that gives one, in English if there is a choice."""
    best: dict[str, Sequence[Text]] = {}
    for predicate in reversed(properties.definition):
        given: dict[str, Sequence[Text]] = {}
        for iri, texts in _texts(index, predicate):
            given[iri] = (*given[iri], *texts) if iri in given else texts
        best |= given
    return tuple(_first(texts) if (texts := best.get(iri, ())) else "" for iri in entities)


def _first(texts: Sequence[Text]) -> str:
    text, _ = min(texts, key=lambda each: (each[1][:2] not in ("", "en"), each[0])) if len(texts) > 1 else texts[0]
    return _plain(text)


def cross_references_of(index: Index, entities: Sequence[str], properties: Labels) -> tuple[tuple[str, ...], ...]:
    """The IRIs and identifiers that each entity cites as its equals, as they are written."""
    found: dict[str, set[str]] = defaultdict(set)
    for predicate in properties.cross_reference:
        for iri, texts in index.texts(predicate).items():
            found[iri].update(text.strip() for text, _ in texts)
        for iri, nodes in index.links(predicate).items():
            found[iri].update(node for node in nodes if not node.startswith(BLANK))
    return tuple(tuple(sorted(found[iri])) if iri in found else () for iri in entities)


def _kinds(properties: Labels) -> dict[str, LabelKind]:
    return {iri: kind for kind in reversed(LabelKind) for iri in getattr(properties, kind.name.lower(), ())}


def _texts(index: Index, predicate: str) -> Iterator[tuple[str, Sequence[Text]]]:
    """Each subject with some of its texts."""
    yield from index.texts(predicate).items()
    for table in filter(None, map(index.texts, _CARRIERS)):
        for subject, nodes in index.links(predicate).items():
            for node in nodes:
                if node in table:
                    yield subject, table[node]


def _is_own_code(text: str, iri: str) -> bool:
    """Exports without labels often repeat the identifier in their place."""
    return is_serial_number(text) and iri.endswith(re.split("[_:]", text)[-1])


def _plain(text: str) -> str:
    inner = "<" in text and _WRAPPED.search(text)
    return unicodedata.normalize("NFC", html.unescape(inner[1]) if inner else text).replace("\r\n", "\n").strip()
