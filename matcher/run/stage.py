"""What a stage declares, and the check that a list of stages can work."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import partial
from typing import Any

from alignment_format.files import InputError
from matcher.pairs import CONFIDENCE, Pairs
from matcher.run.state import Evidence, Model, Run

Apply = Callable[[Run, Pairs], Pairs]


class Role(Enum):
    """What a stage does to the table of pairs."""

    PREPARE = auto()
    """Readies a model, and leaves the pairs alone."""
    PROPOSE = auto()
    """Chooses the candidates. The pairs that it adds have only the scores that it gives."""
    SCORE = auto()
    """Adds scores, and keeps every pair."""
    WEIGH = auto()
    """Turns the scores into a confidence."""
    RETRAIN = auto()
    """Changes the encoder, and so discards all earlier scores."""
    SELECT = auto()
    """Drops pairs by their confidence. It never sees a pair with a context entity."""
    REFINE = auto()
    """Drops some of the selected pairs."""

    @property
    def drops_pairs(self) -> bool:
        return self in (Role.SELECT, Role.REFINE)


@dataclass(frozen=True, eq=False)
class Stage:
    """One step of matching: a function from the run and a table of pairs to a new table."""

    apply: Apply
    name: str
    role: Role = Role.SCORE
    needs: Collection[str] = ()
    """The scores that every pair must have."""
    gives: Collection[str] = ()
    """The scores that it adds for later stages to read."""
    evidence: Mapping[str, Evidence] = field(default_factory=dict)
    """The scores that it adds for the scorer to weigh."""
    models: Collection[Model] = ()

    @property
    def may_tune(self) -> bool:
        return Model.TUNED_BERT in self.models or Model.JUDGE in self.models


def stage(name: str, role: Role = Role.SCORE, **declared: Any) -> Callable[[Apply], Stage]:
    """A decorator that makes a function a `Stage`. The keywords are `needs`, `gives`, `evidence` and `models`."""
    return partial(Stage, name=name, role=role, **declared)


def check_order(stages: Sequence[Stage], given: Collection[str] = ()) -> None:
    """Raise an error unless each stage gets the scores that it needs, and the last leaves a confidence."""
    complete, evidence = set(given), [score for each in stages for score in each.evidence]
    missed: dict[str, str] = {}  # The scores that some pairs lack, each with the stage that added those pairs.

    def require(scores: Collection[str], user: str) -> None:
        for score in scores:
            if score not in complete:
                cause = f"the pairs that {missed[score]} adds lack" if score in missed else "no earlier stage gives"
                raise InputError(
                    f"In the setting `stages`: {user} needs the score {score!r}, which {cause}. "
                    "Put a stage that gives it in between; docs/architecture.md lists them."
                )

    for each in stages:
        require([*each.needs, *(score for score in evidence if score in missed and each.role is Role.WEIGH)], each.name)
        if each.role in (Role.PROPOSE, Role.RETRAIN):
            missed = {**missed, **dict.fromkeys(complete, each.name)} if each.role is Role.PROPOSE else {}
            complete = set()
        complete.update(each.gives, each.evidence)
    require([CONFIDENCE], "the alignment")
