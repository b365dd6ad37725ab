"""What the statements say about an entity in words: labels, a definition and cross-references."""

import html
import re
import unicodedata
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, islice
from typing import TypeVar

import numpy as np

from matcher.ontology.index import Index, Text
from matcher.ontology.model import Label, LabelKind
from matcher.ontology.names import is_serial_number, names_in
from matcher.ontology.vocabulary import BLANK, RDF, RDFS, SKOS_XL, USE_IN_ALIGNMENT
from matcher.runtime.arrays import Ints
from matcher.settings import Labels

T = TypeVar("T", Label, str)

# SKOS-XL and older OBO exports link to a node that carries the text.
_CARRIERS = (f"{SKOS_XL}literalForm", f"{RDFS}label", f"{RDF}value")
# Older NCIt releases wrap a text in XML, beside its source.
_WRAPPED = re.compile(r"<(?:\w+:)?(?:term-name|def-definition)\b[^<>]*+>([^<]*+)<")
_CODE = re.compile(r"[A-Z\d_.-]{1,8}")
# A longer definition, or one that many entities have, describes and does not name.
_MOST_CHARACTERS_OF_A_NAME, _MOST_USES_OF_A_NAME = 60, 3


def predicates(properties: Labels) -> set[str]:
    """The annotation properties that an index must keep for labels, definitions and cross-references to be read."""
    return {*_kinds(properties), *properties.definition, *properties.cross_reference, USE_IN_ALIGNMENT}


def labels_of(index: Index, number: Mapping[str, int], properties: Labels) -> tuple[tuple[Label, ...], ...]:
    """Each entity's labels in order. One without a preferred label is named by its IRI, unless that is a code."""
    owners, labels = array("q"), list[Label]()
    new, preferred = tuple.__new__, LabelKind.PREFERRED  # Label(...) would take a third of the time here.
    for predicate, kind in _kinds(properties).items():
        for iri, (raw, language) in _texts(index, predicate):
            if (entity := number.get(iri)) is not None:
                text = _plain(raw) if "<" in raw or "\r" in raw or not raw.isascii() else raw.strip()
                if text and not (text[-3:].isdigit() and _is_own_code(text, iri)):
                    owners.append(entity)
                    labels.append(new(Label, (kind, text, language)))
    ordered = _grouped(np.asarray(owners), labels, len(number))
    unnamed = [iri for iri, own in zip(number, ordered, strict=True) if not own or own[0][0] is not preferred]
    for iri, name in names_in(unnamed, number).items():
        ordered[number[iri]] = (Label(preferred, name), *ordered[number[iri]])
    return tuple(ordered)


def with_defined_names(
    labels: Sequence[tuple[Label, ...]], definitions: Sequence[str]
) -> tuple[tuple[Label, ...], ...]:
    """The labels, where an entity that has only a code, such as "GRC", also gets a definition such as "Greece"."""
    found, uses = list(labels), Counter(each for each in definitions if 0 < len(each) <= _MOST_CHARACTERS_OF_A_NAME)
    for entity, text in enumerate(definitions):
        is_a_name = 0 < uses.get(text, 0) <= _MOST_USES_OF_A_NAME and not text.endswith(".")
        if is_a_name and all(_CODE.fullmatch(each.text) for each in labels[entity]):
            found[entity] += (Label(LabelKind.RELATED if labels[entity] else LabelKind.PREFERRED, text),)
    return tuple(found)


def _grouped(owners: Ints, items: Sequence[T], size: int) -> list[tuple[T, ...]]:
    """The distinct items of each of `size` owners, in order."""
    following = map(items.__getitem__, np.argsort(owners, kind="stable").data)
    return [
        tuple(sorted(set(islice(following, count)))) if count > 1 else (next(following),) if count else ()
        for count in np.bincount(owners, minlength=size).tolist()
    ]


def labelled(index: Index, properties: Labels) -> set[str]:
    """The nodes that have a label of any kind."""
    tables = (table(predicate) for predicate in _kinds(properties) for table in (index.text_table, index.link_table))
    return {node for table in tables for node in table.subjects}


def definitions_of(index: Index, entities: Sequence[str], properties: Labels) -> tuple[str, ...]:
    """Each entity's definition or "". It comes from the first property that gives one, in English if possible."""
    best: dict[str, Sequence[Text]] = {}
    for predicate in reversed(properties.definition):
        given = defaultdict(list)
        for iri, text in _texts(index, predicate):
            given[iri].append(text)
        best |= given
    return tuple(_first(texts) if (texts := best.get(iri, ())) else "" for iri in entities)


def _first(texts: Sequence[Text]) -> str:
    """The alphabetically first text, among those in English or untagged if there are any."""
    text, _ = min(texts, key=lambda each: (each[1][:2] not in ("", "en"), each[0])) if len(texts) > 1 else texts[0]
    return _plain(text)


def cross_references_of(index: Index, number: Mapping[str, int], properties: Labels) -> tuple[tuple[str, ...], ...]:
    """The IRIs and identifiers that each entity cites as its equals, as they are written."""
    owners, cited = array("q"), []
    for predicate in properties.cross_reference:
        texts = ((iri, text.strip()) for iri, (text, _) in index.text_table(predicate).rows())
        links = (row for row in index.link_table(predicate).rows() if not row[1].startswith(BLANK))
        for iri, identifier in chain(texts, links):
            if iri in number:
                owners.append(number[iri])
                cited.append(identifier)
    return tuple(_grouped(np.asarray(owners), cited, len(number)))


def _kinds(properties: Labels) -> dict[str, LabelKind]:
    """The kind of label that each property gives. A property that is listed twice gives the more reliable kind."""
    return {iri: kind for kind in reversed(LabelKind) for iri in getattr(properties, kind.name.lower(), ())}


def _texts(index: Index, predicate: str) -> Iterator[tuple[str, Text]]:
    """Each (subject, text) for the predicate, whether the text is a literal or is carried by a linked node."""
    links = index.link_table(predicate)
    carriers = map(index.texts, _CARRIERS) if links.subjects else ()
    carried = ((iri, text) for table in carriers for iri, node in links.rows() for text in table.get(node, ()))
    return chain(index.text_table(predicate).rows(), carried)


def _is_own_code(text: str, iri: str) -> bool:
    """Whether a label only repeats the entity's identifier, as exports do for entities without a label."""
    return is_serial_number(text) and iri.endswith(re.split("[_:]", text)[-1])


def _plain(text: str) -> str:
    """The text without NCIt's XML wrapping or surrounding space, and with Unicode and line ends normalised."""
    inner = "<" in text and _WRAPPED.search(text)
    return unicodedata.normalize("NFC", html.unescape(inner[1]) if inner else text).replace("\r\n", "\n").strip()
