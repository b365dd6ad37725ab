"""The concepts whose terms are spelled most like a given term."""

from typing import NamedTuple

import numpy as np

from matcher.runtime.arrays import Floats, Ints, Mask, pair_keys
from matcher.ubert.ngrams import NgramIndex
from matcher.ubert.terminology import Terminology

# One concept can have dozens of near-identical terms, so the search must look well past them.
_TERMS_SEARCHED = 96


class Lookalikes(NamedTuple):
    """The rows of a terminology that are spelled like each query, the closest first, as parallel arrays."""

    query: Ints
    row: Ints
    concept: Ints
    cosine: Floats

    @classmethod
    def of(cls, queries: list[str], terminology: Terminology, index: NgramIndex) -> "Lookalikes":
        """Search for the queries in `index`, which must hold the terminology's terms."""
        query, row, cosine = index.nearest(queries, _TERMS_SEARCHED)
        return cls(query, row, terminology.concept[row], cosine)

    def where(self, chosen: Mask) -> "Lookalikes":
        """Only the chosen lookalikes."""
        return Lookalikes(self.query[chosen], self.row[chosen], self.concept[chosen], self.cosine[chosen])

    def best(self, concepts: int, terms: int) -> "Lookalikes":
        """Keep each query's closest `concepts` concepts, and of each of those its closest `terms` terms."""
        _, first, which = np.unique(pair_keys(self.query, self.concept), return_index=True, return_inverse=True)
        term_rank = _rank_in_group(which)
        concept_rank = np.zeros(len(which), np.int64)
        concept_rank[term_rank == 0] = _rank_in_group(self.query[term_rank == 0])
        return self.where((term_rank < terms) & (concept_rank[first][which] < concepts))


def _rank_in_group(groups: Ints) -> Ints:
    """How many earlier items are in each item's group."""
    order, rank = np.argsort(groups, kind="stable"), np.empty(len(groups), np.int64)
    rank[order] = np.arange(len(groups)) - np.searchsorted(groups[order], groups[order])
    return rank
