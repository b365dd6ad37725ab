"""The curator's file: the alignment, and everything else that the input alignments hold."""

from typing import NamedTuple

import numpy as np

from alignment_format import Alignment, Correspondence
from alignment_format.sssom import row_order
from matcher.curation.alignment import proposals, subsumptions, taken_over, with_current_names, with_header
from matcher.curation.explanation import Explanation
from matcher.known.rows import claims_nothing, is_hint, is_proposal, notes, settles
from matcher.runtime.arrays import Ints


class Row(NamedTuple):
    """A row of the curator's file, or one that the curator may add to it."""

    correspondence: Correspondence
    place: int | None
    """Its pair in the explanation, if it has one there."""
    is_exported: bool
    """Whether it is in the file before anybody decides on it."""


def review_rows(explanation: Explanation, offered: Ints) -> list[Row]:
    """The rows of the file in order, and among them a row for each `offered` pair that a curator may yet add."""
    task, proposed = explanation.task, np.flatnonzero(explanation.proposed)
    is_proposed = explanation.proposed | explanation.subsumed
    rows, given, stood_for = [], task.known.given.rows, {id(row) for row in taken_over(task).values()}
    for original, row in zip(given, with_current_names(task, given), strict=True):
        place = explanation.find(*pair) if (pair := task.pair(row.source, row.target)) else None
        if settles(row):
            rows.append(Row(row, place, True))
        elif place is not None and is_proposed[place] and id(original) in stood_for:
            continue
        elif is_proposal(row):  # An earlier proposal that did not hold up.
            if notes(row):
                rows.append(Row(row, place, True))
        else:
            rows.append(Row(original, place if is_hint(row) or claims_nothing(row) else None, True))
    taken = [row.place for row in rows if row.place is not None and not explanation.proposed[row.place]]
    if task.settings.subsumptions:
        placed = explanation.placed.tolist()
        rows += [Row(row, place, True) for place, row in zip(placed, subsumptions(explanation.result), strict=True)]
        taken += placed
    places = np.setdiff1d(np.union1d(offered, proposed), taken).astype(np.int64)
    for place, row in zip(places.tolist(), proposals(explanation.result, explanation.subset(places)), strict=True):
        rows.append(Row(row, place, bool(explanation.proposed[place])))
    return sorted(rows, key=lambda row: row_order(row.correspondence))


def exported(explanation: Explanation) -> Alignment:
    """The alignment that the report would export if nothing more were decided."""
    rows = review_rows(explanation, np.empty(0, np.int64))
    return with_header(explanation.task, (row.correspondence for row in rows))
