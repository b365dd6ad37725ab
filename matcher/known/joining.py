"""Reading a run's input alignments, and joining them into one that runs from the source to the target."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from alignment_format.direction import oriented
from alignment_format.model import Alignment
from alignment_format.prefixes import with_prefixes_of
from alignment_format.slots import REFERENCES, SOURCES, VERSIONS
from alignment_format.values import as_cell
from matcher.known.edits import with_edits_decided
from matcher.known.rows import is_decision, notes
from matcher.ontology import Ontology

# What a second file's header says of its rows, and the column that then says it.
_CREDITS = {"mapping_set_id": "mapping_source", "license": "license", "creator_id": "creator_id"}


def joined(alignments: Sequence[Alignment], source: Ontology, target: Ontology) -> Alignment:
    """All the rows under the first alignment's header. A later one's row is left out if it adds nothing."""
    first, *others = (_for_inputs(each, source, target) for each in alignments)
    rows, curie_map = list(first.rows), dict(first.metadata.get("curie_map", {}))
    for other in others:
        earlier = defaultdict(list)
        for row in rows:
            earlier[row.cell, row.negated, is_decision(row)].append(_expanded(row.columns, curie_map))
        declared = other.metadata.get("curie_map", {})
        clashing = {prefix: iri for prefix, iri in declared.items() if curie_map.setdefault(prefix, iri) != iri}
        credits = {
            column: as_cell(other.metadata[slot])
            for slot, column in _CREDITS.items()
            if other.metadata.get(slot) not in (None, first.metadata.get(slot))
        }
        for row in other.rows:
            own = _expanded({name: text for name, text in notes(row).items() if name not in SOURCES}, declared)
            if not any(own.items() <= each.items() for each in earlier[row.cell, row.negated, is_decision(row)]):
                rows.append(replace(row, columns=_expanded({**credits, **row.columns}, clashing)))
    metadata = {**first.metadata, "curie_map": curie_map} if curie_map else first.metadata
    undeclared = first.undeclared.union(*(other.undeclared for other in others))
    return Alignment(rows, metadata=metadata, undeclared=undeclared)


def _for_inputs(alignment: Alignment, source: Ontology, target: Ontology) -> Alignment:
    """One alignment with its prefixes resolved, its rows turned the inputs' way and its edits spelled out."""
    alignment = with_prefixes_of(alignment, (*source.entities, *target.entities), source.prefixes, target.prefixes)
    rows, header = alignment.rows, dict(alignment.metadata)
    # A header that names other ontologies speaks for its own rows, and not for the proposals that join them.
    sides = zip(SOURCES, VERSIONS, (alignment.source, alignment.target), (source, target), strict=True)
    for *slots, named, ontology in sides:
        for slot in [slot for slot in slots if slot in header and named not in ("", ontology.iri)]:
            said = as_cell(header.pop(slot))
            if not any(slot in row.columns for row in rows):
                rows = tuple(replace(row, columns={**row.columns, slot: said}) for row in rows)
    turned = oriented(rows, source.numbers, target.numbers)
    return Alignment(with_edits_decided(turned, source, target), metadata=header, undeclared=alignment.undeclared)


def _expanded(given: Mapping[str, str], namespaces: dict[str, str]) -> dict[str, str]:
    """The columns with IRIs in place of the CURIEs that have these prefixes."""
    columns = dict(given)
    for column in REFERENCES.intersection(columns) if namespaces else ():
        parts = (each.partition(":") for each in columns[column].split("|"))
        columns[column] = "|".join(namespaces.get(prefix, prefix + colon) + local for prefix, colon, local in parts)
    return columns
