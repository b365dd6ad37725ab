"""The scorer's shipped weights: small networks from named scores to log-odds. `benchmarks/fit_scorer.py` fits them."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path

import msgspec
import numpy as np

from matcher.runtime.arrays import Floats, Ints

WEIGHTS = Path(__file__).with_name("weights.json")
MISSING = "no_"
"""Before a score's name, this names the input that is 1 for the pairs that lack the score."""
_PAIRS_IN_A_BLOCK = 1 << 16


class Input(msgspec.Struct, frozen=True):
    """How a network reads one score. Outside the range that the fit saw, the score counts as at its edge."""

    low: float
    high: float
    centre: float
    spread: float
    weights: list[float]
    """For the output, and then for each hidden unit."""


class Network(msgspec.Struct, frozen=True):
    """A linear model plus one layer of tanh units. The fit keeps it monotonic in every score that has a direction."""

    inputs: dict[str, Input]
    biases: list[float]
    """Of the output, and then of each hidden unit."""
    outputs: list[float]
    """The weight of each hidden unit."""

    def standardised(self, scores: Mapping[str, Floats], rows: slice | Ints) -> Floats:
        """A column for each input, with these rows of the scores. A missing score is 0."""
        size = len(next(iter(scores.values()))[rows])
        table = np.zeros((len(self.inputs), size), np.float32)
        for column, (name, own) in zip(table, self.inputs.items(), strict=True):
            value = scores[base][rows] if (base := name.removeprefix(MISSING)) in scores else np.full(size, np.nan)
            value = value if base == name else np.isnan(value)
            np.copyto(column, (np.clip(value, own.low, own.high) - own.centre) / own.spread, where=~np.isnan(value))
        return table.T

    def linear(self, weights: list[float]) -> "Network":
        """A network that reads its inputs as this one does, and has only these weights for them."""
        changed = zip(self.inputs.items(), weights, strict=True)
        return Network({name: msgspec.structs.replace(own, weights=[w]) for (name, own), w in changed if w}, [0.0], [])

    def __call__(self, scores: Mapping[str, Floats]) -> Floats:
        """The log-odds of each pair."""
        weights = np.array([each.weights for each in self.inputs.values()], np.float32).reshape(-1, len(self.biases))
        found = np.zeros(len(next(iter(scores.values()))))
        for start in range(0, len(found), _PAIRS_IN_A_BLOCK):
            rows = slice(start, start + _PAIRS_IN_A_BLOCK)
            sums = self.standardised(scores, rows) @ weights + np.array(self.biases, np.float32)
            found[rows] = sums[:, 0] + np.tanh(sums[:, 1:]) @ np.array(self.outputs, np.float32)
        return found


@cache
def shipped(path: Path = WEIGHTS) -> dict[str, Network]:
    """The networks of a file by name. The scorer's are `prior`, `rivalry`, and one for each score that revises."""
    return msgspec.json.decode(path.read_bytes(), type=dict[str, Network])
