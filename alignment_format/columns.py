"""Recognising a table's columns. One that bears on what a row means must never pass for a note."""

import difflib
import re
from collections.abc import Iterable, Mapping, Sequence

from alignment_format.files import InputError
from alignment_format.values import is_curated, is_known

# For each column that gives a row its meaning, the words that people put in its place.
_OTHER_NAMES = {
    "predicate_id": ("predicate", "predicatelabel", "relation", "relationship"),
    "predicate_modifier": ("modifier", "negated", "negation"),
    "mapping_justification": ("justification",),
    "mapping_tool": ("tool",),
    "confidence": ("score", "measure"),
    "reviewer_agreement": ("agreement",),
    "Relation": ("predicate", "predicateid", "predicatemodifier", "modifier"),
    "Score": ("confidence", "measure"),
}
_LEAST_LIKENESS_OF_A_SLIP = 0.85


def spelled(names: Iterable[str], known: Iterable[str]) -> list[str]:
    """The names, with each known one in its standard spelling, whatever its case, spaces and punctuation."""
    spelling = {_letters(name): name for name in known}
    return [spelling.get(_letters(name), name) for name in names]


def check_columns(name: str, rows: Sequence[tuple[str, Mapping[str, str]]], known: Iterable[str]) -> None:
    """Refuse a column that, by its name or its cells, seems meant as one of the `known` columns."""
    known = set(known)
    filled = {column for _, row in rows for column in row}
    # A second modifier would turn rows round even where the first is in use.
    wanted = [column for column in _OTHER_NAMES if column in known - (filled - {"predicate_modifier"})]
    for column in sorted(filled - (known - {"predicate_label"}) - {"match_type"}):
        values = {row[column] for _, row in rows if column in row}
        for meant in wanted:
            if _is_named_like(column, meant) or _holds_values_of(meant, values):
                raise InputError(
                    f"{name}: the column {column!r} looks like {meant}, which decides what a row means. "
                    f"Name it {meant} or, if it is something else, give it a name that says so."
                )
        if {value.lower() for value in values} == {"not"}:
            raise InputError(f"{name}: the column {column!r} holds Not. Put that in SSSOM's predicate_modifier.")


def _is_named_like(column: str, meant: str) -> bool:
    likeness = difflib.SequenceMatcher(None, _letters(column)[:100], _letters(meant)).ratio()
    return likeness >= _LEAST_LIKENESS_OF_A_SLIP or _letters(column) in _OTHER_NAMES[meant]


def _holds_values_of(meant: str, values: set[str]) -> bool:
    if meant in ("predicate_id", "Relation"):
        return values != {"?"} and all(map(is_known, values))
    return meant == "mapping_justification" and any(map(is_curated, values))


def _letters(name: str) -> str:
    return re.sub(r"[\W_]", "", name.lower())
