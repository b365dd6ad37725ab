"""Telling what a person decided from what a program proposed, one row at a time."""

import re
import zlib
from dataclasses import replace

from alignment_format.model import EQUIVALENT, INCOMPATIBLE, TOOL, UNDECIDED, Correspondence
from alignment_format.rows import agreement
from alignment_format.slots import CHECKSUM, REASON, STANDARD
from alignment_format.values import plain_predicate, predicate_of

# Columns that say how a row came about, and so do not pass to a row that takes its place.
_PROVENANCE = (
    "record_id",
    "predicate_id",
    "mapping_justification",
    "mapping_tool_id",
    "mapping_tool_version",
    CHECKSUM,
    REASON,
)
_CHECKSUM = re.compile(r"[pb]([0-9a-f]{8})-([0-9a-f]{8})", re.IGNORECASE)


def is_decision(row: Correspondence) -> bool:
    """Whether a person decided what the row says. On one of synomap's own rows, any edit of the claim counts."""
    reviewed = agreement(row.columns)
    if reviewed is not None:  # The reviewer may be unsure, or may dispute a rejection. Neither settles the pair.
        return reviewed > 0 or (reviewed < 0 and "predicate_modifier" not in row.columns)
    if row.curated or not row.is_mapping:
        return True
    if claims_nothing(row):
        return False
    if is_own(row):
        return row.relation != proposed_relation(row) or row.confidence == 0 or bool(missing_ends(row))
    return row.confidence == 1


def settles(row: Correspondence) -> bool:
    """Whether the row decides its pair. Another tool's cross-reference does not, however sure it is."""
    return is_decision(row) and (row.relation != UNDECIDED or row.curated or row.negated or is_own(row))


def is_rejection(row: Correspondence) -> bool:
    """Whether the row says that the two are not equivalent. Denying a relation that we do not know may mean that."""
    return row.relation in (EQUIVALENT, UNDECIDED) if row.negated else row.relation == INCOMPATIBLE


def is_zeroed(row: Correspondence) -> bool:
    """Whether a person has set the row's confidence to 0. Some tools give that to real mappings, so theirs stand."""
    could_be_typed = row.curated or (is_own(row) and bool(row.columns))
    return row.confidence == 0 and could_be_typed and row.is_mapping and not claims_nothing(row)


def is_hint(row: Correspondence) -> bool:
    """Whether the row is an equivalence that nobody has decided on."""
    return row.relation == EQUIVALENT and row.is_mapping and not is_decision(row) and agreement(row.columns) is None


def is_own(row: Correspondence) -> bool:
    """Whether the row began as one of synomap's proposals."""
    return row.tool == TOOL or CHECKSUM in row.columns


def is_proposal(row: Correspondence) -> bool:
    """Whether the row is one of synomap's own, of any relation, that nobody has decided on."""
    is_open = not is_decision(row) and agreement(row.columns) is None
    return is_own(row) and row.is_mapping and is_open and not claims_nothing(row)


def proposed_relation(row: Correspondence) -> str:
    """The relation that one of synomap's own rows began with, as its checksum shows."""
    found = _CHECKSUM.fullmatch(row.columns.get(CHECKSUM, "").lower())
    if not found or found[0].startswith("p"):
        return EQUIVALENT
    if found[1] == found[2] and row.relation in ("<", ">"):  # Both have one name, so their order does not show.
        return row.relation
    return "<" if mark(row.source) == found[1] or mark(row.target) == found[2] else ">"


def claims_nothing(row: Correspondence) -> bool:
    """Whether the row has the relation "?" itself, as one does that only holds a comment."""
    return row.relation == UNDECIDED and plain_predicate(predicate_of(row)) == UNDECIDED


def notes(row: Correspondence) -> dict[str, str]:
    """The row's further columns, less those that say how it came about."""
    return {column: text for column, text in row.columns.items() if column not in _PROVENANCE}


def remarks(row: Correspondence) -> dict[str, str]:
    """What a curator wrote on the row in their own words: the comment, and any columns of their own."""
    return {column: text for column, text in notes(row).items() if column == "comment" or column not in STANDARD}


def as_decision(row: Correspondence, negated: bool = False) -> Correspondence:
    """The row as a person's plain decision, without the evidence for what it said before."""
    kept = {name: row.columns[name] for name in ("record_id", "predicate_id") if name in row.columns}
    decision = Correspondence(*row.cell, curated=True, negated=negated, names=row.names, origin=row.origin)
    return replace(decision, columns=kept | notes(row))


def checksum(source: str, target: str, relation: str = EQUIVALENT) -> str:
    """A mark of a proposal's two entities and relation, by which an edit of any shows later.

    It starts with a letter, or a spreadsheet might take it for a number: "b" if the second mark is of a broader class.
    """
    if relation == EQUIVALENT:
        return f"p{mark(source)}-{mark(target)}"
    return f"b{mark(source)}-{mark(target)}" if relation == "<" else f"b{mark(target)}-{mark(source)}"


def mark(iri: str) -> str:
    """A short hash of the IRI's last part, so that moving a whole ontology to another namespace is no edit."""
    return f"{zlib.crc32(iri[max(iri.rfind('/'), iri.rfind('#')) + 1 :].encode(errors='replace')):08x}"


def has_checksum(row: Correspondence) -> bool:
    return bool(_CHECKSUM.fullmatch(row.columns.get(CHECKSUM, "")))


def missing_ends(row: Correspondence) -> list[str]:
    """The marks of the entities that the row's checksum names, and the row no longer does."""
    found = _CHECKSUM.fullmatch(row.columns.get(CHECKSUM, "").lower())
    missing = list(found.groups()) if found else []
    for own in (mark(row.source), mark(row.target)) if found else ():
        if own in missing:
            missing.remove(own)
    return missing
