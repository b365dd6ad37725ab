"""Training, validation and test concepts."""

from typing import NamedTuple

import numpy as np
from scipy.sparse.csgraph import connected_components

from alignment_format.files import InputError
from matcher.runtime.arrays import Ints, incidence
from matcher.ubert.terminology import Terminology

_LEAST_FAMILIES = 20
_MOST_FAMILIES_HELD_OUT = 20_000
_LARGEST_HELD_OUT_FAMILY = 20


class Split(NamedTuple):
    """Three parts of a terminology that share no concept and no term."""

    training: Terminology
    validation: Terminology
    test: Terminology


def families(terminology: Terminology) -> Ints:
    """Each concept's family: its connected component, where concepts that share a term are connected."""
    owner, size = np.empty(len(terminology.texts), np.int64), len(terminology.identifiers)
    owner[terminology.text] = terminology.concept
    family: Ints = connected_components(incidence(terminology.concept, owner[terminology.text], (size, size)))[1]
    return family


def split(terminology: Terminology, share: float, rng: np.random.Generator) -> Split:
    """Hold out about `share` of the families with synonyms for validation, and as many for the test.

    A family stays together, because two ontologies can hold one concept under two identifiers.
    """
    family = families(terminology)
    has_synonyms = np.bincount(family, np.bincount(terminology.concept) > 1) > 0
    eligible = rng.permutation(np.flatnonzero(has_synonyms & (np.bincount(family) <= _LARGEST_HELD_OUT_FAMILY)))
    if len(eligible) < _LEAST_FAMILIES:
        raise InputError(
            f"Only {len(eligible)} unrelated concepts have more than one term, and pretraining needs "
            f"{_LEAST_FAMILIES}. Give a larger terminology, or check the filters and the label properties."
        )
    count = int(np.clip(share * len(eligible), 2, _MOST_FAMILIES_HELD_OUT))
    part = np.zeros(len(has_synonyms), np.int8)
    part[eligible[:count]], part[eligible[count : 2 * count]] = 1, 2
    return Split(*(terminology.where(part[family][terminology.concept] == number) for number in range(3)))
