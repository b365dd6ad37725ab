"""Asking in rounds: each picks the questions that should remove the most errors, given the answers so far."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from matcher.pairs import CONFIDENCE, Pairs
from matcher.run.consultation import ORACLE, Consultation
from matcher.run.questions import Answer
from matcher.run.state import Run
from matcher.runtime.arrays import Floats, Ints, Mask

_ROUNDS = 12
_LEAST_QUESTIONS_IN_A_ROUND = 8
_LEAST_GAIN = 0.002
# Beliefs are revised for this many of the most doubtful pairs. An answer moves no other across the threshold.
_LEAST_POOL, _POOL_FOR_A_QUESTION = 4000, 8
_CHANCES_OF_A_PERSONS_YES = np.array([0.999, 0.001])


class Topic(NamedTuple):
    """What the confidence of some pairs is about."""

    agreement: Callable[[], Mapping[Answer, int]]
    """Gives 1 for each answer that speaks for a pair, and -1 for each that speaks against it."""
    threshold: float
    rivals: Sequence[Ints]
    """Pairs that have the same value in one of these arrays compete."""
    is_open: Mask
    """Whether each pair may be asked about and revised."""
    evidence: Callable[[Pairs], list[str]]
    """What to tell the oracle of some pairs."""
    worth: Floats | float = 1.0
    """How much it matters to get each pair right."""
    share: float = 1.0
    """Of the questions that are left."""


def consulted(run: Run, consultation: Consultation, pairs: Pairs, topic: Topic) -> Pairs:
    """The pairs with their confidence revised by the oracle's answers, and with the score `ORACLE`."""
    budget, confidence = round(topic.share * consultation.left), pairs[CONFIDENCE].astype(np.float64)
    worth = np.where(topic.is_open, topic.worth, 0)
    gain = _gain(confidence, topic.threshold) * worth
    places = np.sort(np.argsort(-gain, kind="stable")[: max(_LEAST_POOL, _POOL_FOR_A_QUESTION * budget)])
    places = places[worth[places] > 0]
    if not len(places) or not consultation.is_trusted:
        return pairs
    from matcher.oracle.beliefs import Beliefs  # scipy.optimize would slow the start of runs that have no oracle.

    pool, iris = pairs.where(np.isin(np.arange(len(pairs)), places)), run.task.iris
    named = [(iris[one], iris[other]) for one, other in zip(pool.source.tolist(), pool.target.tolist(), strict=True)]
    rivals, is_person = [each[places] for each in topic.rivals], consultation.oracle.is_person
    beliefs, is_asked = Beliefs(run, pool, rivals), np.array([consultation.has_asked(*each) for each in named])
    chances = _CHANCES_OF_A_PERSONS_YES if is_person else consultation.reliability.chances_of_yes
    # A person is slow enough for every answer to count towards the next question.
    size, spare = 1 if is_person else max(_LEAST_QUESTIONS_IN_A_ROUND, budget // _ROUNDS), consultation.left - budget
    while True:
        asked, agreement, agrees = np.flatnonzero(is_asked), topic.agreement(), np.zeros(len(pool))
        answers, is_answered = [consultation.answer(*named[each]) for each in asked.tolist()], is_asked.copy()
        agrees[asked], is_answered[asked] = [agreement.get(x, 0) for x in answers], [x is not None for x in answers]
        revised = beliefs.probabilities(agrees, chances)
        gain = _gain(revised, topic.threshold) * worth[places] * ~is_asked
        gain *= beliefs.answerable(is_asked, is_answered) * (gain > _LEAST_GAIN)
        if not (chosen := _best_apart(gain, rivals, min(size, consultation.left - spare))):
            break
        is_asked[chosen] = True
        shown = pool.scored(confidence=revised).where(np.isin(np.arange(len(pool)), chosen))
        consultation.ask([named[each] for each in chosen], topic.evidence(shown))
    said = np.full(len(pairs), np.nan)
    confidence[places], said[places[is_asked]] = revised, agrees[is_asked]
    return pairs.scored(confidence=confidence, **({} if is_person else {ORACLE: said}))


def _gain(probability: Floats, threshold: float) -> Floats:
    """The errors that a right answer should remove. Missed and false mappings weigh as the threshold implies."""
    return np.where(probability >= threshold, (1 - probability) * threshold, probability * (1 - threshold))


def _best_apart(gain: Floats, rivals: Sequence[Ints], count: int) -> list[int]:
    """The places with the most gain, in order. Of rivals only the best is taken, as its answer may settle the rest."""
    chosen, taken = list[int](), set[tuple[int, int]]()
    for place in np.argsort(-gain, kind="stable").tolist():
        if len(chosen) >= count or gain[place] <= 0:
            break
        if taken.isdisjoint(groups := [(end, each.item(place)) for end, each in enumerate(rivals)]):
            chosen.append(place)
            taken.update(groups)
    return sorted(chosen)
