"""The corpus that `bert-judge` trains on: similar labels that are synonyms, and similar labels that are not."""

import numpy as np

from matcher.corpora.bertmap import Corpus, relevant_classes
from matcher.encoder.model import Encoder
from matcher.pairs import CONFIDENCE, Pairs
from matcher.run.state import Run
from matcher.runtime.arrays import Floats, Ints, best_in_runs, row_dots

_LEAST_CONFIDENCE_OF_A_MAPPING = 0.8
_MOST_CONFIDENCE_OF_A_MISS = 0.05
_LEAST_COSINE_OF_SYNONYMS = 0.5
_MOST_NOISE_IN_A_COSINE = 0.2
# BERT will judge pairs across the two inputs, so such synonyms are drawn this much more often.
_WEIGHT_ACROSS_INPUTS = 4.0
# A miss is drawn in proportion to exp(this * similarity), which favours the hard ones.
_PREFERENCE_FOR_SIMILAR_MISSES = 8


def near_misses(run: Run, pairs: Pairs, size: int) -> Corpus:
    """A corpus of up to `size` rows, whose texts are numbered as the rows of the encoder's lexicon.

    Half are synonyms, from one entity or from a sure mapping. The rest are the closest labels of pairs that lost to a
    sure mapping. Both are chosen to be as hard as the doubtful pairs.
    """
    encoder, rng = run.encoder, run.rng()
    lexicon, confidence = encoder.lexicon, pairs[CONFIDENCE]
    sure = pairs.where(confidence > _LEAST_CONFIDENCE_OF_A_MAPPING)
    own = np.flatnonzero((lexicon.labels.count > 1) & relevant_classes(run, lexicon.entity_bags))
    one, other = np.concatenate([sure.source, own]), np.concatenate([sure.target, own])
    parts = lexicon.labels.runs(one, other)
    close = np.concatenate([_close_labels(encoder, one[part], other[part], rng) for part in parts])
    is_across = np.diff(lexicon.labels.owner[close])[:, 0] != 0
    synonyms = close[_draw(np.where(is_across, _WEIGHT_ACROSS_INPUTS, 1), size // 2, rng)]

    beaten = pairs.rivals(confidence, 0)[0] > _LEAST_CONFIDENCE_OF_A_MAPPING
    losers = pairs.where(beaten & (confidence < _MOST_CONFIDENCE_OF_A_MISS) & (pairs["shared_labels"] == 0))
    drawn = _draw(np.exp(_PREFERENCE_FOR_SIMILAR_MISSES * losers["similarity"]), len(synonyms), rng)
    missed = encoder.compare(losers.source[drawn], losers.target[drawn])

    labels = np.concatenate([synonyms, np.column_stack([missed.left, missed.right])])
    return np.column_stack([rng.permuted(labels, axis=1), np.arange(len(labels)) < len(synonyms)])


def _close_labels(encoder: Encoder, one: Ints, other: Ints, rng: np.random.Generator) -> Ints:
    """The closest two labels that differ, for each pair of entities with close ones. Noise varies the choice."""
    bag, (pair, left, right) = encoder.lexicon.bag, encoder.lexicon.labels.cross(one, other)
    closeness = row_dots(encoder.bags, bag[left], bag[right]) + _MOST_NOISE_IN_A_COSINE * rng.random(len(pair))
    closeness[bag[left] == bag[right]] = -1
    best = best_in_runs(pair, closeness)
    best = best[closeness[best] > _LEAST_COSINE_OF_SYNONYMS]
    return np.column_stack([left[best], right[best]])


def _draw(weights: Floats, count: int, rng: np.random.Generator) -> Ints:
    """A weighted sample of indices, without replacement."""
    return np.argsort(rng.exponential(size=len(weights)) / weights, kind="stable")[:count]
