"""From the scores of a subsumption to its confidence, by shipped weights that `benchmarks/fit_placing.py` fits."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from matcher.decision.network import shipped
from matcher.pairs import CONFIDENCE, Pairs
from matcher.placing.clues import Hierarchies
from matcher.placing.evidence import candidates, with_evidence
from matcher.runtime.arrays import sigmoid
from matcher.runtime.progress import blocks

WEIGHTS = Path(__file__).with_name("weights.json")
_CLASSES_IN_A_BLOCK = 20_000


def unmapped_with_evidence(inputs: Hierarchies) -> Iterator[Pairs]:
    """The candidates of all classes that have no partner, block by block to bound the memory."""
    unmapped = np.flatnonzero(inputs.is_open & ~inputs.is_mapped)
    for block in blocks(len(unmapped), _CLASSES_IN_A_BLOCK, inputs.run.progress, "Finding broader classes"):
        clues = inputs.clues(classes := unmapped[block])
        yield with_evidence(inputs, classes, clues, candidates(inputs, classes, clues))


def weighed(pairs: Pairs) -> Pairs:
    """Give the confidence that each `target` is broader, and `closest`: that no broader class lies below it."""
    networks = shipped(WEIGHTS)
    # Labels that clash, as "CD4- cell" and "CD4 cell" do, contain each other's words and are no subsumption for that.
    is_ruled_out = (pairs["clash"] > 0) & (pairs["mapped_ancestor"] + pairs["above_mapped_ancestor"] == 0)
    broader, closest = (sigmoid(networks[name](pairs.scores)) * ~is_ruled_out for name in ("broader", "closest"))
    return pairs.scored(confidence=broader, closest=closest)


def broader_scores(inputs: Hierarchies, pairs: Pairs) -> Pairs:
    """Any pairs, weighed as to whether the `target` is a broader class of the `source`."""
    classes = np.unique(pairs.source)
    found = weighed(with_evidence(inputs, classes, inputs.clues(classes), pairs))
    return pairs.scored(**{name: found[name] for name in (CONFIDENCE, "closest")})
