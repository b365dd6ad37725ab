"""The SSSOM rows that the page exports, and what a curator's change does to their cells."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, TypeGuard

from alignment_format.model import EQUIVALENT, Correspondence
from alignment_format.prefixes import USUAL
from alignment_format.slots import CHECKSUM, REASON
from alignment_format.sssom import Sheet, decision_cells, scores_text
from alignment_format.tables import FORMULA, safe_cell
from matcher.curation.alignment import with_header
from matcher.curation.explanation import Explanation
from matcher.curation.export import review_rows
from matcher.known.rows import is_rejection, settles
from matcher.runtime.arrays import Ints
from matcher.text.gist import gist

_DECISIONS = {
    "accept": decision_cells(EQUIVALENT),
    "reject": decision_cells(EQUIVALENT, negated=True),
    "broader": decision_cells("<"),
    "narrower": decision_cells(">"),
    "not-broader": decision_cells("<", negated=True),
    "not-narrower": decision_cells(">", negated=True),
}
RELATIONS = {EQUIVALENT: "accept", "<": "broader", ">": "narrower"}
_NO_CLAIM = {"prefix": "align", "namespace": USUAL["align"], "local": "%3F"}
"""The predicate of a row that claims nothing: the relation "?"."""
_CLAIM = {
    *("predicate_id", "predicate_label", "predicate_modifier", "predicate_type"),
    *("confidence", "reviewer_agreement", "mapping_cardinality", "cardinality_scope"),
    *("author_id", "author_label", "reviewer_id", "reviewer_label", "creator_id", "creator_label"),
    *("mapping_date", "publication_date", "review_date", "mapping_provider", "mapping_source", "derived_from"),
    *("mapping_justification", "match_type", "curation_rule", "curation_rule_text"),
    *("mapping_tool", "mapping_tool_id", "mapping_tool_version", CHECKSUM, REASON),
    *("subject_match_field", "object_match_field", "subject_preprocessing", "object_preprocessing", "match_string"),
    *("similarity_score", "similarity_measure", "semantic_similarity_score", "semantic_similarity_measure"),
}
"""The columns that say what a row claims, and who or what claimed it, when and how. A new decision empties them.

The others describe the two entities, or are notes and the curator's own columns, and stay.
"""

Pair = int | str
"""A pair's number on the page. One that the page lacks goes by its two IRIs, with a tab between them."""


class Rows:
    """Every row of the export, and one for each of the `places` that has none yet.

    `keys` has the two IRIs of each pair of the page: those of the places, and then those with `NO_TERM`. The pairs at
    the `decided` numbers are those that the input alignment settles.
    """

    def __init__(
        self, explanation: Explanation, places: Ints, keys: Sequence[tuple[str, str]], decided: range, scores: bool
    ) -> None:
        self._explanation, self._places, self._decided = explanation, places.tolist(), decided
        self._rows = review_rows(explanation, places)
        self.sheet = Sheet(with_header(explanation.task, ()), (row.correspondence for row in self._rows), scores)
        number = {key: i for i, key in enumerate(keys)}
        self._pairs: list[Pair] = []
        self._backwards: set[int] = set()
        """Decisions that name the target first, because their predicate has no known inverse."""
        for i, (c, place, _) in enumerate(self._rows):
            pair = number.get((c.source, c.target))
            if pair is None and place is None and _decides(c) and number.get((c.target, c.source), -1) in decided:
                pair = number[c.target, c.source]
                self._backwards.add(i)
            self._pairs.append(f"{c.source}\t{c.target}" if pair is None else pair)
        self._of_pair: dict[Pair, list[int]] = defaultdict(list)
        """The row that speaks for a pair comes first."""
        for i in sorted(range(len(self)), key=self._precedence, reverse=True):
            self._of_pair[self._pairs[i]].append(i)

    def _precedence(self, i: int) -> tuple[bool, ...]:
        """Of several rows about one pair, a decision speaks for it if there is one, and a "yes" rather than a "no"."""
        c = self._rows[i].correspondence
        return i not in self._backwards, _decides(c), not c.negated, c.relation == EQUIVALENT, bool(c.scores)

    def __len__(self) -> int:
        return len(self._rows)

    def record(self, i: int) -> dict[str, Any]:
        (c, _, is_exported), pair = self._rows[i], self._pairs[i]
        return {
            "cells": [cell and safe_cell(cell) for cell in self.sheet.line(c)],
            "pair": pair,
            "exported": is_exported,
            "rank": self._of_pair[pair].index(i),
            **({"backwards": True} if i in self._backwards else {}),
            **({"denies": RELATIONS.get(c.relation, "other")} if c.negated and not is_rejection(c) else {}),
            **(self._evidence(c, self._places[pair]) if self._is_a_place(pair) else {}),
        }

    def _is_a_place(self, pair: Pair) -> TypeGuard[int]:
        return isinstance(pair, int) and pair < len(self._places)

    def _evidence(self, c: Correspondence, place: int) -> dict[str, Any]:
        explanation, (_, placing) = self._explanation, self._explanation.placing(place) or ("", "")
        is_only_placed = explanation.is_only_placed[place]
        return {
            "reason": placing
            if is_only_placed
            else f"{placing} As an equivalence: " * bool(placing) + explanation.reason(place),
            "gist": "" if is_only_placed else gist(c.scores, c.matched),
            "matched": c.matched,
            "scores": scores_text(c),
        }

    def index(self) -> dict[str, Any]:
        """What the page needs at once. The header declares the prefixes used so far, so ask after the records."""
        decisions, comments = {}, {}
        for pair, numbers in self._of_pair.items():
            own = [self._rows[i].correspondence for i in numbers]
            if pair in self._decided if self._is_a_place(pair) else _decides(own[0]):
                decisions[pair] = _decision(own[0])
            if texts := [row.columns["comment"] for row in own if row.columns.get("comment")]:
                comments[pair] = "\n".join(dict.fromkeys(texts))
        return {
            "given": {"decision": decisions, "comment": comments},
            "rowOf": [self._of_pair[pair][0] for pair in range(len(self._places))],
            "sssom": {
                "header": self.sheet.header(),
                "prefixes": list(self.sheet.curie_map().items()),
                "columns": self.sheet.columns,
                "rows": len(self),
                "claim": sorted(_CLAIM),
                "decisions": _DECISIONS,
                "noClaim": _NO_CLAIM,
                "formula": FORMULA,
            },
        }


def _decides(row: Correspondence) -> bool:
    """Whether the row says how the two are related, or that they are not the same. "Not broader" says neither."""
    return settles(row) and (is_rejection(row) or not row.negated)


def _decision(row: Correspondence) -> str:
    if is_rejection(row):
        return "reject"
    return RELATIONS.get(row.relation, "other") if _decides(row) else "other"
