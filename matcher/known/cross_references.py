"""Evidence from cross-references: one entity cites the other, or both cite the same identifier."""

from collections import defaultdict
from itertools import product

import numpy as np

from matcher.ontology import Ontology
from matcher.ontology.identifiers import identifier_keys
from matcher.pairs import CONFIDENCE, Pairs

XREF = "xref"
SCHEME = "scheme"
# An identifier that joins more pairs, such as a paper's or a broad code, says nothing of any one of them.
_MOST_PAIRS_FOR_AN_IDENTIFIER = 16


def cross_referenced(source: Ontology, target: Ontology) -> Pairs:
    """The pairs in which one entity cites the other, or both cite the same identifier.

    An identifier that joins n pairs gives each the confidence 1/n. `SCHEME` is 0 where one entity cites the other, and
    otherwise numbers the identifier's prefix or host. A pair with several keeps the most direct, then the highest.
    """
    best: dict[tuple[int, int], tuple[bool, float, str]] = {}
    if any(source.cross_references) or any(target.cross_references):
        (left_own, left_cited), (right_own, right_cited) = _holders(source, 0), _holders(target, len(source))
        for left, right in ((left_cited, right_own), (left_own, right_cited), (left_cited, right_cited)):
            is_direct = left is left_own or right is right_own
            for key in left.keys() & right.keys():
                if (count := len(left[key]) * len(right[key])) <= _MOST_PAIRS_FOR_AN_IDENTIFIER:
                    found = is_direct, 1 / count, "" if is_direct else key.replace("/", ":").partition(":")[0] + ":"
                    for pair in product(left[key], right[key]):
                        best[pair] = max(best.get(pair, found), found)
    ends, shares = np.array(list(best), np.int64).reshape(-1, 2), np.array([share for _, share, _ in best.values()])
    scheme = np.unique(["", *(prefix for *_, prefix in best.values())], return_inverse=True)[1][1:]
    return Pairs().including(ends[:, 0], ends[:, 1], **{CONFIDENCE: shares, SCHEME: 1.0 * scheme})


def _holders(ontology: Ontology, start: int) -> tuple[dict[str, set[int]], dict[str, set[int]]]:
    """The entities that have each identifier as their own, and those that cite it."""
    own, cited = defaultdict(set), defaultdict(set)
    for entity, (iri, references) in enumerate(zip(ontology.entities, ontology.cross_references, strict=True), start):
        for key in identifier_keys(iri):
            own[key].add(entity)
        for key in (key for reference in references for key in identifier_keys(reference)):
            cited[key].add(entity)
    return own, cited
