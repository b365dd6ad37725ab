"""The three things that an oracle is asked about: equivalences, broader classes, and the answers of a lookup."""

from functools import partial

import numpy as np

from matcher.decision.threshold import chosen_threshold
from matcher.oracle.probes import probe
from matcher.oracle.rounds import Topic, consulted
from matcher.pairs import CONFIDENCE, Pairs
from matcher.run.closest import closest_labels
from matcher.run.consultation import Consultation
from matcher.run.questions import Answer
from matcher.run.stage import stage
from matcher.run.state import Run
from matcher.runtime.arrays import best_rival, logit, sigmoid
from matcher.text.gist import gist, why_broader

_SHARE_FOR_SUBSUMPTIONS = 0.3
# Words alone cannot be surer than this of a pair that was worth asking about.
_MOST_CERTAINTY_OF_WORDS = 0.6
_OF_AN_EQUIVALENCE: dict[Answer, int] = {True: 1, False: -1, "<": -1, ">": -1}
# A broader class is a term's answer only for want of a better, which the oracle has not seen.
_OF_A_LOOKUP: dict[Answer, int] = {True: 1, False: -1, ">": -1}


@stage("oracle", needs=["similarity", CONFIDENCE])
def oracle(run: Run, pairs: Pairs) -> Pairs:
    """Revise the confidence by asking the run's oracle about the doubtful pairs."""
    if run.consultation is None:
        return pairs
    known, is_matchable = run.task.known, run.task.is_matchable(pairs)
    topic = Topic(
        lambda: _OF_AN_EQUIVALENCE,
        chosen_threshold(run.settings, pairs[CONFIDENCE][is_matchable]),
        (pairs.source, pairs.target),
        is_matchable & ~known.accepts(pairs) & ~known.rules_out(pairs),
        partial(_as_equivalences, run),
        share=1 - _SHARE_FOR_SUBSUMPTIONS * run.settings.subsumptions,
    )
    _test(run, run.consultation, pairs.where(topic.is_open), CONFIDENCE)
    return consulted(run, run.consultation, pairs, topic)


def consulted_on_broader(run: Run, consultation: Consultation, pairs: Pairs) -> Pairs:
    """Revise pairs of a class and a broader one. `closest` moves with the confidence."""

    def agreement() -> dict[Answer, int]:
        # From an oracle that says only yes or no, "no" means no more than "not the same".
        tells_direction = consultation.oracle.is_person or not {"<", ">"}.isdisjoint(consultation.answers.values())
        return {"<": 1, ">": -1, True: -1, False: -tells_direction}

    def evidence(some: Pairs) -> list[str]:
        own = zip(_rows(some), map(run.task.entities.name, some.target.tolist()), strict=True)
        return [f"“{name}” may be broader ({x[CONFIDENCE]:.2f}). {why_broader(x)}" for x, name in own]

    closest = pairs["closest"]
    # A class that is not the first choice matters only if that is refused.
    worth = np.clip(closest / np.maximum(best_rival(pairs.source, closest, 0), 1e-9), 0.6, 1) ** 4
    topic = Topic(agreement, 0.5, (pairs.source,), np.ones(len(pairs), bool), evidence, worth)
    found = consulted(run, consultation, pairs, topic)
    return found.scored(closest=closest * np.minimum(found[CONFIDENCE] / pairs[CONFIDENCE], 1))


def consulted_on_terms(run: Run, consultation: Consultation, pairs: Pairs) -> Pairs:
    """Revise a lookup's pairs. An answer also moves the probabilities `same` and `wider`."""
    is_open = (pairs[CONFIDENCE] > 0) & (pairs[CONFIDENCE] < 1)
    _test(run, consultation, pairs.where(is_open), "same")
    topic = Topic(lambda: _OF_A_LOOKUP, 0.5, (pairs.source,), is_open, partial(_as_equivalences, run))
    pairs = consulted(run, consultation, pairs, topic)
    if not consultation.is_trusted:
        return pairs
    ends = zip(pairs.source.tolist(), pairs.target.tolist(), strict=True)
    answers = [consultation.answer(run.task.iris[one], run.task.iris[other]) for one, other in ends]
    if_true, if_false = consultation.reliability.chances_of_yes
    yes, no, revised = np.log(if_true / if_false), np.log((1 - if_true) / (1 - if_false)), {}
    for name, wanted in (("same", True), ("wider", "<")):
        change = np.array([0 if x is None else yes if x == wanted else no for x in answers])
        revised[name] = np.where(
            change == 0, pairs[name], sigmoid(logit(pairs[name], _MOST_CERTAINTY_OF_WORDS) + change)
        )
    return pairs.scored(**revised)


def _test(run: Run, consultation: Consultation, pairs: Pairs, score: str) -> None:
    if not consultation.oracle.is_person and consultation.left and len(pairs):
        probe(run, consultation, pairs, pairs[score])


def _as_equivalences(run: Run, pairs: Pairs) -> list[str]:
    matched = closest_labels(run, pairs).texts()
    return [f"Confidence {x[CONFIDENCE]:.2f}. {gist(x, texts)}" for x, texts in zip(_rows(pairs), matched, strict=True)]


def _rows(pairs: Pairs) -> list[dict[str, float]]:
    table = np.column_stack(list(pairs.scores.values())).tolist()
    return [{name: x for name, x in zip(pairs.scores, row, strict=True) if x == x} for row in table]
