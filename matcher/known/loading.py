"""Taking alignments as callers give them. It needs none of the matcher's heavy imports."""

from collections.abc import Sequence

from alignment_format.formats import AlignmentSource, as_alignment
from alignment_format.model import UNDECIDED, Alignment, Correspondence
from alignment_format.values import is_known, predicate_of
from matcher.known.rows import as_decision, is_zeroed
from matcher.runtime.notices import warn
from matcher.runtime.section import listed

AlignmentSources = AlignmentSource | Sequence[AlignmentSource] | None


def alignment_sources(given: AlignmentSources) -> list[AlignmentSource]:
    """One item for each alignment. A list of correspondences is one alignment, and a list of files is several."""
    items = listed(given)
    return [Alignment(items)] if any(isinstance(each, Correspondence) for each in items) else items


def load_alignment(given: AlignmentSource) -> Alignment:
    """Read an alignment, in which a confidence of 0 may be a rejection, and warn of relations that we do not know."""
    alignment = as_alignment(given)
    if any(map(is_zeroed, alignment.rows)):
        alignment = alignment.with_rows(as_decision(c, negated=True) if is_zeroed(c) else c for c in alignment.rows)
    unknown = [row for row in alignment.rows if row.relation == UNDECIDED and not is_known(predicate_of(row))]
    if unknown:
        warn(
            "%d rows have a relation that synomap does not know, so they are no equivalences. The first has %.100r%s.",
            len(unknown),
            predicate_of(unknown[0]).removeprefix("align:"),
            f" ({unknown[0].origin})" * bool(unknown[0].origin),
        )
    return alignment
