"""Using a synonymy model on pairs of terms, and on new terms that need a concept."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from alignment_format.files import InputError
from matcher import settings
from matcher.bert.model import Bert
from matcher.ontology.labels import lower_case
from matcher.runtime.arrays import sigmoid
from matcher.runtime.progress import Progress
from matcher.ubert.placement import NEW, Candidates, Placer
from matcher.ubert.terminology import Terminology


class Proposal(NamedTuple):
    """The concept that is proposed for a term."""

    term: str
    concept: str | None
    """None for a new concept."""
    confidence: float
    nearest: str | None
    """The likeliest concept, even for a term that is held to be new. None if nothing is spelled at all like it."""
    nearest_name: str | None
    nearest_term: str | None


def synonymy_model(options: settings.Bert) -> Bert:
    """Load a model, and refuse it unless it has been trained on synonymy."""
    bert = Bert(options, seed=0)
    if not bert.knows_synonyms:
        raise InputError(
            f"{options.model} has not been trained on synonymy. "
            "Give a folder that `synomap pretrain` or `synomap match --save-model` wrote."
        )
    return bert


def score_pairs(bert: Bert, pairs: Sequence[Sequence[str]], progress: Progress) -> list[float]:
    """The probability that each pair of terms are synonyms. Equal terms score 1.

    Each pair is read in both orders, so that the order makes no difference.
    """
    texts = [lower_case(term) for left, right in pairs for term in (left, right)]
    log_odds = bert.judge(texts, np.arange(len(texts)), np.arange(len(texts)) ^ 1, progress).reshape(-1, 2).mean(axis=1)
    same = np.array([left == right for left, right in zip(texts[::2], texts[1::2], strict=True)], bool)
    return [float(score) for score in np.where(same, 1, sigmoid(log_odds))]


def place_terms(bert: Bert, terms: Sequence[str], terminology: Terminology, progress: Progress) -> list[Proposal]:
    """Propose a concept of the terminology for each term, or a new concept."""
    texts, placer = [lower_case(term) for term in terms], Placer.stored_in(bert)
    candidates = Candidates.of(texts, terminology, bert, progress)
    proposals = []
    for term, text, rows, chances in zip(terms, texts, candidates.row, placer.probabilities(candidates), strict=True):
        # A term that the terminology already has is not new, whatever the model thinks.
        known = np.array([row != NEW and terminology.texts[terminology.text[row]] == text for row in rows])
        if known.any():
            likelihood = known * (chances[:-1] + 1e-12)
            chances = np.append(likelihood / likelihood.sum(), 0)
        best = int(chances[:-1].argmax())
        if (row := rows[best]) == NEW:
            proposals.append(Proposal(term, None, 1.0, None, None, None))
            continue
        concept, is_new = terminology.concept[row], chances[-1] >= placer.threshold and not known.any()
        nearest, name = terminology.identifiers[concept], terminology.names[concept]
        confidence, closest = float(chances[-1 if is_new else best]), terminology.texts[terminology.text[row]]
        proposals.append(Proposal(term, None if is_new else nearest, confidence, nearest, name, closest))
    return proposals
