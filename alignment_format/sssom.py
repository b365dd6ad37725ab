"""SSSOM/TSV, the format in which curators keep mappings."""

import hashlib
import re
from collections.abc import Iterable
from dataclasses import replace
from functools import cache
from importlib import metadata

from alignment_format.columns import check_columns
from alignment_format.files import InputError
from alignment_format.header import curie_map, header_text, read_header, set_id
from alignment_format.model import EQUIVALENT, INCOMPATIBLE, NO_TERM, TOOL, Alignment, Correspondence
from alignment_format.prefixes import BUILT_IN, OBO, USUAL, Prefixes
from alignment_format.rows import is_disputed, read_row
from alignment_format.slots import CHECKSUM, EXTENSIONS, MATCHED, PROPAGATED, REFERENCES, SOURCES, STANDARD, VERSIONS
from alignment_format.tables import Table, table_text
from alignment_format.values import CURATED, as_cell, check_predicate, is_curated, number_text, predicate_of

COLUMNS = (
    "subject_id",
    "subject_label",
    "predicate_id",
    "predicate_modifier",
    "object_id",
    "object_label",
    "mapping_justification",
    "confidence",
    "mapping_tool",
    "mapping_tool_version",
    "comment",
    CHECKSUM,
)
"""Always written, so that a first rejection or comment changes one line. The curator's own columns follow."""

KNOWN_COLUMNS = (*sorted(STANDARD), *EXTENSIONS)

_IRI = re.compile(r"[A-Za-z][\w+.-]*://|(?:urn|file|tag|mailto):")
_PROBABILITY = re.compile(r"0(\.\d+)?|1(\.0+)?")
_LEAST_CHANGE_WRITTEN = 0.1
_NO_TERM_SPELLINGS = {"sssom:NoMapping": NO_TERM}


class Sheet:
    """Turns the given rows into text, one at a time.

    Unless `scores` are wanted, synomap's new proposals are written short, so that a row changes only with its mapping.
    """

    def __init__(self, alignment: Alignment, rows: Iterable[Correspondence], scores: bool = False) -> None:
        rows, self._scores = list(rows), scores
        has_evidence = scores or any((c.scores or c.matched) and not self._is_short(c) for c in rows)
        further = [*MATCHED, "scores"] * has_evidence
        self.columns = list(dict.fromkeys([*COLUMNS, *further, *(name for c in rows for name in c.columns)]))
        self.prefixes = prefixes_for(alignment)
        self._alignment = alignment
        self._references = [name for name in self.columns if name in REFERENCES]
        self._records = {c.columns["record_id"] for c in rows if "record_id" in c.columns}
        if self._records:
            self.prefixes.declare("record", f"{set_id(alignment).partition('#')[0]}#")

    def line(self, c: Correspondence) -> list[str]:
        cells = _cells(c, self.prefixes, self._is_short(c))
        if self._records and not cells.get("record_id"):
            cells["record_id"] = self._new_record(c)
        for name in self._references:
            if text := cells.get(name):
                cells[name] = "|".join(map(self._declared, text.split("|")))
        return [cells.get(name, "") for name in self.columns]

    def header(self) -> str:
        """The header and the column names. It declares the prefixes of the lines so far, so ask for it last."""
        return header_text(self._alignment, self.prefixes, self.columns) + table_text([self.columns])

    def curie_map(self) -> dict[str, str]:
        """The prefixes that the header declares. Ask for them after the header, which may add some."""
        return curie_map(self._alignment, self.prefixes)

    def _is_short(self, c: Correspondence) -> bool:
        return c.tool == TOOL and CHECKSUM in c.columns and not (c.origin or c.curated or self._scores)

    def _declared(self, reference: str) -> str:
        if _IRI.match(reference):
            return self.prefixes.curie(reference)
        if ":" in reference:
            self.prefixes.declare(reference.partition(":")[0])
        return reference

    def _new_record(self, c: Correspondence) -> str:
        """An identifier that no other row has, and that is the same in each run. SSSOM wants one on all or none."""
        record = f"record:r{hashlib.sha256(repr(row_order(c)).encode()).hexdigest()[:12]}"
        while record in self._records:
            record += "x"
        self._records.add(record)
        return record


def row_order(c: Correspondence) -> tuple[str, str, str, bool]:
    return *c.cell, c.negated


def to_sssom(alignment: Alignment, scores: bool = False) -> bytes:
    """Every row, rejections included, in order of IRI."""
    rows = sorted(alignment.rows, key=row_order)
    sheet = Sheet(alignment, rows, scores)
    body = table_text(map(sheet.line, rows)).encode()
    return sheet.header().encode() + body


def prefixes_for(alignment: Alignment) -> Prefixes:
    return Prefixes(alignment.metadata.get("curie_map", {}), alignment.prefixes)


