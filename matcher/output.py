"""From selected pairs to the alignment that the user gets."""

import math

import numpy as np

from alignment_format import Alignment, Correspondence
from matcher.known import TOOL
from matcher.pairs import CONFIDENCE, Pairs
from matcher.run import Run
from matcher.task import Task

# Enough to tell apart the thresholds near 1 that BERTMap needs.
_DIGITS = 6


def alignment_of(run: Run) -> Alignment:
    return to_alignment(run.task, run.kept)


def to_alignment(task: Task, pairs: Pairs) -> Alignment:
    """The user's decisions and the proposed mappings, in order of IRI, each with its scores as evidence."""
    pairs = pairs.where(~np.isin(pairs.keys, task.known.refused.keys))
    iris, names = task.classes.entities, [name for name in pairs.scores if name != CONFIDENCE]
    table = np.column_stack([pairs[name] for name in (CONFIDENCE, *names)]).astype(np.float64).round(_DIGITS).tolist()
    proposed = [
        Correspondence(
            iris[source],
            iris[target],
            confidence=confidence,
            scores={name: score for name, score in zip(names, scores, strict=True) if not math.isnan(score)},
            tool=TOOL,
        )
        for source, target, (confidence, *scores) in zip(
            pairs.source.tolist(), pairs.target.tolist(), table, strict=True
        )
    ]
    return Alignment(sorted([*task.known.pinned, *proposed], key=lambda c: c.cell), task.source.iri, task.target.iri)
