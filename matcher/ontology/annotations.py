"""What the statements say about an entity in words: labels, a definition and cross-references."""

import html
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from functools import partial

from matcher.ontology.index import Index
from matcher.ontology.model import Label, LabelKind
from matcher.ontology.names import is_serial_number, names_in
from matcher.ontology.vocabulary import BLANK, RDF, RDFS, SKOS_XL, USE_IN_ALIGNMENT
from matcher.settings import Labels

# SKOS-XL and older OBO exports link to a node that carries the text.
_CARRIERS = (f"{SKOS_XL}literalForm", f"{RDFS}label", f"{RDF}value")
# Older NCIt releases wrap a text in XML, beside its source.
_WRAPPED = re.compile(r"<(?:\w+:)?(?:term-name|def-definition)\b[^<>]*+>([^<]*+)<")
_new_label = partial(tuple.__new__, Label)  # Three times as fast as Label(...).


def predicates(properties: Labels) -> set[str]:
    """All that an index must keep for this module."""
    return {*_kinds(properties), *properties.definition, *properties.cross_reference, USE_IN_ALIGNMENT}


def labels_of(index: Index, entities: Sequence[str], properties: Labels) -> tuple[tuple[Label, ...], ...]:
    """Each entity's labels in order. One without a preferred label is named by its IRI, unless that is a code."""
    found: dict[str, list[Label]] = {iri: [] for iri in entities}
    for predicate, kind in _kinds(properties).items():
        for iri, text, language in _texts(index, predicate, found):
            # Exports without labels often repeat the identifier in their place.
            if not (text[-1].isdigit() and is_serial_number(text) and iri.endswith(re.split("[_:]", text)[-1])):
                found[iri].append(_new_label((kind, text, language)))
    ordered = {iri: tuple(sorted(set(labels)) if len(labels) > 1 else labels) for iri, labels in found.items()}
    unnamed = [iri for iri, labels in ordered.items() if not labels or labels[0].kind != LabelKind.PREFERRED]
    for iri, name in names_in(unnamed, entities).items():
        ordered[iri] = (Label(LabelKind.PREFERRED, name), *ordered[iri])
    return tuple(ordered.values())


def labelled(index: Index, properties: Labels) -> set[str]:
    """The nodes that have a label of any kind."""
    return {node for predicate in _kinds(properties) for node in (*index.texts(predicate), *index.links(predicate))}


def definitions_of(index: Index, entities: Sequence[str], properties: Labels) -> tuple[str, ...]:
    """From the first property that gives one, in English if there is a choice."""
    best, wanted = {}, set(entities)
    for predicate in reversed(properties.definition):
        found = [
            (language[:2] not in ("", "en"), text, iri) for iri, text, language in _texts(index, predicate, wanted)
        ]
        best.update({iri: text for _, text, iri in sorted(found, reverse=True)})
    return tuple(best.get(iri, "") for iri in entities)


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
) -> list[tuple[str, str, str]]:
    """Subject, text and language."""
    own, links = index.texts(predicate), index.links(predicate)
    stated = [(subject, own[subject]) for subject in _common(own, subjects)]
    for table in filter(None, map(index.texts, carriers)):
        stated += [(each, table[node]) for each in _common(links, subjects) for node in links[each] if node in table]
    return [
        (subject, text, language)
        for subject, texts in stated
        for raw, language in texts
        if (text := _plain(raw) if "<" in raw or "\r" in raw else raw.strip())
    ]


def _common(one: Collection[str], other: Collection[str]) -> Iterable[str]:
    return filter(other.__contains__, one) if len(one) < len(other) else filter(one.__contains__, other)


def _plain(text: str) -> str:
    inner = _WRAPPED.search(text)
    return (html.unescape(inner[1]) if inner else text).replace("\r\n", "\n").strip()