def _cells(c: Correspondence, prefixes: Prefixes, is_short: bool = False) -> dict[str, str]:
    if c.relation == INCOMPATIBLE and "predicate_id" not in c.columns:
        c = replace(c, relation=EQUIVALENT, negated=not c.negated)
    # A reviewer's disagreement is a "no" by itself, which Not would cancel.
    is_negated = c.negated and not is_disputed(c.columns)
    return {
        "mapping_tool_version": _version() if c.tool == TOOL and not c.origin else "",
        "predicate_modifier": "Not" * is_negated,
        **c.columns,
        "subject_id": prefixes.curie(c.source),
        "subject_label": c.names[0],
        "predicate_id": predicate_of(c),
        "object_id": prefixes.curie(c.target),
        "object_label": c.names[1],
        "mapping_justification": _justification(c),
        "confidence": _steady_confidence(c) if is_short else _confidence(c),
        "mapping_tool": c.tool or "",
        **dict(zip(MATCHED, () if is_short else c.matched or (), strict=False)),
        **({"scores": scores_text(c)} if c.scores and not is_short else {}),
    }


def _confidence(c: Correspondence) -> str:
    """The confidence as it was written, where that is valid and still true, so that the row does not change."""
    text = c.confidence_text
    if text is not None and (not text or _PROBABILITY.fullmatch(text)) and float(text or 1) == c.confidence:
        return text
    return number_text(min(max(c.confidence, 0), 1))


def _steady_confidence(c: Correspondence) -> str:
    """A proposal's confidence to two decimals, or as an earlier run wrote it if it has hardly moved since."""
    text = c.confidence_text
    if text and _PROBABILITY.fullmatch(text) and abs(float(text) - c.confidence) < _LEAST_CHANGE_WRITTEN:
        return text
    return number_text(min(max(round(c.confidence, 2), 0.01), 1))


def scores_text(c: Correspondence) -> str:
    """The cell `scores`."""
    return "|".join(f"{name}={_short(x) if c.tool == TOOL else format(x, 'g')}" for name, x in c.scores.items())


def _short(score: float) -> str:
    """A score to two decimals, so that a slight change in the inputs does not change every row."""
    text = f"{score:.2f}".rstrip("0").rstrip(".")
    return "0" if text == "-0" else text


def decision_cells(relation: str, negated: bool = False) -> dict[str, str]:
    """The cells that a person's decision sets in a row."""
    cells = _cells(Correspondence(NO_TERM, NO_TERM, relation, curated=True, negated=negated), Prefixes())
    return {name: cells[name] for name in ("predicate_id", "predicate_modifier", "mapping_justification", "confidence")}


def _justification(c: Correspondence) -> str:
    written = c.columns.get("mapping_justification", "").replace(BUILT_IN["semapv"], "semapv:")
    if written.startswith("semapv:") and is_curated(written) == c.curated:
        return written
    if c.curated:
        return CURATED
    if c.tool != TOOL:
        return "semapv:UnspecifiedMatching"
    return "semapv:LexicalMatching" if "shared_label" in c.scores else "semapv:CompositeMatching"


@cache
def _version() -> str:
    return metadata.version(TOOL)


def from_sssom(table: Table, name: str) -> Alignment:
    """Read a table, of which only `subject_id` and `object_id` are required. Of two like rows, a person's counts."""
    header = read_header(table.header, name)
    check_columns(name, table.rows, KNOWN_COLUMNS)
    if table.remarks:
        header["comment"] = " ".join([str(header.get("comment", "")), *table.remarks]).strip()
    filled = {column for _, row in table.rows for column in row}
    # The sources stay in the header, where they also name the two ontologies. So do the versions that synomap wrote.
    staying = {*SOURCES, *(VERSIONS if CHECKSUM in table.columns else ())}
    shared = {slot: as_cell(header.pop(slot)) for slot in sorted(header.keys() & PROPAGATED - filled - staying)}
    namespaces, undeclared = {**USUAL, **header.get("curie_map", {}), **BUILT_IN}, set()

    def expand(curie: str) -> str:
        prefix, colon, local = curie.partition(":")
        if prefix in namespaces and colon and not local.startswith("//"):
            return _NO_TERM_SPELLINGS.get(curie, namespaces[prefix] + local)
        if _IRI.match(curie) or not colon:
            return curie
        undeclared.add(prefix)
        return f"{OBO}{prefix}_{local}"

    rows = []
    for where, row in table.rows:
        for column in ("subject_id", "object_id"):
            if ":" not in row.get(column, ""):
                raise InputError(f"{where}: {column} is {row.get(column, '')!r}. Write a CURIE such as HP:0000175.")
        check_predicate(row.get("predicate_id", EQUIVALENT), "predicate_id", where)
        cells = shared | row
        rows.append(read_row(expand(cells.pop("subject_id")), expand(cells.pop("object_id")), cells, where))
    decided = {c.cell for c in rows if c.curated and not c.negated}
    rows.sort(key=lambda c: c.cell in decided and not c.curated)
    missing = sorted(undeclared)  # The rows' alone: the header's do not matter.
    source, target = (expand(str(header.get(slot, ""))) for slot in SOURCES)
    return Alignment(rows, source, target, metadata=header, undeclared=missing)
