"""Spelling similarity: the cosine of TF-IDF vectors of the character trigrams within words."""

import re
from collections.abc import Sequence
from functools import cached_property

import numpy as np
from scipy.sparse import csr_matrix
from sparse_dot_topn import sp_matmul_topn, zip_sp_matmul_topn

from matcher.runtime.arrays import Floats, Ints, Sparse, entries, incidence

TEXTS_IN_A_BLOCK = 250_000
"""This many texts are held as vectors at a time."""
_HASH_BITS = 20
_HASH_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_PUNCTUATION = re.compile(r"[^\w+]")


class NgramIndex:
    """Finds the texts that are spelled most like a query. Only the first block of vectors is kept in memory."""

    def __init__(self, texts: Sequence[str]) -> None:
        self.texts = texts
        sample = _trigrams(texts[:: -(-len(texts) // TEXTS_IN_A_BLOCK)])
        frequency = np.bincount(sample.indices, minlength=1 << _HASH_BITS)
        self.idf = (np.log((1 + sample.shape[0]) / (1 + frequency)) + 1).astype(np.float32)

    def vectors(self, texts: Sequence[str]) -> Sparse:
        """Each text's TF-IDF vector, of unit length."""
        matrix = _trigrams(texts)
        rows, weights = entries(matrix)[0], self.idf[matrix.indices]
        matrix.data = (weights / np.sqrt(np.bincount(rows, weights**2))[rows]).astype(np.float32)
        return matrix

    def cosines(self, left: Sequence[str], right: Sequence[str]) -> Floats:
        """The cosine of each text in `left` with the one at the same place in `right`."""
        return np.asarray(self.vectors(left).multiply(self.vectors(right)).sum(axis=1))

    def nearest(self, queries: Sequence[str], count: int) -> tuple[Ints, Ints, Floats]:
        """Up to `count` texts for each query, the closest first, as arrays of query, text and cosine."""
        asked = csr_matrix(self.vectors(queries))
        blocks = (self._block(i) if i else self._first_block for i in range(0, len(self.texts), TEXTS_IN_A_BLOCK))
        parts = [sp_matmul_topn(asked, block, top_n=count, sort=True) for block in blocks]
        best = parts[0] if len(parts) == 1 else zip_sp_matmul_topn(count, parts)
        query, text = entries(best)
        order = np.lexsort((text, -best.data, query))
        return query[order], text[order], best.data[order]

    @cached_property
    def _first_block(self) -> "csr_matrix[np.float32]":
        return self._block(0)

    def _block(self, start: int) -> "csr_matrix[np.float32]":
        return csr_matrix(self.vectors(self.texts[start : start + TEXTS_IN_A_BLOCK]).T)


def _trigrams(texts: Sequence[str]) -> Sparse:
    """A matrix of texts by hashed trigrams, with 1 where a text has one."""
    padded = _PUNCTUATION.sub(" ", f" {' '.join(texts)} ")
    letters = np.frombuffer(padded.encode("utf-32-le"), np.uint32).astype(np.uint64)
    rows = np.repeat(np.arange(len(texts)), np.fromiter(map(len, texts), np.int64) + 1)
    middle = np.flatnonzero(letters != ord(" "))
    trigrams = letters[middle - 1] << 42 | letters[middle] << 21 | letters[middle + 1]
    hashes = (trigrams ^ trigrams >> 29) * _HASH_MULTIPLIER >> 64 - _HASH_BITS
    return incidence(rows[middle - 1], hashes, (len(texts), 1 << _HASH_BITS))
