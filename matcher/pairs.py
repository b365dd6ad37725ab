"""The table of candidate pairs that flows through the stages."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import numpy as np

from alignment_format.files import InputError
from matcher.runtime.arrays import Floats, Ints, Mask

CONFIDENCE = "confidence"


def pair_keys(source: Ints, target: Ints) -> Ints:
    """One integer for each pair, ordered by source and then target."""
    return source.astype(np.int64) << 32 | target


def split_keys(keys: Ints) -> tuple[Ints, Ints]:
    return keys >> 32, keys & 0xFFFFFFFF


def places_of(keys: Ints, among: Ints) -> Ints:
    """Where each key is among some sorted ones, or -1."""
    if not len(among):
        return np.full(len(keys), -1)
    places = np.minimum(np.searchsorted(among, keys), len(among) - 1)
    return np.where(among[places] == keys, places, -1)


@dataclass(frozen=True)
class Conflict:
    """Why a pair was dropped: with it and the `others`, `unsatisfiable` lies under two disjoint classes.

    A stage reports its conflicts on the table that it returns, with the entities numbered as in the task it was given:

        return replace(pairs.where(keep), conflicts=(Conflict((source, target), c, (a, b), ((s, t),)), ...))

    `explain`, the queue and the report show them from there. Where the user's decisions conflict with each other,
    give the conflict and leave its pair in the table.
    """

    pair: tuple[int, int]
    unsatisfiable: int
    disjoint: tuple[int, int]
    others: tuple[tuple[int, int], ...] = ()
    """The other mappings involved, each as (source, target)."""

    def mirrored(self, number: Callable[[int], int]) -> "Conflict":
        """With source and target swapped, and each entity given its `number` in the mirror image."""
        pair, *others = ((number(target), number(source)) for source, target in (self.pair, *self.others))
        disjoint = number(self.disjoint[0]), number(self.disjoint[1])
        return Conflict(pair, number(self.unsatisfiable), disjoint, tuple(others))


@dataclass(frozen=True, eq=False)
class Pairs:
    """Distinct pairs of classes in order, with named scores. NaN means that a stage did not score the pair."""

    source: Ints = field(default_factory=lambda: np.empty(0, np.int64))
    target: Ints = field(default_factory=lambda: np.empty(0, np.int64))
    scores: Mapping[str, Floats] = field(default_factory=dict)
    conflicts: tuple[Conflict, ...] = ()
    """Found by the stage that returned this table. Tables made from it do not inherit them."""

    def __len__(self) -> int:
        return len(self.source)

    def __getitem__(self, name: str) -> Floats:
        if name not in self.scores:
            raise InputError(f"No earlier stage gives the score {name!r}. Check the order of the `stages` setting.")
        return self.scores[name]

    @property
    def keys(self) -> Ints:
        return pair_keys(self.source, self.target)

    def look_up(self, other: "Pairs") -> Floats:
        """The confidence that `other` gives each of these pairs, or NaN."""
        found = np.full(len(self), np.nan)
        _, here, there = np.intersect1d(self.keys, other.keys, assume_unique=True, return_indices=True)
        found[here] = other[CONFIDENCE][there] if len(other) else 0
        return found

    def scored(self, **scores: Floats) -> "Pairs":
        return Pairs(self.source, self.target, {**self.scores, **scores})

    def where(self, keep: Mask) -> "Pairs":
        return Pairs(self.source[keep], self.target[keep], {name: s[keep] for name, s in self.scores.items()})

    def including(self, source: Ints, target: Ints, **scores: Floats) -> "Pairs":
        """These pairs and the given ones, which bring scores of their own."""
        old, new = self.keys, pair_keys(source, target)
        keys, place = np.unique(np.concatenate([old, new]), return_inverse=True)
        columns = {name: np.full(len(keys), np.nan) for name in (*self.scores, *scores)}
        for given, rows in ((self.scores, place[: len(old)]), (scores, place[len(old) :])):
            for name, values in given.items():
                columns[name][rows] = values
        return Pairs(*split_keys(keys), columns)
