"""What a row says, given its cells by SSSOM's names. MELT carries the same cells in RDF/XML."""

import re
from collections.abc import Mapping
from sys import intern

from alignment_format.files import InputError
from alignment_format.model import EQUIVALENT, TOOL, Correspondence
from alignment_format.slots import MATCHED
from alignment_format.values import is_curated, parse_number, relation_of

_SCORES = re.compile(r"(?:[^\W\d][\w.-]*=-?\d{1,9}(?:\.\d+)?(?:\||$))+")


def read_row(source: str, target: str, cells: dict[str, str], where: str) -> Correspondence:
    """The correspondence that the cells describe. Those that it has no field for become its `columns`."""
    modifier = cells.pop("predicate_modifier", "")
    if modifier.lower() not in ("", "not"):
        raise InputError(f"{where}: predicate_modifier is {modifier!r}. Write Not, or leave it empty.")
    disputed = is_disputed(cells, where)
    if disputed and modifier:
        cells["predicate_modifier"] = "Not"
    predicate = cells.get("predicate_id", EQUIVALENT)
    if ":" not in predicate:
        cells.pop("predicate_id", None)
    scores = cells.pop("scores").split("|") if _SCORES.fullmatch(cells.get("scores", "")) else []
    matched = cells.pop(MATCHED[0], ""), cells.pop(MATCHED[1], "")
    tool, confidence = cells.pop("mapping_tool", ""), cells.pop("confidence", "")
    return Correspondence(
        source,
        target,
        relation_of(predicate),
        parse_number(confidence or "1", where, decimal_comma=True),
        {intern(name): float(score) for name, _, score in (each.partition("=") for each in scores if each)},
        TOOL if tool.lower() == TOOL else tool or None,
        is_curated(cells.get("mapping_justification") or cells.get("match_type", "")),
        negated=bool(modifier) or disputed,
        matched=matched if any(matched) else None,
        names=(cells.pop("subject_label", ""), cells.pop("object_label", "")),
        columns=cells,
        origin=where,
        confidence_text=confidence,
    )


def agreement(cells: Mapping[str, str], where: str = "A mapping") -> float | None:
    """How far a reviewer agrees with the row, from -1 to 1, or None if none has said."""
    text = cells.get("reviewer_agreement")
    return parse_number(text, where, decimal_comma=True, name="reviewer_agreement") if text else None


def is_disputed(cells: Mapping[str, str], where: str = "A mapping") -> bool:
    """Whether a reviewer disagrees with the row."""
    return (agreement(cells, where) or 0) < 0
