"""The curator's file: the alignment, and everything else that the input alignment's reviewers said."""

from typing import NamedTuple

import numpy as np

from alignment_format import Alignment, Correspondence
from alignment_format.model import EQUIVALENT
from alignment_format.sssom import row_order
from matcher.arrays import Ints
from matcher.explanation import Explanation
from matcher.known import is_decision
from matcher.output import notes, proposals, with_current_names, with_header


class Row(NamedTuple):
    correspondence: Correspondence
    place: int | None
    """Its pair in the explanation, if it has one there."""
    is_exported: bool
    """Whether it is in the file before anybody decides on it."""


def review_rows(explanation: Explanation, offered: Ints) -> list[Row]:
    """The rows of the file in order, and among them a row for each `offered` pair that a curator may yet add."""
    task, proposed = explanation.run.task, np.flatnonzero(explanation.proposed)
    left = {iri: i for i, iri in enumerate(task.source.entities)}
    right = {iri: i for i, iri in enumerate(task.target.entities, len(task.source))}
    rows, stood_for = [], {id(row) for row in task.known.given}
    given = task.known.given.rows
    for original, row in zip(given, with_current_names(task, given), strict=True):
        joined = row.source in left and row.target in right
        place = explanation.find(left[row.source], right[row.target]) if joined else None
        # A proposal takes over the notes of the hint that it stands for.
        is_proposed = place is not None and explanation.proposed[place]
        replaced = is_proposed and row.relation == EQUIVALENT and id(original) in stood_for
        if is_decision(row) or (notes(row) and not replaced):
            rows.append(Row(row, place, True))
        elif row.relation != EQUIVALENT:  # No run would propose it again.
            rows.append(Row(row, None, True))
    taken = [row.place for row in rows if row.place is not None and not explanation.proposed[row.place]]
    places = np.setdiff1d(np.union1d(offered, proposed), taken).astype(np.int64)
    for place, row in zip(places.tolist(), proposals(explanation.run, explanation.subset(places)), strict=True):
        rows.append(Row(row, place, bool(explanation.proposed[place])))
    return sorted(rows, key=lambda row: row_order(row.correspondence))


def export(explanation: Explanation) -> Alignment:
    """What the report would export if nothing more were decided."""
    rows = review_rows(explanation, np.empty(0, np.int64))
    return with_header(explanation.run.task, (row.correspondence for row in rows))
