"""The relation model, and its file.

A differing word is harmless if it can be dropped, or swapped for one of the other label's. Each of these has log-odds,
which are the sum of its features' weights. Two labels mean the same if all their differing words are harmless. If they
do not, further weights say whether one is narrower or they are just different.
"""

import io
import zipfile
import zlib
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np
from scipy.sparse import csr_array

from alignment_format.files import InputError, local_path, open_input
from matcher.relations.features import Features, Spelling
from matcher.runtime.arrays import Floats, Ints, Sparse, places_of
from matcher.text.dictionary import Dictionary
from matcher.text.differences import Differences

SHIPPED = Path(__file__).with_name("relations.npz")
STEPS_IN_A_UNIT = 10
"""Weights are stored as whole numbers of this fraction of a unit of log-odds."""
_FORMAT_VERSION = 1


class Judgement(NamedTuple):
    """What the model makes of some differences."""

    harmless: Floats
    """For each differing word, the log-odds that it leaves the meaning the same."""
    directions: Floats
    """If a pair's labels differ in meaning: the probabilities that the left is narrower, is broader, or is neither."""


@dataclass(frozen=True, eq=False)
class RelationModel:
    dictionary: Dictionary
    known: Ints
    """The sorted hashes of the words of general English, and of the terminologies' names."""
    keys: Ints
    """The features that have weights, sorted."""
    weights: Ints
    """A row for each key: its weights for "harmless", for "this word's label is narrower", and for "different"."""
    substitutes: Ints
    """Rows of the hashes of two words, and the chance in 100 that one can stand for the other."""

    def judge(self, differences: Differences, features: Features) -> Judgement:
        """Judge the differences between some pairs of labels."""
        drops, swaps = self.summed(features.drops), self.summed(features.swaps)[features.swap, 0]
        return Judgement(np.log(odds_of_words(differences, drops[:, 0], swaps)), directions(differences, drops))

    def summed(self, features: Ints) -> Floats:
        """The sum of the weights of each column of features."""
        total = np.zeros((features.shape[1], self.weights.shape[1]), np.float32)
        for row in features:
            distinct, which = np.unique(row, return_inverse=True)  # Sorted keys are looked up several times as fast.
            places = places_of(distinct, self.keys)
            total += (self.weights[places] * (places >= 0)[:, None]).take(which, axis=0)
        return total / np.float32(STEPS_IN_A_UNIT)

    def substitutes_among(self, spelling: Spelling) -> Sparse:
        """A matrix of some words by the same words, with the chance that one can stand for the other."""
        order = np.argsort(spelling.hashes)
        one, other = places_of(self.substitutes[:, :2].T, spelling.hashes[order])
        both = (one >= 0) & (other >= 0)
        chance = self.substitutes[both, 2].astype(np.float32) / 100
        matrix = csr_array((chance, (order[one[both]], order[other[both]])), (len(order), len(order)))
        both_ways: Sparse = (matrix + matrix.T).tocsr()
        return both_ways

    def to_bytes(self) -> bytes:
        """The model as a NumPy archive, which holds only numbers and text."""
        np.savez_compressed(
            stream := io.BytesIO(),
            version=_FORMAT_VERSION,
            dictionary=np.frombuffer(msgspec.json.encode(self.dictionary, order="sorted"), np.uint8),
            known=np.diff(self.known, prepend=np.uint32(0)),
            keys=np.diff(self.keys, prepend=np.uint32(0)),
            weights=np.ascontiguousarray(self.weights.T),
            substitutes=np.ascontiguousarray(self.substitutes.T),
        )
        return stream.getvalue()


def odds_of_words(differences: Differences, drops: Floats, swaps: Floats) -> Floats:
    """The odds that each differing word is harmless, given the log-odds of dropping it and of each swap."""
    by_swap = np.exp(swaps)
    odds: Floats = np.exp(drops) + sum(np.bincount(entry, by_swap, len(drops)) for entry in differences.swaps)
    return odds


def directions(differences: Differences, drops: Floats) -> Floats:
    """`Judgement.directions`, given the summed weights of each differing word."""
    log_odds = np.vstack([differences.totals(drops[:, 1]), differences.totals(drops[:, 2]).sum(axis=0)])
    odds = np.exp(log_odds - log_odds.max(axis=0))
    shares: Floats = odds / odds.sum(axis=0)
    return shares


def load_relation_model(name: str) -> RelationModel:
    """The model in a file that `synomap learn` wrote or, for an empty name, the one that comes with the package."""
    path = local_path(name) if name else SHIPPED
    with open_input(path) as stream:
        return _read(path, stream.read())


@lru_cache(maxsize=1)
def _read(path: Path, content: bytes) -> RelationModel:
    try:
        stored = np.lib.npyio.NpzFile(io.BytesIO(content))
        if stored["version"] > _FORMAT_VERSION:
            raise InputError(f"{path} was written by a later synomap. Upgrade, or run `synomap learn` again.")
        dictionary = msgspec.json.decode(stored["dictionary"].tobytes(), type=Dictionary)
        known, keys = (np.cumsum(stored[name], dtype=np.uint32) for name in ("known", "keys"))
        return RelationModel(dictionary, known, keys, stored["weights"].T.copy(), stored["substitutes"].T)
    except (zipfile.BadZipFile, zlib.error, msgspec.DecodeError, KeyError) as error:
        raise InputError(f"{path} is no relation model, or is damaged. `synomap learn` makes one.") from error
