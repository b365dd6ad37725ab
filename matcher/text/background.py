"""Synonyms borrowed from background ontologies."""

from collections.abc import Sequence
from itertools import accumulate, pairwise

import numpy as np

from matcher.ontology import Label, LabelKind
from matcher.runtime.arrays import best_rival, entries
from matcher.runtime.progress import Progress
from matcher.text.dictionary import Dictionary
from matcher.text.lexicon import Lexicon

# What a shared label counts for, by its kind.
_WEIGHT_BY_LABEL_KIND = np.array([1.0, 0.7, 0.3], np.float32)


def lend_synonyms(
    original: Sequence[tuple[Label, ...]], inputs: int, sizes: Sequence[int], dictionary: Dictionary, progress: Progress
) -> tuple[tuple[Label, ...], ...]:
    """Return every entity's labels, with synonyms from the background added to the inputs' entities.

    An entity gets the labels of the one entity in each background ontology with which it shares the most, unless there
    is a tie. The first `inputs` entities are the inputs'. The background ontologies follow, of the given sizes.
    """
    # A background's related synonyms are too loose: one wrong loan makes two classes share a label.
    exact = (tuple(label for label in group if label.kind <= LabelKind.EXACT) for group in original[inputs:])
    labels = [*original[:inputs], *exact]
    lexicon = Lexicon([labels], dictionary, progress)
    table, trusted = lexicon.labels, lexicon.entity_bags.copy()
    # In reverse order, so that of two labels with one bag the more reliable is written last.
    trusted[table.owner[::-1], lexicon.bag[::-1]] = _WEIGHT_BY_LABEL_KIND[table.kind[::-1]]
    for start, stop in pairwise(accumulate(sizes, initial=inputs)):
        overlap = (trusted[:inputs] @ trusted[start:stop].T).tocsr()
        borrower, lender = entries(overlap)
        clear = overlap.data > best_rival(borrower, overlap.data, 0)
        for own, other in zip(borrower[clear].tolist(), (start + lender[clear]).tolist(), strict=True):
            labels[own] += tuple(label._replace(kind=LabelKind.LENT) for label in labels[other])
    return tuple(labels)
