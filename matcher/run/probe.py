"""A check that a model's embeddings carry meaning. Those of a small or briefly trained BERT are mostly noise."""

from typing import TYPE_CHECKING

import numpy as np

from matcher.runtime.arrays import unit
from matcher.runtime.notices import warn
from matcher.runtime.progress import silent
from matcher.text.opposites import OPPOSITE_WORDS

if TYPE_CHECKING:
    from matcher.bert.model import Bert

# The share of words that must be farther from a word than its opposite is.
# Chance is 0.5. A tiny UBERT from scratch gets 0.6, and MiniLM 0.9.
_LEAST_SHARE_OF_WORDS_FARTHER = 0.7


def knows_words(bert: "Bert") -> bool:
    """Whether the model's word embeddings are good enough to use. It warns if they are not.

    Opposites such as "left" and "right" occur in the same contexts, so a model that knows English puts them nearer to
    each other than to most other words.
    """
    words, places = np.unique(OPPOSITE_WORDS, return_inverse=True)
    one, other = places.reshape(-1, 2).T
    vectors = unit(bert.embed(words.tolist(), "mean", silent))
    vectors = unit(vectors - vectors.mean(axis=0))
    cosine = vectors @ vectors.T
    knows = bool((cosine[one] < cosine[one, other][:, None]).mean() >= _LEAST_SHARE_OF_WORDS_FARTHER)
    if not knows:
        warn("%s knows too little of common words to embed labels, so it only judges pairs.", bert.options.model)
    return knows
