"""The entities that have no partner: why not, which came closest, and where they belong."""

from enum import StrEnum
from typing import NamedTuple

import numpy as np

from alignment_format.sssom import prefixes_for
from alignment_format.tables import table_text
from matcher.curation.alignment import with_header
from matcher.curation.explanation import Explanation, Outcome
from matcher.runtime.arrays import first_in_group

# A pair with less probability before its rivals are considered did not lose to them.
_LEAST_EVIDENCE_OF_A_CONTENDER = 0.25
_COLUMNS = (
    *("side", "id", "label", "reason"),
    *("candidate_id", "candidate_label", "candidate_confidence"),
    *("parent_id", "parent_label", "parent_confidence", "explanation"),
)


class Why(StrEnum):
    """Why an entity has no partner."""

    NOTHING_CLOSE = "nothing close"
    RIVAL = "lost to a rival"
    REPAIR = "dropped by repair"
    REJECTED = "rejected"
    CONTEXT = "only context"


class Unmapped(NamedTuple):
    entity: int
    why: Why
    candidate: int | None
    """The pair that `why` is about, or else its best one, as a place in the explanation."""
    parent: int | None
    """The pair with its likeliest closest broader class."""


def unmapped(explanation: Explanation) -> list[Unmapped]:
    """Every entity of the two inputs that is in no equivalence, in the task's order."""
    task, pairs, confidence = explanation.task, explanation.pairs, explanation.confidence
    evidence = np.fmax(pairs.scores.get("evidence", confidence), confidence)
    is_contender = evidence >= _LEAST_EVIDENCE_OF_A_CONTENDER
    # Of an entity's pairs, the one of the highest rank speaks for it.
    ranks = {
        Why.REPAIR: explanation.has_outcome(Outcome.CONFLICT),
        Why.REJECTED: pairs.among(task.known.refused),
        Why.RIVAL: explanation.has_outcome(Outcome.RIVAL) & is_contender,
    }
    rank = np.select(list(ranks.values()), [3, 2, 1], 0)
    places = np.flatnonzero((explanation.is_open | explanation.refused) & (~explanation.is_only_placed | (rank > 0)))
    best, is_mapped = np.full(task.sides[1].stop, -1), np.zeros(task.sides[1].stop, bool)
    for entities in (pairs.source, pairs.target):
        firsts = places[first_in_group(entities[places], rank[places], confidence[places])]
        best[entities[firsts]] = firsts
        is_mapped[entities[explanation.accepted | explanation.proposed]] = True
    whys, partnerless, found = [Why.NOTHING_CLOSE, *reversed(ranks)], {*task.known.partnerless.tolist()}, []
    for entity in np.flatnonzero(~is_mapped).tolist():
        place = best.item(entity)
        why = Why.REJECTED if entity in partnerless else whys[rank.item(place) if place >= 0 else 0]
        why = why if task.matchable[entity] else Why.CONTEXT
        found.append(Unmapped(entity, why, place if place >= 0 else None, explanation.parents.get(entity)))
    return found


def why_in_words(explanation: Explanation, each: Unmapped) -> str:
    """Why the entity has no partner, in a sentence or two."""
    if each.why is Why.CONTEXT:
        return "It is only context, being imported, filtered out or in both inputs."
    if each.candidate is not None:
        return explanation.reason(each.candidate)
    if each.why is Why.REJECTED:
        return "The curator decided that it has no partner."
    if each.parent is not None:
        return "No class on the other side is close enough to be a candidate, but one seems broader."
    return "Nothing on the other side is like it." if explanation.label(each.entity) else "It has no label."


def unmapped_table(explanation: Explanation) -> bytes:
    """The table that `--unmapped` writes. Context is left out."""
    task, pairs, curie = explanation.task, explanation.pairs, prefixes_for(with_header(explanation.task, ())).curie

    def other_end(entity: int, place: int | None, confidence: np.ndarray) -> tuple[str, str, str]:
        if place is None:
            return "", "", ""
        other = pairs.source.item(place) + pairs.target.item(place) - entity
        return curie(task.iris[other]), explanation.label(other), explanation.rounded(confidence.item(place))

    rows = (
        (
            "source" if each.entity < len(task.source) else "target",
            curie(task.iris[each.entity]),
            explanation.label(each.entity),
            each.why,
            *other_end(each.entity, each.candidate, explanation.confidence),
            *other_end(each.entity, each.parent, explanation.placed_confidence),
            why_in_words(explanation, each),
        )
        for each in unmapped(explanation)
        if each.why is not Why.CONTEXT
    )
    return (table_text([_COLUMNS]) + table_text(rows)).encode()
