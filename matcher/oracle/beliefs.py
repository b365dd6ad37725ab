"""What the answers so far say of every doubtful pair: of those asked about, of their rivals, and of like pairs."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_array, hstack

from matcher.pairs import CONFIDENCE, Pairs
from matcher.run.closest import closest_labels
from matcher.run.state import Run
from matcher.runtime.arrays import Floats, Ints, Mask, Sparse, incidence, logit, numbered, shares, sigmoid
from matcher.text.words import words

# How far each kind of weight is expected to be from its prior value, in log-odds.
_SPREAD_OF_THE_LEVEL = 0.5
_SPREAD_OF_A_SCORE = 0.15
_SPREAD_OF_A_WORD = 0.6
_SPREAD_OF_A_PARENT = 0.5
_SPREAD_OF_RIVALRY = 1.0
_SPREAD_OF_AN_ENTITY = 3.0
# For a rival that proved true, and for one that was sure and proved false.
_WEIGHTS_OF_RIVALS = np.array([-2.0, 2.0])
_MOST_STEPS = 30


class Beliefs:
    """Corrects the pairs' log-odds by a ridge logistic regression on the answers, which may be wrong.

    Pairs are alike by their scores, by the words in which their labels differ, and by their parents. A second
    regression tells which pairs the oracle is likely to know about.
    """

    def __init__(self, run: Run, pairs: Pairs, rivals: Sequence[Ints]) -> None:
        """Pairs are rivals if they have the same value in one of the arrays of `rivals`."""
        self._prior, self._rivals = logit(pairs[CONFIDENCE]), rivals
        self._design = _likeness(run, pairs, self._prior)
        ends = (_groups(each) * _SPREAD_OF_AN_ENTITY for each in (pairs.source, pairs.target))
        self._design_of_knowing = hstack([self._design * 2, *ends], format="csr")

    def probabilities(self, agrees: Floats, chances_of_yes: Floats) -> Floats:
        """Each pair's probability. `agrees` is 1 where the oracle said yes, -1 where it said no, and otherwise 0."""
        if_true, if_false = (np.where(agrees > 0, x, 1 - x) for x in chances_of_yes)
        own = np.log(if_true / if_false) * (agrees != 0)
        moved = sigmoid(self._prior + own) - sigmoid(self._prior)
        settled = np.column_stack([self._of_rivals(np.maximum(each, 0)) for each in (moved, -moved)])
        offset = self._prior + settled @ _WEIGHTS_OF_RIVALS
        design = hstack([self._design, csr_array(settled * _SPREAD_OF_RIVALRY)], format="csr")
        rows = np.flatnonzero(agrees)
        return sigmoid(offset + design @ _weights(design[rows], offset[rows], if_true[rows], if_false[rows]) + own)

    def answerable(self, is_asked: Mask, is_answered: Mask) -> Floats:
        """For each pair, the chance that the oracle knows."""
        if is_answered[is_asked].all():
            return np.ones(len(is_asked))
        rows, usual = np.flatnonzero(is_asked), logit((is_answered.sum() + 1) / (is_asked.sum() + 2))
        design, knows = self._design_of_knowing, 1.0 * is_answered[rows]
        return sigmoid(usual + design @ _weights(design[rows], usual, knows, 1 - knows))

    def _of_rivals(self, values: Floats) -> Floats:
        found: Floats = np.sum([np.bincount(each, values)[each] - values for each in self._rivals], axis=0)
        return found


def _weights(design: Sparse, offset: Floats, if_true: Floats, if_false: Floats) -> Floats:
    """The likeliest weights under a standard normal prior, given each answer's chance if its pair is true or false."""
    found, used = np.zeros(design.shape[1]), np.unique(design.indices)
    design = design[:, used]

    def loss(weights: Floats) -> tuple[float, Floats]:
        p = sigmoid(offset + design @ weights)
        chance = p * if_true + (1 - p) * if_false + 1e-12
        return weights @ weights / 2 - np.log(chance).sum(), weights + (p - p * if_true / chance) @ design

    if len(used):
        found[used] = minimize(loss, found[used], method="L-BFGS-B", jac=True, options={"maxiter": _MOST_STEPS}).x
    return found


def _likeness(run: Run, pairs: Pairs, log_odds: Floats) -> Sparse:
    """A row for each pair. Each column is scaled by the spread of its weight."""
    scores = np.nan_to_num(np.column_stack([log_odds, *pairs.scores.values()]))
    scores = np.clip((scores - scores.mean(axis=0)) / (scores.std(axis=0) + 1e-6), -3, 3)
    texts = closest_labels(run, pairs).texts()
    differing, pair, word = numbered(_differences(*each) if each else [] for each in texts)
    entities = run.task.entities
    parents = shares(entities.graph(entities.is_a, entities.part_of))
    blocks = [
        csr_array(np.column_stack([np.full(len(pairs), _SPREAD_OF_THE_LEVEL), scores * _SPREAD_OF_A_SCORE])),
        incidence(pair, word, (len(pairs), len(differing) + 1)) * _SPREAD_OF_A_WORD,
        (parents[pairs.source] + parents[pairs.target]) * _SPREAD_OF_A_PARENT,
    ]
    return hstack(blocks, format="csr")


def _differences(one: str, other: str) -> list[str]:
    """The words that only one label has, each marked with its side, and then all of them as one edit."""
    ours, theirs = {*words(one)}, {*words(other)}
    own = [*(f"-{word}" for word in sorted(ours - theirs)), *(f"+{word}" for word in sorted(theirs - ours))]
    return [*own, f"={' '.join(own)}"]


def _groups(values: Ints) -> Sparse:
    return incidence(np.arange(len(values)), values, (len(values), values.max(initial=0) + 1))
