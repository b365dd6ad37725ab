"""Which changes of one word keep a label's meaning, as the ontologies themselves show it."""

import numpy as np
from scipy.sparse import csr_array

from matcher.runtime.arrays import Sparse, at, entries, incidence, sparse_dots
from matcher.text.lexicon import Lexicon

_PSEUDO_COUNT = 0.5


def known_edits(lexicon: Lexicon, sides: tuple[slice, slice]) -> Sparse:
    """A matrix of words by words, with the log-odds that one can replace the other, or 0 if the inputs do not show.

    The last row and column stand for no word, and so for adding or dropping one. The odds come from the labels of one
    ontology that differ by a single word: two labels of one entity count for the edit, and labels of two entities count
    against it.
    """
    nothing = len(lexicon.words)
    owner, bag = entries(lexicon.entity_bags)
    label, word = entries(lexicon.bag_words[bag])
    # A context is a label less one word, or less nothing, within one ontology.
    rest = np.concatenate([lexicon.bag_hash[bag[label]] - lexicon.word_hash[word], lexicon.bag_hash[bag]])
    word, owner = np.concatenate([word, np.full(len(bag), nothing)]), np.concatenate([owner[label], owner])
    rest += np.searchsorted([side.stop for side in sides], owner, "right")
    # Most contexts are seen once, and show nothing.
    _, context, seen = np.unique(rest, return_inverse=True, return_counts=True)
    again = seen[context] > 1
    word, owner, context = word[again], owner[again], context[again]
    own_context = np.unique(context * lexicon.entity_bags.shape[0] + owner, return_inverse=True)[1]
    anywhere, in_one_class = (incidence(word, each, (nothing + 1, len(rest) + 1)) for each in (context, own_context))
    synonymous = (in_one_class @ in_one_class.T).tocsr()
    # Most swaps are never seen between synonyms. There are too many to count, and they get no odds.
    drops = incidence(np.arange(nothing), np.full(nothing, nothing), synonymous.shape)
    first, second = entries(synonymous + drops + drops.T)
    size = np.diff(anywhere.indptr)
    rarer = np.flatnonzero((size[first] < size[second]) | ((size[first] == size[second]) & (first < second)))
    first, second = first[rarer], second[rarer]
    alike = at(synonymous, first, second)
    distinct = np.maximum(sparse_dots(anywhere, first, second) - alike, 0)
    log_odds = np.log((alike + _PSEUDO_COUNT) / (distinct + _PSEUDO_COUNT))
    odds = csr_array((log_odds, (first, second)), synonymous.shape)
    both_ways: Sparse = (odds + odds.T).tocsr()
    return both_ways
