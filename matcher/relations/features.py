"""What the relation model sees of a difference: features of dropping each word, and of swapping two, as hashes."""

import zlib
from collections.abc import Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np

from matcher.runtime.arrays import Ints, Mask, pair_keys, places_of, split_keys
from matcher.text.differences import Differences
from matcher.text.lexicon import Lexicon
from matcher.text.words import series

_LETTERS_COMPARED = 24
_LONGEST_CORE = 6
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_SWAPPED_WORDS = 20
"""The number of the feature that is a pair of words."""


def hashes(words: Sequence[str]) -> Ints:
    """A 32-bit hash of each word, which is the same on every machine."""
    return np.fromiter((zlib.crc32(word.encode(errors="replace")) for word in words), np.uint32, len(words))


def swap_key(one: Ints, other: Ints) -> Ints:
    """The feature that stands for swapping the words with these hashes, in either direction."""
    return key(_SWAPPED_WORDS, np.minimum(one, other), np.maximum(one, other))


def key(feature: int, *values: Ints | Mask) -> Ints:
    """A 32-bit hash of a feature's number and its values."""

    def mixed(state: Ints, value: Ints | Mask) -> Ints:
        state = (state ^ value.astype(np.uint64)) * _MULTIPLIER
        return state ^ state >> np.uint64(29)

    start: Ints = np.full(len(values[0]), feature << 40, np.uint64)
    return (reduce(mixed, values, start) * _MULTIPLIER >> np.uint64(32)).astype(np.uint32)


class Features(NamedTuple):
    """Each array has a row for each feature."""

    drops: Ints
    """A column for each differing word."""
    swaps: Ints
    """A column for each distinct swap. The first row is its `swap_key`."""
    swap: Ints
    """The column of each of the differences' swaps."""


class Spelling:
    """A list of words as arrays."""

    def __init__(self, words: list[str], known: Ints) -> None:
        """`known` has the sorted hashes of well-known words. Of two such, neither is a misspelling."""
        self.hashes, self._series = hashes(words), np.fromiter(map(series, words), np.int8, len(words))
        self._is_known = places_of(self.hashes, known) >= 0
        self._length = np.minimum(np.fromiter(map(len, words), np.int64, len(words)), _LETTERS_COMPARED)
        self._forwards, self._backwards = (_letters(each) for each in (words, [word[::-1] for word in words]))
        self._ending = key(0, *self._backwards.T[:3])

    def features(self, lexicon: Lexicon, differences: Differences, heads: Ints | None = None) -> Features:
        """The features of these differences. The lexicon must have the same words. `heads` may replace its own."""
        heads = lexicon.head if heads is None else heads
        rows, counts, pair, side, word, (one, other) = differences
        own, opposite = rows[side, pair], rows[1 - side, pair]
        is_head, itself, shape = heads[own] == word, self.hashes[word], lexicon.series[word]
        shared = np.minimum(np.diff(lexicon.bag_words.indptr)[lexicon.bag[own]] - counts[side, pair], 3)
        is_added = counts[1 - side, pair] == 0
        drops = [
            key(1, is_added, shared),
            key(2, is_head, is_added, shape),
            key(3, itself),
            key(4, itself, is_added, is_head),
            key(5, self._ending[word], is_head),
            key(6, itself, np.append(self.hashes, 0)[heads[opposite]]),
        ]
        is_whole = (shared[one] == 0) & (counts.sum(axis=0)[pair[one]] == 2)
        context = 2 * (is_head[one] & is_head[other]) + is_whole
        low, high = np.minimum(word[one], word[other]), np.maximum(word[one], word[other])
        distinct, swap = np.unique(pair_keys(4 * low + context, high), return_inverse=True)
        first, second = split_keys(distinct)
        return Features(np.stack(drops), self.swap_features(first // 4, second, first % 4), swap)

    def swap_features(self, one: Ints, other: Ints, context: Ints) -> Ints:
        """The features of swapping these words. The cores are what is left without their common start and end.

        `context` has 2 if both are heads, plus 1 if each is a whole label. Then their spelling is not seen: among other
        words a new ending is mostly grammar (pancreas, pancreatic), but alone it may be anything (colon, colony).
        """
        shorter = np.minimum(self._length[one], self._length[other]) * (context % 2 == 0)
        start = np.minimum((self._forwards[one] != self._forwards[other]).argmax(axis=1), shorter)
        end = np.minimum((self._backwards[one] != self._backwards[other]).argmax(axis=1), shorter - start)
        sizes = [np.minimum(self._length[word] - start - end, _LONGEST_CORE + 1) for word in (one, other)]
        cores = [
            key(0, *(self._forwards[word, start + i] * (i < size) for i in range(_LONGEST_CORE)))
            * ((np.maximum(*sizes) <= _LONGEST_CORE) & (start + end >= 3))
            for word, size in zip((one, other), sizes, strict=True)
        ]
        core = key(0, np.minimum(*cores), np.maximum(*cores), start > 0, end > 0)
        shapes = self._series[one], self._series[other]
        start, end, known = np.minimum(start, 7), np.minimum(end, 6), self._is_known[one] & self._is_known[other]
        return np.stack(
            [
                swap_key(self.hashes[one], self.hashes[other]),
                key(21, context, np.minimum(*shapes), np.maximum(*shapes), start > 0),
                key(22, self.hashes[one]),
                key(22, self.hashes[other]),
                key(23, core),
                key(24, core, known),
                key(25, start, end, np.minimum(*sizes), np.maximum(*sizes)),
                key(26, start, end // 3, known),
            ]
        )


def _letters(words: list[str]) -> Ints:
    """A row for each word with a byte for each of its first letters, and zeros after them."""
    width = _LETTERS_COMPARED + _LONGEST_CORE
    return (
        np.array(words, f"U{_LETTERS_COMPARED}").astype(f"U{width}").view(np.uint32).astype(np.uint8).reshape(-1, width)
    )
