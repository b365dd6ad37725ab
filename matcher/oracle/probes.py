"""Testing an oracle on pairs that are not in doubt, before its other answers are paid for."""

from itertools import compress, pairwise, zip_longest

import numpy as np

from matcher.pairs import Pairs
from matcher.run.consultation import Consultation
from matcher.run.state import Run
from matcher.runtime.arrays import Floats
from matcher.runtime.notices import warn

_LEAST_SURE_CONFIDENCE = 0.9
_LEAST_CONFIDENCE_OF_A_FIRST_CHOICE = 0.95
_MOST_CONFIDENCE_IN_A_FALSE_PAIR = 0.02
_PROBES_IN_A_ROUND = 4
_MOST_PROBES = 40


def probe(run: Run, consultation: Consultation, pairs: Pairs, same: Floats) -> None:
    """Ask about true and false pairs until the oracle has proved useful or useless, with up to half the budget.

    `same` has each pair's probability of being an equivalence.
    """
    iris, rng, reliability = run.task.iris, run.rng(), consultation.reliability
    most = min(_MOST_PROBES, max(consultation.left // 2, _PROBES_IN_A_ROUND), consultation.left)
    probes = [((iris[one], iris[other]), truth) for one, other, truth in _probes(pairs, same, rng)[:most]]
    for start in range(0, len(probes), _PROBES_IN_A_ROUND):
        some = probes[start : start + _PROBES_IN_A_ROUND]
        # They come in no order, so that the order gives no answer away.
        consultation.ask([some[i][0] for i in rng.permutation(len(some))], [""] * len(some))
        for pair, is_true in some:
            answer = consultation.answer(*pair)
            reliability.note(is_true, None if answer is None else answer is True)
        if reliability.is_settled:
            break
    if not reliability.is_useful:
        cause = reliability.describe() if len(probes) else "No pair was sure enough to test it on."
        warn("The result is as it would be without %s. %s", consultation.oracle.name, cause)


def _probes(pairs: Pairs, same: Floats, rng: np.random.Generator) -> list[tuple[int, int, bool]]:
    """True and false pairs by turns, each with its truth.

    They are as hard as sure pairs can be: true ones whose names differ, and false ones that are alike.
    """
    is_true, scores = same >= _LEAST_SURE_CONFIDENCE, pairs.scores
    is_taken = np.isin(pairs.source, pairs.source[is_true]) * 1 + np.isin(pairs.target, pairs.target[is_true])
    true, false = (rng.permutation(np.flatnonzero(x)) for x in (is_true, same <= _MOST_CONFIDENCE_IN_A_FALSE_PAIR))
    is_easy = scores.get("same_name", scores.get("same_label", same)) > 0
    is_easy = np.where(same < _LEAST_CONFIDENCE_OF_A_FIRST_CHOICE, 2, is_easy)
    is_alike = (pairs["similarity"] > 0.7) & (pairs["similarity"] < 0.95)
    true = true[np.argsort(is_easy[true], kind="stable")]
    false = false[np.lexsort((~is_alike[false], -is_taken[false]))]
    true_ones, false_ones = (
        list(zip(pairs.source[x].tolist(), pairs.target[x].tolist(), strict=True))
        for x in (true[:_MOST_PROBES], false[:_MOST_PROBES])
    )
    # Small inputs have few false candidates, so more are made by giving a class another's partner.
    crossed = [(one, other) for (one, own), (_, other) in pairwise(sorted(true_ones)) if own != other]
    is_candidate = Pairs(*np.array(crossed, np.int64).reshape(-1, 2).T).among(pairs)
    false_ones += dict.fromkeys(compress(crossed, ~is_candidate))
    turns = zip_longest([(*x, True) for x in true_ones], [(*x, False) for x in false_ones[: 3 * len(true_ones)]])
    return [each for turn in turns for each in turn if each]
