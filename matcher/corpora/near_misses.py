"""A corpus as hard as the doubtful pairs: synonyms that are nearly the same words, and near misses."""

import numpy as np

from matcher.corpora.bertmap import Corpus, relevant_classes
from matcher.encoder.model import Encoder
from matcher.pairs import CONFIDENCE, Pairs
from matcher.run.state import Run
from matcher.runtime.arrays import Floats, Ints, best_in_runs, row_dots

_SURE, _HOPELESS, _RELATED = 0.8, 0.05, 0.5
# Synonyms across the two inputs are what will be asked about, so they are drawn more often.
_ACROSS_WEIGHT = 4.0
_HARDNESS = 8


def near_misses(run: Run, pairs: Pairs, size: int) -> Corpus:
    """Up to `size` rows, half of them synonyms. Texts are numbered as the rows of the encoder's lexicon."""
    encoder, rng = run.encoder, run.rng()
    lexicon, confidence = encoder.lexicon, pairs[CONFIDENCE]
    sure = pairs.where(confidence > _SURE)
    own = np.flatnonzero((lexicon.labels.count > 1) & relevant_classes(run, lexicon.class_bags))
    one, other = np.concatenate([sure.source, own]), np.concatenate([sure.target, own])
    close = np.concatenate(
        [_close_labels(encoder, one[part], other[part], rng) for part in lexicon.labels.runs(one, other)]
    )
    is_across = np.diff(lexicon.labels.owner[close])[:, 0] != 0
    synonyms = close[_draw(np.where(is_across, _ACROSS_WEIGHT, 1), size // 2, rng)]

    beaten = (confidence < _HOPELESS) & (pairs.rivals(confidence, 0)[0] > _SURE) & (pairs["shared_labels"] == 0)
    losers = pairs.where(beaten)
    drawn = _draw(np.exp(_HARDNESS * losers["similarity"]), len(synonyms), rng)
    missed = encoder.compare(losers.source[drawn], losers.target[drawn])

    labels = np.concatenate([synonyms, np.column_stack([missed.left, missed.right])])
    return np.column_stack([rng.permuted(labels, axis=1), np.arange(len(labels)) < len(synonyms)])


def _close_labels(encoder: Encoder, one: Ints, other: Ints, rng: np.random.Generator) -> Ints:
    """For each pair of classes that has such: two labels that are close but not the same. Noise varies the choice."""
    bag, (pair, left, right) = encoder.lexicon.bag, encoder.lexicon.labels.cross(one, other)
    closeness = row_dots(encoder.bags, bag[left], bag[right]) + 0.2 * rng.random(len(pair))
    closeness[bag[left] == bag[right]] = -1
    best = best_in_runs(pair, closeness)
    best = best[closeness[best] > _RELATED]
    return np.column_stack([left[best], right[best]])


def _draw(weights: Floats, count: int, rng: np.random.Generator) -> Ints:
    """A weighted sample of indices, without repeats."""
    return np.argsort(rng.exponential(size=len(weights)) / weights, kind="stable")[:count]
