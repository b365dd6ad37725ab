"""Every label as a bag of stems."""

from collections.abc import Iterable, Sequence
from itertools import chain, pairwise

import numpy as np

from matcher.arrays import Floats, Ints, Mask, Sparse, binary, incidence
from matcher.encoder.words import is_ordinal, stems
from matcher.ontology import Label, LabelTable

# Labels are compared each with each, so only a class's most reliable ones take part.
MAX_LABELS = 64


class Lexicon:
    """Labels with the same stems, in whatever order, share one bag."""

    def __init__(self, labels: Sequence[Iterable[Label]]) -> None:
        self.labels = table = LabelTable(labels, stems, MAX_LABELS)
        texts = _open_compounds([text.split() for text in table.texts])
        self.words = sorted(set(chain.from_iterable(texts)))
        number = {word: i for i, word in enumerate(self.words)}
        text = np.repeat(np.arange(len(texts)), np.fromiter(map(len, texts), np.int64))
        word = np.fromiter(map(number.__getitem__, chain.from_iterable(texts)), np.int64)
        has_word = incidence(text, word, (len(texts), len(self.words)))

        # A bag's hash is the sum of its words', so the hash of a bag less one word is a subtraction away.
        self.word_hash = np.random.default_rng(0).integers(1, 1 << 62, len(self.words))
        self.bag_hash, first, bag = np.unique(
            has_word.astype(np.int64) @ self.word_hash, return_index=True, return_inverse=True
        )
        self.bag: Ints = bag[table.text]
        """The bag of each row of `labels`."""
        self.bag_words: Sparse = has_word[first]
        self.class_bags: Sparse = incidence(table.owner, self.bag, (len(labels), len(first)))
        self.class_words: Sparse = binary(self.class_bags @ self.bag_words)
        self.idf: Floats = np.log((len(labels) + 1) / (self.class_words.sum(axis=0) + 0.5)).astype(np.float32)
        self.is_ordinal: Mask = np.array([is_ordinal(word) for word in self.words], bool)


def _open_compounds(texts: list[list[str]]) -> list[list[str]]:
    """Write "hindbrain" as "hind brain" everywhere, if some label does."""
    words = set(chain.from_iterable(texts))
    bigrams = set(chain.from_iterable(map(pairwise, texts)))
    parts = dict(
        sorted((a + b, (a, b)) for a, b in bigrams if a + b in words and min(len(a), len(b)) > 2 and (a + b).isalpha())
    )
    closed = parts.keys()
    return [
        text if closed.isdisjoint(text) else [p for word in text for p in parts.get(word, (word,))] for text in texts
    ]
