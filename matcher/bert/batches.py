"""Batches of sequences of similar length, so that little time goes on padding."""

import numpy as np

from matcher.runtime.arrays import Ints

_SORTED_TOGETHER = 50


def scoring_batches(lengths: Ints, tokens: int) -> list[Ints]:
    """Every index once, longest first, in batches of about this many tokens."""
    order, start = np.argsort(-lengths, kind="stable"), 0
    batches: list[Ints] = []
    while start < len(order):
        size = max(1, tokens // int(lengths[order[start]]))
        batches.append(order[start : start + size])
        start += size
    return batches


def training_batches(lengths: Ints, size: int, steps: int, rng: np.random.Generator) -> list[Ints]:
    """Shuffled epochs, cut off after `steps` batches. Sorting stays local, so each batch is still a random draw."""
    batches: list[Ints] = []
    while len(batches) < steps:
        order = rng.permutation(len(lengths))[: (steps - len(batches)) * size]
        for start in range(0, len(order), size * _SORTED_TOGETHER):
            pool = order[start : start + size * _SORTED_TOGETHER]
            pool = pool[np.argsort(lengths[pool], kind="stable")]
            batches += [pool[i : i + size] for i in rng.permutation(range(0, len(pool), size))]
    return batches
