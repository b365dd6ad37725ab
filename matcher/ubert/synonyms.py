"""Using a synonymy model on pairs of terms."""

from collections.abc import Sequence

import numpy as np

from alignment_format.files import InputError
from matcher import settings
from matcher.bert.model import Bert
from matcher.ontology.labels import lower_case
from matcher.runtime.arrays import sigmoid
from matcher.runtime.progress import Progress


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
