"""SSSOM/TSV, the format in which curators keep mappings."""

import re
import uuid
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cache
from importlib import metadata
from sys import intern
from typing import Any
from urllib.parse import quote, unquote

import yaml

from alignment_format.files import InputError
from alignment_format.model import EQUIVALENT, INCOMPATIBLE, NO_TERM, TOOL, Alignment, Correspondence
from alignment_format.prefixes import BUILT_IN, OBO, USUAL, Prefixes
from alignment_format.tables import Table, table_text
from alignment_format.values import CURATED, PREDICATES, is_curated, number_text, parse_number, relation_of

_STANDARD = (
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
)
_EXTENSIONS = ("subject_match_label", "object_match_label", "scores")
COLUMNS = (*_STANDARD, *_EXTENSIONS)
"""Always written, so that a first rejection or comment changes one line. The curator's own columns follow."""

# In a header these speak for every row, so they must not come to speak for rows that are added later.
_PROPAGATED = re.compile(
    r"mapping_(tool|tool_id|tool_version|date|provider)|(subject|object)_(type|source_version|match_field|preprocessing)"
)
_SCORES = re.compile(r"(?:[^\W\d][\w.-]*=-?\d{1,9}(?:\.\d+)?(?:\||$))+")
_IRI = re.compile(r"[A-Za-z][\w+.-]*://|(?:urn|file|tag|mailto):")
_NO_TERM_SPELLINGS = {"sssom:NoMapping": NO_TERM}


class Sheet:
    """Turns the given rows into text, one at a time."""

    def __init__(self, alignment: Alignment, rows: Iterable[Correspondence]) -> None:
        self.prefixes = prefixes_for(alignment)
        self.columns = list(dict.fromkeys([*COLUMNS, *(name for c in rows for name in c.columns)]))
        self._alignment, self._curies = alignment, set[str]()

    def line(self, c: Correspondence) -> list[str]:
        cells = _cells(c, self.prefixes)
        self._curies.update(filter(None, map(cells.get, ("predicate_id", "author_id", "reviewer_id", "creator_id"))))
        return [cells.get(name, "") for name in self.columns]

    def header(self) -> str:
        """With the column names. It declares the prefixes of the lines so far, so ask for it last."""
        named = {curie.partition(":")[0] for cell in self._curies for curie in cell.split("|")}
        usual = {prefix: USUAL[prefix] for prefix in named & USUAL.keys()}
        return _header(self._alignment, self.prefixes, usual) + table_text([self.columns])


def row_order(c: Correspondence) -> tuple[str, str, str, bool]:
    return *c.cell, c.negated


def to_sssom(alignment: Alignment) -> bytes:
    """Every row, rejections included, in order of IRI."""
    rows = sorted(alignment.rows, key=row_order)
    sheet = Sheet(alignment, rows)
    body = table_text(map(sheet.line, rows)).encode()
    return sheet.header().encode() + body


def prefixes_for(alignment: Alignment) -> Prefixes:
    return Prefixes(alignment.metadata.get("curie_map", {}), alignment.prefixes)


def _cells(c: Correspondence, prefixes: Prefixes) -> dict[str, str]:
    if c.relation == INCOMPATIBLE:
        c = replace(c, relation=EQUIVALENT, negated=True, columns={**c.columns, "predicate_id": ""})
    predicate = c.columns.get("predicate_id") or PREDICATES.get(c.relation, [f"align:{quote(c.relation)}"])[0]
    return {
        **c.columns,
        "subject_id": prefixes.curie(c.source),
        "subject_label": c.names[0],
        "predicate_id": prefixes.curie(predicate) if _IRI.match(predicate) else predicate,
        "predicate_modifier": "Not" * c.negated,
        "object_id": prefixes.curie(c.target),
        "object_label": c.names[1],
        "mapping_justification": _justification(c),
        "confidence": number_text(min(max(c.confidence, 0), 1)),
        "mapping_tool": c.tool or "",
        "mapping_tool_version": c.columns.get("mapping_tool_version") or (_version() if c.tool == TOOL else ""),
        **dict(zip(_EXTENSIONS, c.matched or (), strict=False)),
        **({"scores": "|".join([f"{name}={_short(x)}" for name, x in c.scores.items()])} if c.scores else {}),
    }


def _short(score: float) -> str:
    """Two decimals, so that a slight change in the inputs does not change every score."""
    text = f"{score:.2f}".rstrip("0").rstrip(".")
    return "0" if text == "-0" else text


def decision_cells(relation: str, negated: bool = False) -> dict[str, str]:
    """The cells that a person's decision sets in a row."""
    cells = _cells(Correspondence(NO_TERM, NO_TERM, relation, curated=True, negated=negated), Prefixes())
    return {name: cells[name] for name in ("predicate_id", "predicate_modifier", "mapping_justification", "confidence")}


def _justification(c: Correspondence) -> str:
    written = c.columns.get("mapping_justification", "")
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


