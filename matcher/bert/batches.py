"""Batches of sequences of similar length, so that little time goes on padding."""

from abc import ABC, abstractmethod

import numpy as np

from matcher.runtime.arrays import Ints

BATCHES_SORTED_TOGETHER = 50


def scoring_batches(lengths: Ints, tokens: int) -> list[Ints]:
    """Split the indices of `lengths` into batches of about `tokens` tokens, the longest sequences first."""
    order, start = np.argsort(-lengths, kind="stable"), 0
    batches: list[Ints] = []
    while start < len(order):
        size = max(1, tokens // int(lengths[order[start]]))
        batches.append(order[start : start + size])
        start += size
    return batches


def training_batches(lengths: Ints, size: int, steps: int, rng: np.random.Generator) -> list[Ints]:
    """Return `steps` batches of up to `size` indices, from as many shuffled epochs as that takes.

    Only a few batches at a time are sorted by length together, so each batch is still close to a random sample.
    """
    batches: list[Ints] = []
    while len(batches) < steps:
        order = rng.permutation(len(lengths))[: (steps - len(batches)) * size]
        for start in range(0, len(order), size * BATCHES_SORTED_TOGETHER):
            pool = order[start : start + size * BATCHES_SORTED_TOGETHER]
            pool = pool[np.argsort(lengths[pool], kind="stable")]
            batches += [pool[i : i + size] for i in rng.permutation(range(0, len(pool), size))]
    return batches


class SampledBatches(ABC):
    """Training batches that are sampled on demand, a chunk of steps at a time, so that memory stays small.

    A batch depends only on the seed and its step, so a resumed run sees the same data as an unbroken one.
    """

    def __init__(self, batch_size: int, steps: int, seed: int) -> None:
        self.batch_size, self.steps, self.seed = batch_size, steps, seed
        self._chunk, self._batches = -1, list[Ints]()

    @abstractmethod
    def sample(self, count: int, chunk: int, rng: np.random.Generator) -> tuple[Ints, Ints]:
        """Draw `count` examples for the chunk with this number. Returns a row for each, and their lengths."""

    def __len__(self) -> int:
        return self.steps

    def __getitem__(self, step: int) -> Ints:
        chunk, place = divmod(step, BATCHES_SORTED_TOGETHER)
        if chunk != self._chunk:
            rng = np.random.default_rng([self.seed, chunk])
            examples, lengths = self.sample(self.batch_size * BATCHES_SORTED_TOGETHER, chunk, rng)
            batches = training_batches(lengths, self.batch_size, BATCHES_SORTED_TOGETHER, rng)
            self._chunk, self._batches = chunk, [examples[batch] for batch in batches]
        return self._batches[place]
