"""Which changes of one word keep a label's meaning, as the ontologies themselves show it."""

import numpy as np
from scipy.sparse import csr_array

from matcher.runtime.arrays import Sparse, entries, incidence, sparse_dots
from matcher.text.lexicon import Lexicon


def known_edits(lexicon: Lexicon, sides: tuple[slice, slice]) -> Sparse:
    """Words by words, the last being no word: the log-odds, if above 0, that one can stand for the other.

    Wherever two of an ontology's labels differ by just one word, added or swapped, they are either synonyms or the
    names of two classes.
    """
    nothing = len(lexicon.words)
    owner, bag = entries(lexicon.class_bags)
    label, word = entries(lexicon.bag_words[bag])
    # A context is a label less one word, or less nothing, within one ontology.
    rest = np.concatenate([lexicon.bag_hash[bag[label]] - lexicon.word_hash[word], lexicon.bag_hash[bag]])
    word, owner = np.concatenate([word, np.full(len(bag), nothing)]), np.concatenate([owner[label], owner])
    rest += np.searchsorted([side.stop for side in sides], owner, "right")
    # Most contexts are seen once, and show nothing.
    _, context, seen = np.unique(rest, return_inverse=True, return_counts=True)
    again = seen[context] > 1
    word, owner, context = word[again], owner[again], context[again]
    own_context = np.unique(context * lexicon.class_bags.shape[0] + owner, return_inverse=True)[1]
    anywhere, in_one_class = (incidence(word, each, (nothing + 1, len(rest) + 1)) for each in (context, own_context))
    synonymous = (in_one_class @ in_one_class.T).tocsr()
    # Only an edit that is seen between synonyms can have odds above 0, so the others need no counting.
    first, second = entries(synonymous)
    size = np.diff(anywhere.indptr)
    rarer = np.flatnonzero((size[first] < size[second]) | ((size[first] == size[second]) & (first < second)))
    first, second, alike = first[rarer], second[rarer], synonymous.data[rarer]
    distinct = np.maximum(sparse_dots(anywhere, first, second) - alike, 0)
    odds = csr_array((np.log((alike + 0.5) / (distinct + 0.5)).clip(0), (first, second)), synonymous.shape)
    both_ways: Sparse = (odds + odds.T).tocsr()
    return both_ways
