"""Words that one label writes closed and another open, as "hindbrain" and "hind brain"."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import pairwise

import numpy as np

from matcher.runtime.arrays import Sparse, binary, incidence, numbered, pair_keys, split_keys

_SHORTEST_PART = 3


def respaced(texts: Iterable[str]) -> dict[str, str]:
    """Map labels that differ only in the spaces between long words to the one of them that has the most words."""
    first: dict[int, str] = {}
    groups = defaultdict[str, set[str]](set)
    for text in texts:
        if (earlier := first.setdefault(hash(text.replace(" ", "")), text)) != text:
            for each in (earlier, text):
                groups[_closed(each)].add(each)
    return {text: max(group, key=lambda each: (len(each), each)) for group in groups.values() for text in group}


def _closed(text: str) -> str:
    """The text without the spaces between words that could be parts of a compound."""
    words = text.split()
    joins = (" " * (not (_is_part(a) and _is_part(b))) + b for a, b in pairwise(words))
    return "".join([*words[:1], *joins])


def _is_part(word: str) -> bool:
    return len(word) >= _SHORTEST_PART and word.isalpha()


def open_words(texts: list[str]) -> tuple[list[str], Sparse]:
    """Return the sorted vocabulary, and a matrix of texts by words.

    A word such as "hindbrain" is split in every text if some text writes it as two.
    """
    number, text, word = numbered(map(str.split, texts))
    words, is_part = list(number), np.fromiter(map(_is_part, number), bool)
    adjacent = (text[:-1] == text[1:]) & is_part[word[:-1]] & is_part[word[1:]]
    bigrams = (ends.tolist() for ends in split_keys(np.unique(pair_keys(word[:-1][adjacent], word[1:][adjacent]))))
    found = ((words[a], words[b]) for a, b in zip(*bigrams, strict=True) if words[a] + words[b] in number)
    halves = dict(sorted((a + b, (a, b)) for a, b in found))
    parts: dict[str, list[str]] = {}
    for whole in sorted(halves, key=len):
        parts[whole] = [part for half in halves[whole] for part in parts.get(half, [half])]

    kept = sorted(number.keys() - halves.keys())
    place = {word: i for i, word in enumerate(kept)}
    opened = np.array([(i, place[part]) for i, word in enumerate(words) for part in parts.get(word, [word])], np.int64)
    closed, open_ = opened.reshape(-1, 2).T
    has_word = incidence(text, word, (len(texts), len(words))) @ incidence(closed, open_, (len(words), len(kept)))
    return kept, binary(has_word)
