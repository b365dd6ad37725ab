"""What an input alignment says about the entities at hand."""

import re
from dataclasses import dataclass, field, replace

import numpy as np

from alignment_format.files import InputError
from alignment_format.model import EQUIVALENT, INCOMPATIBLE, NO_TERM, TOOL, UNDECIDED, Alignment, Correspondence
from alignment_format.prefixes import with_prefixes_of
from matcher.arrays import Ints, Mask
from matcher.notices import warn
from matcher.ontology import Ontology
from matcher.pairs import CONFIDENCE, Pairs

_INVERSE = {
    "<": ">",
    ">": "<",
    "PartOf": "HasA",
    "HasA": "PartOf",
    "InstanceOf": "HasInstance",
    "HasInstance": "InstanceOf",
}
_OTHER_SIDE = {"subject": "object", "object": "subject"}


@dataclass(frozen=True)
class Known:
    accepted: Pairs = field(default_factory=Pairs)
    """Decided to be equivalent."""
    refused: Pairs = field(default_factory=Pairs)
    """Decided not to be equivalent: rejected, or given some other relation."""
    hints: Pairs = field(default_factory=Pairs)
    """Equivalences that can be overruled, with their confidence."""
    proposed: Pairs = field(default_factory=Pairs)
    """The hints that synomap itself gave in an earlier run."""
    pinned: tuple[Correspondence, ...] = ()
    """The decisions that go into the output as they are."""
    given: Alignment = field(default_factory=Alignment)
    """The whole input alignment, with each row turned to name its source entity first."""
    vanished: tuple[Correspondence, ...] = ()
    """Decisions about entities that the inputs do not have."""
    partnerless: Ints = field(default_factory=lambda: np.empty(0, np.int64))
    """Entities that were decided to have no equivalent."""

    @property
    def approval(self) -> float:
        """1 if all decisions are acceptances, as with given mappings; 0 if a quarter are refusals, as in a review."""
        return max(0, len(self.accepted) - 3 * len(self.refused)) / max(1, len(self.accepted) + len(self.refused))

    def rules_out(self, pairs: Pairs) -> Mask:
        """The pairs that must not be proposed."""
        is_alone = np.isin(pairs.source, self.partnerless) | np.isin(pairs.target, self.partnerless)
        return is_alone | np.isin(pairs.keys, self.refused.keys)


def is_decision(row: Correspondence) -> bool:
    """synomap proposes only equivalences, so anything else on one of its rows is a person's edit."""
    if row.curated or not row.is_mapping:
        return True
    return row.relation != EQUIVALENT if row.tool == TOOL else row.confidence == 1


def is_rejection(row: Correspondence) -> bool:
    return row.relation == (EQUIVALENT if row.negated else INCOMPATIBLE)


def known_mappings(alignment: Alignment, source: Ontology, target: Ontology) -> Known:
    """Sort the rows into decisions and hints. A row may name its target entity first."""
    if not alignment.rows:
        return Known(given=alignment)
    left = {iri: i for i, iri in enumerate(source.entities)}
    right = {iri: i for i, iri in enumerate(target.entities, len(source))}
    alignment = with_prefixes_of(alignment, (*left, *right), source.prefixes, target.prefixes)
    leanings = [
        (c.target in left) + (c.source in right) - (c.source in left) - (c.target in right) for c in alignment.rows
    ]
    # A row that names nothing in the inputs goes the way of the rest.
    backwards = min(leanings) >= 0 < max(leanings)
    turned = [
        _turned(row) if backwards or lean > 0 else row for row, lean in zip(alignment.rows, leanings, strict=True)
    ]
    header = {_other_side(slot) if backwards else slot: value for slot, value in alignment.metadata.items()}
    rows = [row for row in turned if row.source in left and row.target in right]
    strays = [row for row in turned if not (row.source in left and row.target in right)]
    lone = [row for row in strays if NO_TERM in row.cell and (row.source in left or row.target in right)]
    strays = [row for row in strays if not (NO_TERM in row.cell and (row.source in left or row.target in right))]
    _report(strays, alignment)

    def table(chosen: list[Correspondence]) -> Pairs:
        chosen = sorted(chosen, key=lambda row: row.confidence)  # Of a pair given twice, the last counts.
        return Pairs().including(
            np.array([left[row.source] for row in chosen], np.int64),
            np.array([right[row.target] for row in chosen], np.int64),
            **{CONFIDENCE: np.clip([row.confidence for row in chosen], 0.0, 1.0)},
        )

    # "?" is no answer, unless a person chose a predicate that has no symbol.
    decisions = [row for row in rows if is_decision(row) and (row.relation != UNDECIDED or row.curated)]
    # Scorers count every cell as a mapping, so whatever says "no" stays out of the output.
    pinned = [row for row in decisions if not row.negated and row.relation not in (INCOMPATIBLE, UNDECIDED)]
    _check_consistent(pinned, decisions)
    accepted = table([row for row in pinned if row.relation == EQUIVALENT])
    refused = table([row for row in decisions if (row.relation == EQUIVALENT) == row.negated])
    unreviewed = [row for row in rows if not is_decision(row) and row.relation == EQUIVALENT]
    hints = table(unreviewed)
    alone = [iri for row in lone if row.relation == EQUIVALENT and not row.negated for iri in row.cell[:2]]
    return Known(
        accepted=accepted,
        refused=refused.where(~np.isin(refused.keys, accepted.keys)),
        hints=hints.where(~np.isin(hints.keys, refused.keys)),
        proposed=table([row for row in unreviewed if row.tool == TOOL]),
        pinned=tuple(pinned),
        given=Alignment(turned, metadata=header),
        vanished=tuple(row for row in strays if is_decision(row)),
        partnerless=np.array([side[iri] for side in (left, right) for iri in alone if iri in side], np.int64),
    )


def _turned(row: Correspondence) -> Correspondence:
    relation = _INVERSE.get(row.relation, row.relation)
    return replace(
        row,
        source=row.target,
        target=row.source,
        relation=relation,
        names=row.names[::-1],
        matched=row.matched and row.matched[::-1],
        columns={_other_side(k): v for k, v in row.columns.items() if k != "predicate_id" or relation == row.relation},
    )


def _other_side(column: str) -> str:
    return re.sub("^(subject|object)(?=_)", lambda side: _OTHER_SIDE[side[0]], column)


def _check_consistent(pinned: list[Correspondence], decisions: list[Correspondence]) -> None:
    denied = {row.cell for row in decisions if row.negated}
    incompatible = {row.cell[:2] for row in decisions if row.relation == INCOMPATIBLE}
    for row in pinned:
        if row.cell in denied or row.cell[:2] in incompatible:
            raise InputError(
                f"The input alignment both maps and refuses {row.source} and {row.target}. Remove one row."
            )


def _report(strays: list[Correspondence], alignment: Alignment) -> None:
    if not strays:
        return
    decisions = [row for row in strays if is_decision(row)]
    example = (decisions or strays)[0]
    warn(
        "Left out %d of the input alignment's %d rows, %d of them decisions: they do not join a source entity to a "
        "target entity. One is %s and %s.%s",
        len(strays),
        len(alignment.rows),
        len(decisions),
        example.source,
        example.target,
        f" Its curie_map lacks {', '.join(sorted(alignment.undeclared))}." if alignment.undeclared else "",
    )
