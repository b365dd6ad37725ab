"""Turning rows round, so that they name the source's entity first and still mean the same."""

import re
from collections.abc import Container, Sequence
from dataclasses import replace

from alignment_format.model import EQUIVALENT, INCOMPATIBLE, UNDECIDED, Alignment, Correspondence
from alignment_format.prefixes import with_prefixes_of
from alignment_format.values import plain_predicate, predicate_of, relation_of

_SYMMETRIC_RELATIONS = (EQUIVALENT, INCOMPATIBLE, "Close", "Related")
_SYMMETRIC_PREDICATES = (UNDECIDED, "skos:related", "semapv:crossspeciesexactmatch", "semapv:crossspeciesclosematch")
_OPPOSITES = (
    ("skos:broadMatch", "skos:narrowMatch"),
    ("skos:broader", "skos:narrower"),
    ("rdfs:subClassOf", "sssom:superClassOf"),
    ("semapv:crossSpeciesBroadMatch", "semapv:crossSpeciesNarrowMatch"),
    ("rdf:type", "align:HasInstance"),
    ("align:PartOf", "align:HasA"),
)
_INVERSES = {plain_predicate(one): other for pair in _OPPOSITES for one, other in (pair, pair[::-1])}
# Neither RDFS nor SSSOM has an inverse of rdfs:subPropertyOf, so it takes that of its relation.
_INVERSES |= {"rdfs:subpropertyof": "skos:narrowMatch", "<": "skos:narrowMatch", ">": "skos:broadMatch"}
_OTHER_SIDE = {"subject": "object", "object": "subject"}


def turned(row: Correspondence) -> Correspondence:
    """The same claim with its two ends swapped. A row whose predicate has no known inverse is returned as it is."""
    predicate, columns = plain_predicate(predicate_of(row)), {_other_side(k): v for k, v in row.columns.items()}
    relation = row.relation
    if inverse := _INVERSES.get(predicate):
        relation, columns["predicate_id"] = relation_of(inverse), inverse
        columns.pop("predicate_label", None)
    elif relation not in _SYMMETRIC_RELATIONS and predicate not in _SYMMETRIC_PREDICATES:
        return row
    if "mapping_cardinality" in columns:
        columns["mapping_cardinality"] = ":".join(columns["mapping_cardinality"].split(":")[::-1])
    return replace(
        row,
        source=row.target,
        target=row.source,
        relation=relation,
        names=row.names[::-1],
        matched=row.matched and row.matched[::-1],
        columns=columns,
    )


def oriented(rows: Sequence[Correspondence], sources: Container[str], targets: Container[str]) -> list[Correspondence]:
    """The rows, each turned if it names a target first. One that names neither side goes the way of the rest."""
    leanings = [
        (c.target in sources) + (c.source in targets) - (c.source in sources) - (c.target in targets) for c in rows
    ]
    are_backwards = min(leanings, default=0) >= 0 < max(leanings, default=0)
    return [turned(row) if are_backwards or lean > 0 else row for row, lean in zip(rows, leanings, strict=True)]


def in_common_terms(one: Alignment, other: Alignment) -> tuple[Alignment, Alignment]:
    """Two alignments made comparable: the second runs the first's way, and each takes the other's missing prefixes."""
    first, second = (
        with_prefixes_of(own, (iri for c in peer for iri in c.cell[:2]), peer.metadata.get("curie_map", {}))
        for own, peer in ((one, other), (other, one))
    )
    return first, second.with_rows(oriented(second.rows, {c.source for c in first}, {c.target for c in first}))


def _other_side(column: str) -> str:
    return re.sub("^(subject|object)(?=_)", lambda side: _OTHER_SIDE[side[0]], column)
