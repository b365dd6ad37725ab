"""Which entities are obsolete, and what replaces them."""

from collections import Counter
from collections.abc import Container, Mapping, Set

from matcher.ontology.index import Index
from matcher.ontology.names import names_in
from matcher.ontology.syntaxes.references import OBO_PREFIXES, obo_iri
from matcher.ontology.vocabulary import ALTERNATIVE_ID, BLANK, DCTERMS, OBO_IN_OWL, OWL, RDFS, REPLACED_BY

REPLACEMENT_PREDICATES = (REPLACED_BY, f"{DCTERMS}isReplacedBy")

# The convention of OBO ontologies and of ORDO, which some follow without saying owl:deprecated.
_OBSOLETE_LABELS = ("obsolete ", "obsolete_", "OBSOLETE")


def find_obsolete(index: Index) -> set[str]:
    """The nodes that are marked as obsolete, by a flag, a type, a parent or their label."""
    labels = index.text_table(f"{RDFS}label")
    if by_label := {iri for iri, (text, _) in labels.rows() if text.startswith(_OBSOLETE_LABELS)}:
        by_label = {iri for iri, count in Counter(filter(by_label.__contains__, labels.subjects)).items() if count == 1}
    return (
        index.flagged(f"{OWL}deprecated", ("true", "1"))
        | index.instances(f"{OWL}DeprecatedClass", f"{OWL}DeprecatedProperty")
        | index.children(f"{OBO_IN_OWL}ObsoleteClass")
        # A class that is named :ObsoleteEquipment is about obsolete things.
        | (by_label - names_in(by_label, labels.subjects).keys())
    )


def replacements_of(index: Index, obsolete: Set[str], in_use: Container[str]) -> dict[str, tuple[str, ...]]:
    """The IRIs that replace each obsolete one.

    An alternative identifier counts as an obsolete IRI too: it is that of an entity that was merged into another.
    """
    prefixes = OBO_PREFIXES | index.prefixes
    found: dict[str, set[str]] = {iri: set() for iri in obsolete if not iri.startswith(BLANK)}
    for predicate in REPLACEMENT_PREDICATES:
        for old, new in index.link_table(predicate).rows():
            if old in found and not new.startswith(BLANK):
                found[old].add(new)
        for old, (text, _) in index.text_table(predicate).rows():
            if old in found and len(text.split()) == 1:
                found[old].add(_cited_iri(text.strip(), old, prefixes))
    for new, (text, _) in index.text_table(ALTERNATIVE_ID).rows():
        if new in in_use and len(text.split()) == 1 and (old := _cited_iri(text.strip(), new, prefixes)) not in in_use:
            found.setdefault(old, set()).add(new)
    return {old: tuple(sorted(found[old] - {old})) for old in sorted(found)}


def _cited_iri(identifier: str, citing: str, prefixes: Mapping[str, str]) -> str:
    """The IRI of an identifier in a text. `EFO:2`, cited by `.../efo/EFO_1`, is `.../efo/EFO_2`."""
    prefix, _, local = identifier.partition(":" if ":" in identifier else "_")
    stem = citing.rpartition("_")[0]
    if prefix not in prefixes and stem.endswith((f"/{prefix}", f"#{prefix}")):
        return f"{stem}_{local}"
    return obo_iri(identifier, prefixes)
