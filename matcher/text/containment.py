"""Finding the labels whose words are all in another label, as "tibia" is in "left tibia"."""

import numpy as np

from matcher.runtime.arrays import Floats, Ints, Sparse, entries, expand, first_in_group, runs, sparse_dots

# Chemical names are made of few, common words. Of the bags that one word stands for, only the shortest are tried.
_MOST_BAGS_OF_A_WORD = 200


class Containment:
    """Some bags of words, each filed under its rarest word: a label that lacks that word cannot contain the bag."""

    def __init__(self, bag_words: Sparse, idf: Floats) -> None:
        self._bag_words, self._sizes = bag_words, np.diff(bag_words.indptr)
        bag, word = entries(bag_words)
        rarest = first_in_group(bag, idf[word])
        order = rarest[np.lexsort((self._sizes[bag[rarest]], word[rarest]))]
        count = np.bincount(word[order], minlength=bag_words.shape[1])
        self._filed, self._start, self._count = bag[order], count.cumsum() - count, count.clip(0, _MOST_BAGS_OF_A_WORD)
        self._signatures = _signatures(bag_words)

    def within(self, labels: Sparse) -> Ints:
        """Two rows: a row of `labels`, which has the same columns, and a bag that it contains."""
        (label, word), absent, found = entries(labels), ~_signatures(labels), []
        for block in runs(self._count[word]):
            entry, place = expand(self._count[word[block]])
            own, bag = label[block][entry], self._filed[self._start[word[block]][entry] + place]
            may_fit = self._signatures[bag] & absent[own] == 0
            own, bag = own[may_fit], bag[may_fit]
            found.append(np.stack([own, bag])[:, sparse_dots(self._bag_words, bag, own, labels) == self._sizes[bag]])
        return np.concatenate(found, axis=1)


def _signatures(bag_words: Sparse) -> Ints:
    """64 bits for each bag, one set for each of its words. Comparing them rules out most pairs at little cost."""
    found, (bag, word) = np.zeros(bag_words.shape[0], np.int64), entries(bag_words)
    np.bitwise_or.at(found, bag, 1 << word % 64)
    return found
