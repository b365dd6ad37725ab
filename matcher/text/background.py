"""Synonyms borrowed from background ontologies."""

from collections.abc import Sequence
from itertools import accumulate, pairwise

import numpy as np

from matcher.ontology import Label, LabelKind
from matcher.runtime.arrays import best_rival, entries
from matcher.runtime.progress import Progress
from matcher.text.lexicon import Lexicon

# What a shared label counts for, by its kind.
_TRUST = np.array([1.0, 0.7, 0.3], np.float32)


def lend_synonyms(
    original: Sequence[tuple[Label, ...]], inputs: int, sizes: Sequence[int], progress: Progress
) -> tuple[tuple[Label, ...], ...]:
    """Every class's labels. An input class that matches one background class best also gets that class's.

    The first `inputs` classes are the inputs', and the background ontologies follow, of the given sizes.
    """
    # A background's related synonyms are too loose: one wrong loan makes two classes share a label.
    exact = (tuple(label for label in group if label.kind <= LabelKind.EXACT) for group in original[inputs:])
    labels = [*original[:inputs], *exact]
    lexicon = Lexicon(labels, progress)
    table, trusted = lexicon.labels, lexicon.class_bags.copy()
    # Backwards, so that of two labels with one bag the more reliable is written last.
    trusted[table.owner[::-1], lexicon.bag[::-1]] = _TRUST[table.kind[::-1]]
    for start, stop in pairwise(accumulate(sizes, initial=inputs)):
        overlap = (trusted[:inputs] @ trusted[start:stop].T).tocsr()
        borrower, lender = entries(overlap)
        clear = overlap.data > best_rival(borrower, overlap.data, 0)
        for own, other in zip(borrower[clear].tolist(), (start + lender[clear]).tolist(), strict=True):
            labels[own] += tuple(label._replace(kind=LabelKind.LENT) for label in labels[other])
    return tuple(labels)
