"""Words that exclude each other, however alike the rest of two labels is: left and right, stable and unstable."""

from bisect import bisect_left

import numpy as np

from matcher.runtime.arrays import Sparse, incidence
from matcher.text.dictionary import Dictionary

# The base is what follows a prefix. With a shorter one, the prefix is too often chance: "anion", "abode".
SHORTEST_BASE = 4
_ROOT_LENGTH = 5
_MOST_DERIVED_FORMS = 16


def opposites(words: list[str], dictionary: Dictionary) -> Sparse:
    """A matrix of the sorted `words` by themselves, with 1 where the dictionary opposes two or their prefixes."""
    place = {word: i for i, word in enumerate(words)}

    def starting_with(start: str) -> list[str]:
        return words[bisect_left(words, start) : bisect_left(words, start + "\U0010ffff")]

    found = list(dictionary.opposites)
    for one, other in dictionary.opposite_prefixes:
        for base in (word[len(one) :] for word in starting_with(one) if len(word) >= len(one) + SHORTEST_BASE):
            # "Hypertensive" is also against "hypotension".
            kin = starting_with(other + base[:_ROOT_LENGTH]) if other and len(base) >= _ROOT_LENGTH else []
            found += [(one + base, word) for word in (other + base, *kin[:_MOST_DERIVED_FORMS])]
    ends = np.array([(place[a], place[b]) for a, b in found if a in place and b in place], np.int64).reshape(-1, 2)
    return incidence(ends.ravel(), ends[:, ::-1].ravel(), (len(words), len(words)))
