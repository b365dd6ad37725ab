"""Spelling similarity: the cosine of TF-IDF vectors of the character trigrams within words."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np
from scipy.sparse import csr_matrix
from sparse_dot_topn import sp_matmul_topn, zip_sp_matmul_topn

from matcher.runtime.arrays import Floats, Ints, Sparse, entries, incidence

BLOCK = 250_000
"""So many texts are held as vectors at a time."""
_BITS = 20
_MIX = np.uint64(0x9E3779B97F4A7C15)
_PUNCTUATION = re.compile(r"[^\w+]")


class NgramIndex:
    def __init__(self, texts: Sequence[str]) -> None:
        self.texts = texts
        sample = _trigrams(texts[:: -(-len(texts) // BLOCK)])
        frequency = np.bincount(sample.indices, minlength=1 << _BITS)
        self.idf = (np.log((1 + sample.shape[0]) / (1 + frequency)) + 1).astype(np.float32)

    def vectors(self, texts: Sequence[str]) -> Sparse:
        matrix = _trigrams(texts)
        rows, weights = entries(matrix)[0], self.idf[matrix.indices]
        matrix.data = (weights / np.sqrt(np.bincount(rows, weights**2))[rows]).astype(np.float32)
        return matrix

    def cosines(self, left: Sequence[str], right: Sequence[str]) -> Floats:
        return np.asarray(self.vectors(left).multiply(self.vectors(right)).sum(axis=1))

    def nearest(self, queries: Sequence[str], count: int) -> tuple[Ints, Ints, Floats]:
        """Rows of query, text and cosine: up to `count` for each query, the closest first."""
        asked = csr_matrix(self.vectors(queries))
        parts = [sp_matmul_topn(asked, block, top_n=count, sort=True) for block in self._blocks()]
        best = parts[0] if len(parts) == 1 else zip_sp_matmul_topn(count, parts)
        query, text = entries(best)
        order = np.lexsort((text, -best.data, query))
        return query[order], text[order], best.data[order]

    def _blocks(self) -> Iterator["csr_matrix[np.float32]"]:
        yield self._first_block
        yield from map(self._block, range(BLOCK, len(self.texts), BLOCK))

    @cached_property
    def _first_block(self) -> "csr_matrix[np.float32]":
        return self._block(0)

    def _block(self, start: int) -> "csr_matrix[np.float32]":
        return csr_matrix(self.vectors(self.texts[start : start + BLOCK]).T)


def _trigrams(texts: Sequence[str]) -> Sparse:
    """Texts by hashed trigrams."""
    padded = _PUNCTUATION.sub(" ", f" {' '.join(texts)} ")
    letters = np.frombuffer(padded.encode("utf-32-le"), np.uint32).astype(np.uint64)
    rows = np.repeat(np.arange(len(texts)), np.fromiter(map(len, texts), np.int64) + 1)
    middle = np.flatnonzero(letters != ord(" "))
    trigrams = letters[middle - 1] << 42 | letters[middle] << 21 | letters[middle + 1]
    hashes = (trigrams ^ trigrams >> 29) * _MIX >> 64 - _BITS
    return incidence(rows[middle - 1], hashes, (len(texts), 1 << _BITS))
