"""Words that one label writes closed and another open, as "hindbrain" and "hind brain"."""

import re
from collections.abc import Iterable

import numpy as np

from matcher.runtime.arrays import Ints, pair_keys, split_keys

_SHORTEST_PART = 3
# A shorter first part counts only before a hyphen: "X-ray" is "xray", but "a typical" is not "atypical".
_SHORT_PREFIX = re.compile(r"\b([a-z]{1,2})-([a-z]{3,})")


def compounds(words: list[str], text: Ints, word: Ints, labels: Iterable[str]) -> dict[str, list[str]]:
    """The parts of each word that some text writes as two. `text` and `word` list every word of every text in order."""
    known, is_part = set(words), np.array([len(each) >= _SHORTEST_PART and each.isalpha() for each in words], bool)
    adjacent = (text[:-1] == text[1:]) & is_part[word[:-1]] & is_part[word[1:]]
    bigrams = (ends.tolist() for ends in split_keys(np.unique(pair_keys(word[:-1][adjacent], word[1:][adjacent]))))
    found = [(words[a], words[b]) for a, b in zip(*bigrams, strict=True)]
    found += filter(known.issuperset, set(_SHORT_PREFIX.findall(" ".join(x for x in labels if "-" in x).lower())))
    # The base form of "gastroesophageal" has lost its "o", as if that were British.
    closed = ((a[: -1 if a[-1] in "ao" and b[0] == "e" and a + b not in known else None] + b, (a, b)) for a, b in found)
    halves = dict(sorted(each for each in closed if each[0] in known and each[0] not in each[1]))
    parts: dict[str, list[str]] = {}
    for whole in sorted(halves, key=len):
        parts[whole] = [part for half in halves[whole] for part in parts.get(half, [half])]
    return parts
