"""The table of candidate pairs that flows through the stages."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from alignment_format import Correspondence, InputError
from matcher.runtime.arrays import Floats, Ints, Mask, best_rival, pair_keys, split_keys

CONFIDENCE = "confidence"


class Conflict(NamedTuple):
    """With `mapping` and the `others`, the class `unsatisfiable` lies under the two `disjoint` classes.

    A stage reports its conflicts on the table that it returns: `replace(pairs.where(keep), conflicts=...)`. Where the
    user's decisions conflict with each other, it gives the conflict and leaves the pair in the table.
    """

    mapping: Correspondence
    unsatisfiable: str
    disjoint: tuple[str, str]
    others: tuple[Correspondence, ...] = ()
    reason: str = ""
    """The same in a sentence, with labels."""

    def describe(self, name: Callable[[str], str], with_mapping: bool = True) -> str:
        """The conflict in a sentence, given how to name an IRI. Without its mapping, the sentence calls that "it"."""
        own, *others = (f"{name(c.source)} {c.relation} {name(c.target)}" for c in (self.mapping, *self.others))
        if others:
            together = " and ".join(others)
            own = f"{own}, together with {together}," if with_mapping else f"Together with {together}, it"
        one, other = map(name, self.disjoint)
        place = f"both {one} and {other}, which are disjoint"
        if self.disjoint[0] == self.disjoint[1]:
            place = f"{one}, which can have no members"
        return f"{own if others or with_mapping else 'It'} puts {name(self.unsatisfiable)} under {place}."


@dataclass(frozen=True, eq=False)
class Pairs:
    """Distinct pairs of entities in order, with named scores. NaN means that a stage did not score the pair."""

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

    @classmethod
    def joined(cls, parts: "Sequence[Pairs]") -> "Pairs":
        """Tables with the same scores, end to end."""
        scores = {name: np.concatenate([each[name] for each in parts]) for name in parts[0].scores}
        source, target = np.concatenate([[each.source, each.target] for each in parts], axis=1)
        return cls(source, target, scores)

    def among(self, other: "Pairs") -> Mask:
        """Whether `other` has each of these pairs."""
        return np.isin(self.keys, other.keys)

    def rivals(self, score: Floats, floor: float) -> tuple[Floats, Floats]:
        """For each pair, the best score among the other pairs of each of its entities: the higher, and the lower."""
        left, right = best_rival(self.source, score, floor), best_rival(self.target, score, floor)
        return np.maximum(left, right), np.minimum(left, right)

    def sorted(self) -> "Pairs":
        return Pairs().including(self.source, self.target, **self.scores)

    def renumbered(self, number: Callable[[Ints], Ints]) -> "Pairs":
        """The pairs with other numbers for their entities, each in its place."""
        return Pairs(number(self.source), number(self.target), self.scores)

    def look_up(self, other: "Pairs") -> Floats:
        """The confidence that `other` gives each of these pairs, or NaN."""
        found = np.full(len(self), np.nan)
        _, here, there = np.intersect1d(self.keys, other.keys, assume_unique=True, return_indices=True)
        found[here] = other[CONFIDENCE][there] if len(other) else 0
        return found

    def scored(self, **scores: Floats) -> "Pairs":
        return Pairs(self.source, self.target, {**self.scores, **scores})

    def roughly_scored(self, **scores: Floats) -> "Pairs":
        """As `scored`, in single precision. That is enough for evidence, of which there are dozens of columns."""
        return self.scored(**{name: values.astype(np.float32) for name, values in scores.items()})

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
