"""Training, validation and test concepts."""

from typing import NamedTuple

import numpy as np
from scipy.sparse.csgraph import connected_components

from alignment_format.files import InputError
from matcher.runtime.arrays import Ints, incidence
from matcher.ubert.terminology import Terminology

_LEAST_FAMILIES, _MOST_HELD_OUT = 20, 20_000
_LARGEST_HELD_OUT_FAMILY = 20


class Split(NamedTuple):
    training: Terminology
    validation: Terminology
    test: Terminology


def families(terminology: Terminology) -> Ints:
    """A number for each concept, the same for concepts that shared terms join."""
    owner, size = np.empty(len(terminology.texts), np.int64), len(terminology.identifiers)
    owner[terminology.text] = terminology.concept
    family: Ints = connected_components(incidence(terminology.concept, owner[terminology.text], (size, size)))[1]
    return family


def split(terminology: Terminology, share: float, rng: np.random.Generator) -> Split:
    """Two ontologies can hold one concept under two identifiers, so a family stays together: no term is shared."""
    family = families(terminology)
    has_synonyms = np.bincount(family, np.bincount(terminology.concept) > 1) > 0
    eligible = rng.permutation(np.flatnonzero(has_synonyms & (np.bincount(family) <= _LARGEST_HELD_OUT_FAMILY)))
    if len(eligible) < _LEAST_FAMILIES:
        raise InputError(
            f"Only {len(eligible)} unrelated concepts have more than one term, and pretraining needs "
            f"{_LEAST_FAMILIES}. Give a larger terminology, or check the filters and the label properties."
        )
    count = int(np.clip(share * len(eligible), 2, _MOST_HELD_OUT))
    part = np.zeros(len(has_synonyms), np.int8)
    part[eligible[:count]], part[eligible[count : 2 * count]] = 1, 2
    return Split(*(terminology.where(part[family][terminology.concept] == number) for number in range(3)))
