"""Testing an oracle on pairs that are not in doubt, before its other answers are paid for."""

import numpy as np

from matcher.pairs import Pairs
from matcher.run.consultation import Consultation
from matcher.run.state import Run
from matcher.runtime.arrays import Floats, Ints
from matcher.runtime.notices import warn

_LEAST_SURE_CONFIDENCE = 0.95
_MOST_CONFIDENCE_IN_A_FALSE_PAIR = 0.02
_PROBES_IN_A_ROUND = 4
_MOST_PROBES = 40


def probe(run: Run, consultation: Consultation, pairs: Pairs, same: Floats) -> None:
    """Ask about true and false pairs until the oracle has proved useful or useless, with at most half the budget.

    `same` has each pair's probability of being an equivalence.
    """
    iris, rng, reliability = run.task.iris, run.rng(), consultation.reliability
    probes = _probes(pairs, same, rng)[: min(_MOST_PROBES, (consultation.left + 1) // 2)]
    for start in range(0, len(probes), _PROBES_IN_A_ROUND):
        # They come in no order, so that the order gives no answer away.
        places = rng.permutation(probes[start : start + _PROBES_IN_A_ROUND]).tolist()
        asked = [(iris[pairs.source[each]], iris[pairs.target[each]]) for each in places]
        consultation.ask(asked, [""] * len(asked))
        for place, pair in zip(places, asked, strict=True):
            answer = consultation.answer(*pair)
            reliability.note(same[place] > 0.5, None if answer is None else answer is True)
        if reliability.is_settled:
            break
    if not reliability.is_useful:
        cause = reliability.describe() if len(probes) else "There were no questions to test it on."
        warn("The result is as it would be without %s. %s", consultation.oracle.name, cause)


def _probes(pairs: Pairs, same: Floats, rng: np.random.Generator) -> Ints:
    """The places of true and false pairs by turns.

    They are as hard as sure pairs can be: true ones whose names differ, and false ones that are alike.
    """
    is_true, scores = same >= _LEAST_SURE_CONFIDENCE, pairs.scores
    is_taken = np.isin(pairs.source, pairs.source[is_true]) * 1 + np.isin(pairs.target, pairs.target[is_true])
    true, false = (rng.permutation(np.flatnonzero(x)) for x in (is_true, same <= _MOST_CONFIDENCE_IN_A_FALSE_PAIR))
    is_easy = scores.get("same_name", scores.get("same_label", same)) > 0
    is_alike = (pairs["similarity"] > 0.7) & (pairs["similarity"] < 0.95)
    true = true[np.argsort(is_easy[true], kind="stable")]
    false = false[np.lexsort((~is_alike[false], -is_taken[false]))]
    size = min(len(true), len(false), _MOST_PROBES)
    return np.column_stack([true[:size], false[:size]]).ravel()
