"""A vector for each word. A label is the sum of its words, and a class the sum of its labels."""

import numpy as np
from scipy.sparse import csr_array, diags_array

from matcher.runtime.arrays import Floats, Ints, Mask, Sparse, incidence, numbered, unit, unit_sums
from matcher.settings import Encoder
from matcher.text.lexicon import Lexicon
from matcher.text.words import series

_FIRST_LETTER_WEIGHT = 0.4
_SUBSTITUTE_WEIGHT = 0.5


class WordVectors:
    """The trainable vectors of the words. Each starts from its spelling and that of its known substitutes."""

    def __init__(self, lexicon: Lexicon, substitutes: Sparse, settings: Encoder, rng: np.random.Generator) -> None:
        self.lexicon, self.settings = lexicon, settings
        spelled = _spelling_vectors(lexicon.words, settings.width, rng)
        # A word with many substitutes has many senses, so each of them counts for less.
        damping = diags_array(_SUBSTITUTE_WEIGHT / np.sqrt(np.maximum(substitutes.sum(axis=1), 1)))
        self.start_from(unit(spelled + damping @ (substitutes @ spelled)))

    def start_from(self, vectors: Floats) -> None:
        """Begin training anew from these unit vectors. Each is scaled by its word's IDF, so rare words count more."""
        idf = self.lexicon.idf
        self.start = vectors
        self.values: Floats = vectors * np.sqrt(idf * len(idf) / max(idf.sum(), 1e-9))[:, None]
        self._adagrad = np.full(len(vectors), 0.1, np.float32)

    def state(self) -> list[Floats]:
        """The arrays that `restore` needs."""
        return [self.start, self.values, self._adagrad]

    def restore(self, state: list[Floats]) -> None:
        """Go back to a saved `state`."""
        self.start, self.values, self._adagrad = state

    def step(self, bags: Ints, group: Ints, is_negative: Mask, rate_factor: float = 1) -> None:
        """One Adagrad step on a softmax loss over cosines.

        Row 0 of `bags` holds the queries, row 1 their synonyms, and further rows their hard negatives, which count
        where `is_negative` says so. The synonyms of queries from another `group` serve as soft negatives.
        """
        batch = self.lexicon.bag_words[bags.ravel()]
        seen = np.zeros(len(self.values), bool)
        seen[batch.indices] = True
        used, column = np.flatnonzero(seen), np.cumsum(seen, dtype=batch.indices.dtype)[batch.indices] - 1
        batch = csr_array((batch.data, column, batch.indptr), shape=(bags.size, len(used)))
        encoded = (batch @ self.values[used]).reshape(*bags.shape, -1)
        scale = 1 / (np.sqrt(np.einsum("kbd,kbd->kb", encoded, encoded)) + 1e-9)
        encoded *= scale[..., None]
        query, answer, negative = encoded[0], encoded[1], encoded[2:]

        sharpness, diagonal = 1 / self.settings.temperature, np.diag_indices(len(group))
        soft_cosine, hard_cosine = query @ answer.T, np.einsum("bd,kbd->kb", query, negative)
        counted = group[:, None] != group
        counted[diagonal] = True
        soft, hard = np.exp(sharpness * (soft_cosine - 1)), np.exp(sharpness * (hard_cosine - 1)) * is_negative
        soft *= counted
        total = soft.sum(axis=1) + hard.sum(axis=0)
        soft /= total[:, None]
        hard /= total
        soft[diagonal] -= 1

        gradient = np.empty_like(encoded)
        gradient[0] = soft @ answer + np.einsum("kb,kbd->bd", hard, negative)
        gradient[1] = soft.T @ query
        np.multiply(hard[..., None], query, out=gradient[2:])
        # Backpropagate through the scaling to unit length, which keeps only the part at right angles to each vector.
        encoded *= np.einsum("kbd,kbd->kb", gradient, encoded)[..., None]
        gradient -= encoded
        batch.data = np.repeat(scale.ravel(), np.diff(batch.indptr))
        change = batch.T @ gradient.reshape(bags.size, -1)
        self._adagrad[used] += np.einsum("ij,ij->i", change, change)
        change *= (rate_factor * self.settings.learning_rate / np.sqrt(self._adagrad[used]))[:, None]
        self.values[used] -= change


def _spelling_vectors(words: list[str], width: int, rng: np.random.Generator) -> Floats:
    """A random projection of each word's character n-grams, the rarer ones counting more."""
    grams, word, gram = numbered(map(_grams, words))
    has_gram = incidence(word, gram, (len(words), len(grams)))
    has_gram.data = np.log1p(len(words) / has_gram.sum(axis=0)).astype(np.float32)[has_gram.indices]
    vectors = unit_sums(has_gram, _random((len(grams), width), rng))
    # A lone letter is often an initial, as in "T2" for "thoracic 2", so words lean towards their first letter.
    # The array holds objects: one of strings pads each to the longest, which for a chemical can be thousands long.
    starts = np.array([word if series(word) else word[0] for word in words], object)
    initials, initial = np.unique(starts, return_inverse=True)
    vectors[[len(word) == 1 for word in words]] = 0
    vectors += (_FIRST_LETTER_WEIGHT * unit(_random((len(initials), width), rng)))[initial]
    return unit(vectors, out=vectors)


def _random(shape: tuple[int, int], rng: np.random.Generator) -> Floats:
    values = rng.random(shape, np.float32)
    values -= 0.5
    return values


def _grams(word: str) -> list[str]:
    marked = f"<{word}>"
    if len(word) < 3 or series(word):
        return [marked]
    # Beginnings count extra, because derived forms keep them: trachea, tracheal.
    beginnings = [marked[:end] for end in (5, 6, 7)]
    return [marked, *beginnings, *(marked[i : i + n] for n in (3, 4) for i in range(len(marked) - n + 1))]
