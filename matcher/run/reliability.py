"""How far an oracle can be trusted, as its answers to probes show. A probe is a question that is not in doubt."""

from dataclasses import dataclass, field

import numpy as np

from matcher.runtime.arrays import Floats

# The oracles that one may meet, as their chances to say yes to a true pair and to a false one. The useful ones err at
# one of these rates either way. The useless ones say yes at one rate, whatever the pair.
_ERRORS, _SHARES_OF_ERRORS = np.array([0.005, 0.05, 0.12, 0.25]), np.array([0.35, 0.25, 0.25, 0.15])
_GUESSES = np.linspace(0.02, 0.98, 9)
_SHARE_OF_USELESS_ORACLES = 0.3
_YES = np.array([*([1 - a, b] for a in _ERRORS for b in _ERRORS), *([x, x] for x in _GUESSES)]).T
_IS_USELESS = _YES[0] == _YES[1]
_PRIOR = np.append(
    np.outer(_SHARES_OF_ERRORS, _SHARES_OF_ERRORS) * (1 - _SHARE_OF_USELESS_ORACLES),
    np.full(len(_GUESSES), _SHARE_OF_USELESS_ORACLES / len(_GUESSES)),
)
_SHARE_OF_WRONG_PROBES = 0.02
_MOST_DOUBT_TO_BE_USEFUL = 0.05
_WIDEST_DOUBT_TO_BE_SETTLED = 0.005


@dataclass
class Reliability:
    asked: int = 0
    counts: Floats = field(default_factory=lambda: np.zeros((2, 2)))
    """A row for the true probes and one for the false: how often the oracle said yes, and how often no."""

    def note(self, is_true: bool, says_yes: bool | None) -> None:
        self.asked += 1
        if says_yes is not None:
            self.counts[int(not is_true), int(not says_yes)] += 1

    @property
    def is_useful(self) -> bool:
        return self._doubt < _MOST_DOUBT_TO_BE_USEFUL

    @property
    def is_settled(self) -> bool:
        """Whether more probes would hardly change `is_useful`."""
        return min(self._doubt, 1 - self._doubt) < _WIDEST_DOUBT_TO_BE_SETTLED

    @property
    def chances_of_yes(self) -> Floats:
        """The chance that the oracle says yes to a true pair, and to a false one."""
        found: Floats = _YES @ self._posterior
        return found

    def describe(self) -> str:
        right, known = int(np.trace(self.counts)), int(self.counts.sum())
        record = f"Of {self.asked} questions that tested it, it answered {known}, and {right} of those rightly"
        verdict = "That is too few to trust it" if 0 < right == known else "That makes it useless"
        return f"{record}." if self.is_useful else f"{record}. {verdict}, so its answers did not count."

    @property
    def _doubt(self) -> float:
        return float(self._posterior[_IS_USELESS].sum())

    @property
    def _posterior(self) -> Floats:
        yes = (1 - _SHARE_OF_WRONG_PROBES) * _YES + _SHARE_OF_WRONG_PROBES * _YES[::-1]
        log_weights = np.log(_PRIOR) + self.counts[:, 0] @ np.log(yes) + self.counts[:, 1] @ np.log1p(-yes)
        found: Floats = np.exp(log_weights - np.logaddexp.reduce(log_weights))
        return found
