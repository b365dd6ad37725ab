"""What an input alignment says about the entities at hand."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from alignment_format.files import InputError
from alignment_format.model import EQUIVALENT, INCOMPATIBLE, NO_TERM, UNDECIDED, Alignment, Correspondence
from alignment_format.prefixes import Prefixes
from matcher.known.edits import describe
from matcher.known.joining import joined
from matcher.known.renumbering import following_labels
from matcher.known.rows import is_decision, is_hint, is_own, is_rejection, settles
from matcher.ontology import Ontology
from matcher.pairs import CONFIDENCE, Pairs
from matcher.runtime.arrays import Ints, Mask
from matcher.runtime.notices import warn

_MOST_OBSOLETE_NAMED = 10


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
    """All rows of the input alignments, turned to name the source's entity first wherever that keeps their meaning."""
    vanished: tuple[Correspondence, ...] = ()
    """Decisions about entities that the inputs do not have."""
    partnerless: Ints = field(default_factory=lambda: np.empty(0, np.int64))
    """Entities that were decided to have no equivalent."""

    @property
    def approval(self) -> float:
        """1 if all decisions are acceptances, as with given mappings; 0 if a quarter are refusals, as in a review."""
        return max(0, len(self.accepted) - 3 * len(self.refused)) / max(1, len(self.accepted) + len(self.refused))

    def accepts(self, pairs: Pairs) -> Mask:
        """Whether each pair was decided to be equivalent."""
        return pairs.among(self.accepted)

    def rules_out(self, pairs: Pairs) -> Mask:
        """Whether each pair must not be proposed. It may stay a candidate, as an example of what is wrong."""
        is_alone = np.isin(pairs.source, self.partnerless) | np.isin(pairs.target, self.partnerless)
        return is_alone | pairs.among(self.refused)


def known_mappings(alignments: Sequence[Alignment], source: Ontology, target: Ontology) -> Known:
    """Sort the alignments' rows into decisions and hints. A row may name its target entity first."""
    if not any(alignments):
        return Known(given=alignments[0] if alignments else Alignment())
    left, right = source.numbers, target.numbers
    given = following_labels(joined(alignments, source, target), source, target)
    rows, lone, strays = [], [], []
    for row in given.rows:
        if row.source in left and row.target in right:
            rows.append(row)
        elif NO_TERM in row.cell and (row.source in left or row.target in right):
            lone.append(row)
        elif row.source in right and row.target in left:  # It could not be turned, so it is no equivalence.
            rows.append(replace(row, source=row.target, target=row.source, relation=UNDECIDED))
        else:
            strays.append(row)
    _report(strays, given, source, target)

    def table(chosen: list[Correspondence]) -> Pairs:
        chosen = sorted(chosen, key=lambda row: row.confidence)  # Of a pair given twice, the last counts.
        return Pairs().including(
            np.array([left[row.source] for row in chosen], np.int64),
            np.array([len(source) + right[row.target] for row in chosen], np.int64),
            **{CONFIDENCE: np.clip([row.confidence for row in chosen], 0.0, 1.0)},
        )

    decisions = list(filter(settles, rows))
    # Scorers count every cell as a mapping, so whatever says "no" stays out of the output.
    pinned = [row for row in decisions if not row.negated and row.relation not in (INCOMPATIBLE, UNDECIDED)]
    lone = [row for row in lone if row.relation == EQUIVALENT and not row.negated and is_decision(row)]
    _check_consistent(pinned, decisions)
    accepted = table([row for row in pinned if row.relation == EQUIVALENT])
    refused = table([row for row in decisions if is_rejection(row) or not (row.negated or row.relation == EQUIVALENT)])
    unreviewed = list(filter(is_hint, rows))
    hints = table(unreviewed)
    ends = {iri for row in lone for iri in row.cell[:2]}
    if both := [row for row in pinned if row.relation == EQUIVALENT and not ends.isdisjoint(row.cell[:2])]:
        warn(
            "Kept %d decisions for entities that are also said to have no partner. One is %s.",
            len(both),
            describe(both[0]),
        )
    if disputed := [row for row in rows if row.negated and not is_decision(row)]:
        warn(
            "%d rejections do not count, as their reviewer does not agree. One is %s.",
            len(disputed),
            describe(disputed[0]),
        )
    alone = [
        start + side[iri] for start, side in ((0, left), (len(source), right)) for iri in sorted(ends) if iri in side
    ]
    return Known(
        accepted=accepted,
        refused=refused.where(~refused.among(accepted)),
        hints=hints.where(~hints.among(refused)),
        proposed=table([row for row in unreviewed if is_own(row)]),
        pinned=tuple(pinned),
        given=given,
        vanished=tuple(row for row in strays if is_decision(row)),
        partnerless=np.array(alone, np.int64),
    )


def _check_consistent(pinned: list[Correspondence], decisions: list[Correspondence]) -> None:
    denials = {row.cell: row for row in decisions if row.negated or row.relation == INCOMPATIBLE}
    for row in pinned:
        incompatible = denials.get((row.source, row.target, INCOMPATIBLE))
        if denial := denials.get(row.cell) or (incompatible if incompatible and not incompatible.negated else None):
            where = f" The refusal is in {denial.origin}." * bool(denial.origin)
            raise InputError(f"The input alignment both maps and refuses {describe(row)}.{where} Remove one row.")


def _report(strays: list[Correspondence], given: Alignment, source: Ontology, target: Ontology) -> None:
    """Warn of the rows that cannot be used, and say which of their entities have become obsolete."""
    if not strays:
        return
    decisions = [row for row in strays if is_decision(row)]
    obsolete = {**source.obsolete, **target.obsolete}
    curie = Prefixes(given.metadata.get("curie_map", {}), source.prefixes, target.prefixes).curie
    gone = list(dict.fromkeys(iri for row in (*decisions, *strays) for iri in row.cell[:2] if iri in obsolete))
    causes = [
        f"{curie(iri)} is obsolete" + f", replaced by {' and '.join(map(curie, obsolete[iri]))}" * bool(obsolete[iri])
        for iri in gone[:_MOST_OBSOLETE_NAMED]
    ]
    if len(gone) > len(causes):
        causes.append(f"{len(gone) - len(causes)} more entities are obsolete")
    if others := [row for row in (*decisions, *strays) if obsolete.keys().isdisjoint(row.cell[:2])]:
        start = "Others" if causes else "They"
        causes.append(f"{start} do not join a source entity to a target entity. One is {describe(others[0])}")
        if given.undeclared:
            causes.append(f"Its curie_map lacks {', '.join(sorted(given.undeclared))}")
    warn(
        "Left out %d of the input alignment's %d rows, %d of them decisions. %s.",
        len(strays),
        len(given.rows),
        len(decisions),
        ". ".join(causes),
    )
