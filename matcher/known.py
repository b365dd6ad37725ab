"""What an input alignment says about the classes at hand."""

import logging
from dataclasses import dataclass, field, replace

import numpy as np

from alignment_format.files import InputError
from alignment_format.model import EQUIVALENT, INCOMPATIBLE, UNDECIDED, Alignment, Correspondence
from matcher.ontology import Ontology
from matcher.pairs import CONFIDENCE, Pairs

TOOL = "synomap"
_INVERSE = {
    "<": ">",
    ">": "<",
    "PartOf": "HasA",
    "HasA": "PartOf",
    "InstanceOf": "HasInstance",
    "HasInstance": "InstanceOf",
}

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Known:
    accepted: Pairs = field(default_factory=Pairs)
    """Decided to be equivalent."""
    refused: Pairs = field(default_factory=Pairs)
    """Decided to stand in some other relation."""
    hints: Pairs = field(default_factory=Pairs)
    """Equivalences that can be overruled, with their confidence."""
    pinned: tuple[Correspondence, ...] = ()
    """The decisions that go into the output as they are."""


def is_decision(row: Correspondence) -> bool:
    """synomap proposes only equivalences, so another relation on one of its rows is a person's edit."""
    return row.curated or (row.relation != EQUIVALENT if row.tool == TOOL else row.confidence == 1)


def known_mappings(alignment: Alignment, source: Ontology, target: Ontology) -> Known:
    """Sort the rows into decisions and hints. A row may name its target class first."""
    left = {iri: i for i, iri in enumerate(source.entities)}
    right = {iri: i for i, iri in enumerate(target.entities, len(source))}
    rows = []
    for row in alignment:
        if row.source in left and row.target in right:
            rows.append(row)
        elif row.target in left and row.source in right:
            relation = _INVERSE.get(row.relation, row.relation)
            rows.append(replace(row, source=row.target, target=row.source, relation=relation))
    if len(rows) < len(alignment):
        log.warning(
            "Left out %d of the input alignment's %d rows: they do not join a source class to a target class.",
            len(alignment) - len(rows),
            len(alignment),
        )

    def table(chosen: list[Correspondence]) -> Pairs:
        chosen = sorted(chosen, key=lambda row: row.confidence)  # Of a pair given twice, the last counts.
        return Pairs().including(
            np.array([left[row.source] for row in chosen], np.int64),
            np.array([right[row.target] for row in chosen], np.int64),
            **{CONFIDENCE: np.clip([row.confidence for row in chosen], 0.0, 1.0)},
        )

    decisions = [row for row in rows if is_decision(row) and row.relation != UNDECIDED]
    refusals = {row.cell[:2] for row in decisions if row.relation == INCOMPATIBLE}
    for row in decisions:
        if row.relation != INCOMPATIBLE and row.cell[:2] in refusals:
            raise InputError(
                f"The input alignment both maps and refuses {row.source} and {row.target}. Remove one row."
            )
    return Known(
        accepted=table([row for row in decisions if row.relation == EQUIVALENT]),
        refused=table([row for row in decisions if row.relation != EQUIVALENT]),
        hints=table([row for row in rows if not is_decision(row) and row.relation == EQUIVALENT]),
        # Scorers count every cell as a mapping, so "incompatible" stays out of the output.
        pinned=tuple(row for row in decisions if row.relation != INCOMPATIBLE),
    )
