"""Testing a trained model and the baselines, on concepts that training never saw."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from rapidfuzz import fuzz, process
from rapidfuzz.utils import default_process

from matcher.bert.model import Bert
from matcher.runtime.arrays import Floats, Ints
from matcher.ubert.directions import Directions
from matcher.ubert.examples import KINDS, Pool
from matcher.ubert.lookalikes import Lookalikes
from matcher.ubert.metrics import Metrics, best_f1_threshold
from matcher.ubert.ngrams import NgramIndex
from matcher.ubert.related import Relation
from matcher.ubert.split import families
from matcher.ubert.terminology import Terminology

Scorer = Callable[[Ints, Ints], Floats]
"""Scores pairs of terms, which are given as two arrays of indices into the terminology's texts."""

Place = Callable[[list[str], Terminology], list[tuple[str | None, bool]]]
"""For each term: its nearest concept in a terminology, and whether it is held to be new."""

_NEW = -1
_TESTED_KINDS = [KINDS.index(kind) for kind in ("synonym", "close", "random")]
_COLUMNS_BY_NEGATIVES = {"all": [0, 1, 2], "close": [0, 1], "random": [0, 2]}
_SHARE_OF_NEW_CONCEPTS = 0.2


@dataclass(frozen=True)
class Placing:
    """How well held-out terms were placed in their concepts, or recognised as new."""

    terms: int
    new_terms: int
    top_1: float
    """Of the terms whose concept exists, the share for which it comes first."""
    new_f1: float


def held_out_pairs(part: Terminology, anchors: int, rng: np.random.Generator) -> Ints:
    """For each anchor, a corpus row with a synonym, one with a close negative and one with a random negative."""
    pool = Pool(part)
    return pool.corpus(pool.draw(min(anchors, len(part)), rng))[:, _TESTED_KINDS]


def string_similarities(terminology: Terminology, pool: Pool) -> dict[str, Scorer]:
    """The baselines that score pairs by spelling alone, by name."""

    def terms(numbers: Ints) -> list[str]:
        return [terminology.texts[i] for i in numbers]

    def edit_similarity(left: Ints, right: Ints) -> Floats:
        return process.cpdist(terms(left), terms(right), scorer=fuzz.token_sort_ratio, processor=default_process)

    return {
        "trigram TF-IDF": lambda left, right: pool.index.cosines(terms(left), terms(right)),
        "edit similarity": edit_similarity,
    }


def pair_metrics(scorer: Scorer, validation: Ints, test: Ints) -> dict[str, Metrics]:
    """The test metrics for all, close and random negatives, at the threshold with the best validation F1."""
    tuning, scores = (scorer(*pairs.reshape(-1, 3).T[:2]).reshape(len(pairs), -1) for pairs in (validation, test))
    threshold = best_f1_threshold(tuning.ravel(), validation[..., 2].ravel() == 1)
    return {
        name: Metrics.of(scores[:, kinds].ravel(), test[:, kinds, 2].ravel() == 1, threshold)
        for name, kinds in _COLUMNS_BY_NEGATIVES.items()
    }


def direction_accuracy(bert: Bert, directions: Directions, count: int) -> dict[str, float]:
    """The share of held-out related pairs whose relation the model tells, for all and by relation."""
    left, right, truth = directions.held_out[:count].T
    if not len(directions) or not len(truth):
        return {}
    is_right = bert.classify(directions.texts, left, right) == truth
    shares = {each.name.lower(): float(is_right[truth == each].mean()) for each in Relation if each in truth}
    return {"all": float(is_right.mean()), **shares}


def placing_results(
    terminology: Terminology, part: Terminology, place: Place, count: int, rng: np.random.Generator
) -> dict[str, Placing]:
    """Take terms of the held-out `part` out of the terminology, and place them with the model and by spelling alone."""
    family = families(terminology)
    terms, rest, answers = _hold_out(
        terminology, part.where((np.bincount(family)[family] == 1)[part.concept]), count, rng
    )
    if not len(answers):
        return {}
    is_new, wanted = answers == _NEW, np.array(terminology.identifiers, object)[answers]

    def placing(chosen: Sequence[str | None], novelty: Floats, threshold: float) -> Placing:
        top_1 = float((np.array(chosen, object) == wanted)[~is_new].mean())
        return Placing(len(answers), int(is_new.sum()), top_1, Metrics.of(novelty, is_new, threshold).f1)

    proposals, spelled = place(terms, rest), Lookalikes.of(terms, rest, NgramIndex(rest.terms())).best(1, 1)
    by_spelling, unlike = np.full(len(terms), None), np.zeros(len(terms))
    by_spelling[spelled.query] = [terminology.identifiers[each] for each in spelled.concept.tolist()]
    unlike[spelled.query] = -spelled.cosine
    return {
        "UBERT": placing([each[0] for each in proposals], np.array([each[1] for each in proposals], float), 0.5),
        "trigram TF-IDF": placing(by_spelling.tolist(), unlike, best_f1_threshold(unlike, is_new)),
    }


def _hold_out(
    terminology: Terminology, part: Terminology, count: int, rng: np.random.Generator
) -> tuple[list[str], Terminology, Ints]:
    """Take one term out of each of up to `count` concepts. Returns the terms, what remains, and their concepts.

    A fifth of those concepts are removed altogether, and the answer for their terms is `_NEW`.
    """
    _, start, size = np.unique(part.concept, return_index=True, return_counts=True)
    chosen = rng.permutation(np.flatnonzero(size > 1))[:count]
    rows = start[chosen] + rng.integers(size[chosen])
    answers, gone = part.concept[rows], part.concept[rows[: int(_SHARE_OF_NEW_CONCEPTS * len(rows))]]
    answers[: len(gone)] = _NEW
    kept = ~(np.isin(terminology.text, part.text[rows]) | np.isin(terminology.concept, gone))
    return part.terms(rows), terminology.where(kept), answers
