"""From the evidence on a term's candidates to confidences, by weights that `benchmarks/fit_lookup.py` fits."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from matcher.decision.network import Network
from matcher.pairs import Pairs
from matcher.runtime.arrays import Floats, best_rival, sigmoid

WEIGHTS = Path(__file__).with_name("weights.json")
LEADS = {"own": 1, "lead": 1, "share": 1, "same_label": 1, "is_synonym": -1, "is_acronym": 0, "is_spelled_out": -1}
"""The inputs of the network `answer`, each with its direction."""
_LOG_ODDS_OF_NO_RIVAL = -6.0
_LEAST_CONFIDENCE_IN_A_LITERAL_LABEL = 0.95
# Many things have the same initials, and "?pneumonia" may be no pneumonia.
_MOST_CHANCE_OF_A_GUESS = 0.4


def leads(pairs: Pairs, own: Floats) -> dict[str, Floats]:
    """The scores in `LEADS`: how each pair's own log-odds compare with those of its term's other candidates."""
    # The encoder sees no case or order, so a label that is the term must beat one that clashes with it: CO, Co.
    has_its_label = np.isin(pairs.source, pairs.source[(pairs["same_label"] > 0) & (pairs["clash"] == 0)])
    is_beaten = has_its_label & (pairs["clash"] > 0) & (pairs["covered_term"] + pairs["covered_label"] > 1.99)
    odds = np.exp(own := np.where(is_beaten, np.minimum(own, _LOG_ODDS_OF_NO_RIVAL), own))
    return {
        **pairs.scores,
        "own": own,
        "lead": np.clip(own - best_rival(pairs.source, own, _LOG_ODDS_OF_NO_RIVAL), -6, 6),
        "share": odds / np.bincount(pairs.source, odds)[pairs.source],
    }


def weighed(pairs: Pairs, networks: Mapping[str, Network]) -> Pairs:
    """Give the confidence that each class is its term's answer, and the probabilities `same` and `wider`.

    A label that is the term, to the letter, means the same. One that clashes with it is neither the same nor broader.
    """
    same, wider = (sigmoid(networks[name](pairs.scores)) * (pairs["clash"] == 0) for name in ("same", "wider"))
    is_literal = (pairs["literal_label"] > 0) & (
        pairs["is_corrected"] + pairs["is_spelled_out"] + pairs["is_loose"] == 0
    )
    same = np.maximum(same, _LEAST_CONFIDENCE_IN_A_LITERAL_LABEL * is_literal)
    same = np.where(pairs["is_spelled_out"] + pairs["is_in_doubt"] > 0, np.minimum(same, _MOST_CHANCE_OF_A_GUESS), same)
    confidence = sigmoid(networks["answer"](leads(pairs, networks["prior"](pairs.scores))))
    # A term that is a label with more words around the same head is that thing, or else a kind of it.
    is_contained = (pairs["covered_label"] > 0.99) & (pairs["same_head"] > 0) & (pairs["narrower"] > pairs["broader"])
    wider = np.maximum(wider, is_contained & (pairs["clash"] + pairs["is_spelled_out"] + pairs["is_in_doubt"] == 0))
    return pairs.scored(confidence=confidence, same=same, wider=np.minimum(wider, 1 - same))
