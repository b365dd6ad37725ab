"""Keeping a decision with its term when a table's codes change, as row numbers do whenever a row is added."""

from collections import defaultdict
from dataclasses import replace
from functools import cached_property

from alignment_format import Alignment, Correspondence, InputError
from matcher.known.rows import is_decision
from matcher.ontology import Ontology
from matcher.ontology.labels import lower_case
from matcher.ontology.syntaxes.table import OF_A_TABLE
from matcher.runtime.notices import warn


class _Table:
    def __init__(self, ontology: Ontology) -> None:
        self._ontology = ontology

    def present_iri(self, iri: str, name: str, origin: str) -> str:
        """The IRI of the term that had this IRI and name when a decision was made."""
        if not name or not iri.startswith(OF_A_TABLE):
            return iri
        owners, number = self._by_label.get(lower_case(name), []), self._ontology.numbers.get(iri)
        if iri in owners or (not owners and number is None):
            return iri
        if len(owners) == 1 and owners[0].partition("/")[0] == iri.partition("/")[0]:
            return owners[0]
        if number is not None:
            raise InputError(
                f"{origin or 'A stored answer'} decides on {name!r}, but its code now stands for "
                f"{self._ontology.name(number)!r}. If the term was only reworded, write its new label into that "
                "decision. Otherwise remove the decision."
            )
        return iri

    @cached_property
    def _by_label(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for iri, labels in zip(self._ontology.entities, self._ontology.labels, strict=True):
            for text in {lower_case(each.text) for each in labels}:
                found[text].append(iri)
        return found


def following_labels(given: Alignment, source: Ontology, target: Ontology) -> Alignment:
    """The alignment with each decision on a table's term moved to the code that the term has now."""
    tables = _Table(source), _Table(target)

    def followed(row: Correspondence) -> Correspondence:
        ends = zip(tables, row.cell, row.names, strict=False)
        one, other = (table.present_iri(iri, name, row.origin) for table, iri, name in ends)
        return row if (one, other) == row.cell[:2] else replace(row, source=one, target=other)

    rows = [followed(row) if OF_A_TABLE in row.source + row.target and is_decision(row) else row for row in given.rows]
    if not (moved := sum(new is not old for new, old in zip(rows, given.rows, strict=True))):
        return given
    warn("%d decisions are on terms whose code has changed. They have followed their labels.", moved)
    return given.with_rows(rows)