def _header(alignment: Alignment, prefixes: Prefixes, usual: Mapping[str, str]) -> str:
    given = dict(alignment.metadata)
    sources = {
        f"{side}_source": prefixes.curie(iri)
        for side, iri in (("subject", alignment.source), ("object", alignment.target))
        if iri and not iri.startswith("file:") and f"{side}_source" not in given
    }
    curie_map = {**usual, **given.pop("curie_map", {}), **BUILT_IN, **prefixes.used}
    definitions = [each for each in given.pop("extension_definitions", []) if isinstance(each, dict)]
    defined = [each.get("slot_name") for each in definitions]
    definitions += [{"slot_name": name} for name in _EXTENSIONS if name not in defined]
    header = {
        "curie_map": dict(sorted(curie_map.items())),
        "mapping_set_id": uuid.uuid5(uuid.NAMESPACE_URL, f"{alignment.source} {alignment.target}").urn,
        "license": "https://w3id.org/sssom/license/unspecified",
        **dict(sorted({**sources, **given}.items())),
        "extension_definitions": definitions,
    }
    text = yaml.safe_dump(header, sort_keys=False, allow_unicode=True, width=2**30)
    return "".join(f"#{line}\n" for line in text.split("\n")[:-1])


def from_sssom(table: Table, name: str) -> Alignment:
    """Only `subject_id` and `object_id` are required. Of a mapping given twice, a person's row counts."""
    header = _read_header(table.header, name)
    filled = {column for _, row in table.rows for column in row}
    shared = {slot: header.pop(slot) for slot in list(header) if _PROPAGATED.fullmatch(slot) and slot not in filled}
    shared = {slot: "|".join(map(str, text)) if isinstance(text, list) else str(text) for slot, text in shared.items()}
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
        rows.append(_correspondence(expand(row["subject_id"]), expand(row["object_id"]), shared | row, where))
    decided = {c.cell for c in rows if c.curated and not c.negated}
    rows.sort(key=lambda c: c.cell in decided and not c.curated)
    missing = sorted(undeclared)  # The rows' alone: the header's do not matter.
    source, target = (expand(str(header.get(f"{side}_source", ""))) for side in ("subject", "object"))
    return Alignment(rows, source, target, metadata=header, undeclared=missing)


def _correspondence(source: str, target: str, row: dict[str, str], where: str) -> Correspondence:
    modifier, predicate = row.pop("predicate_modifier", ""), row.get("predicate_id", EQUIVALENT)
    if modifier.lower() not in ("", "not"):
        raise InputError(f"{where}: predicate_modifier is {modifier!r}. Write Not, or leave it empty.")
    relation = relation_of(unquote(predicate.removeprefix("align:")))
    if ":" not in predicate:
        if predicate != relation == "?":
            raise InputError(f"{where}: predicate_id is {predicate!r}. Write a CURIE such as skos:exactMatch.")
        row.pop("predicate_id", None)
    scores = row.pop("scores").split("|") if _SCORES.fullmatch(row.get("scores", "")) else []
    matched = row.pop(_EXTENSIONS[0], ""), row.pop(_EXTENSIONS[1], "")
    tool = row.pop("mapping_tool", "")
    del row["subject_id"], row["object_id"]
    return Correspondence(
        source,
        target,
        relation,
        parse_number(row.pop("confidence", "1"), where, decimal_comma=True),
        {intern(name): float(score) for name, _, score in (each.partition("=") for each in scores if each)},
        TOOL if tool.lower() == TOOL else tool or None,
        is_curated(row.get("mapping_justification") or row.get("match_type", "")),
        negated=bool(modifier),
        matched=matched if any(matched) else None,
        names=(row.pop("subject_label", ""), row.pop("object_label", "")),
        columns=row,
    )


def _read_header(lines: list[str], name: str) -> dict[str, Any]:
    text = "\n".join(lines)
    try:
        _check_shape(text)
        header = yaml.load(text, yaml.BaseLoader) or {}  # All values as text: a version 1.10 is not the number 1.1.
    except yaml.YAMLError as error:
        problem = getattr(error, "problem", None) or error
        raise InputError(f"{name}: the lines that start with # are not SSSOM's YAML: {problem}. Mend them.") from error
    if not isinstance(header, dict):
        return {"comment": " ".join(text.split())}
    header = {slot: value for slot, value in header.items() if value}
    curie_map = header.get("curie_map", {})
    if not isinstance(curie_map, dict) or not all(isinstance(each, str) for each in curie_map.values()):
        raise InputError(f"{name}: curie_map must list one 'PREFIX: namespace' on each line, indented.")
    return header


def _check_shape(text: str) -> None:
    """SSSOM forbids aliases and nests three deep. Either could otherwise make a small header cost a great deal."""
    depth = 0
    for event in yaml.parse(text, yaml.BaseLoader):
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        if depth > 8 or isinstance(event, yaml.AliasEvent):
            raise yaml.YAMLError("they hold an alias, or nest more than 8 deep")
