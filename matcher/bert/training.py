"""The training loop. It knows nothing of what is being learned."""

import copy
import logging
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol

import torch

from matcher.arrays import Ints
from matcher.bert.checkpoint import Checkpoint
from matcher.bert.processes import rank, world_size
from matcher.progress import Progress
from matcher.settings import Training

log = logging.getLogger(__name__)

_CHECKS_WHEN_CAPPED = 10
_LEAST_INTERVAL = 10


@dataclass(frozen=True)
class Schedule:
    steps: int
    validate_every: int
    validation_pairs: int | None
    """At most this many, so that a cap on training also caps validation."""

    @classmethod
    def of(cls, examples: int, settings: Training) -> "Schedule":
        epoch = math.ceil(examples / settings.batch_size)
        steps = math.ceil(epoch * settings.epochs)
        interval = max(_LEAST_INTERVAL, round(epoch * settings.validate_every))
        if settings.max_steps is None or settings.max_steps >= steps:
            return cls(steps, interval, None)
        interval = max(_LEAST_INTERVAL, min(interval, settings.max_steps // _CHECKS_WHEN_CAPPED))
        return cls(settings.max_steps, interval, interval * settings.batch_size // 2)


class Batches(Protocol):
    """An array of examples for each step. They may be drawn on demand, but must be the same each time."""

    def __len__(self) -> int: ...
    def __getitem__(self, step: int, /) -> Ints: ...


@dataclass(eq=False)
class Lesson:
    """What is to be learned, and by which model."""

    name: str
    model: torch.nn.Module
    batches: Batches
    loss: Callable[[Ints], torch.Tensor]
    """The mean over some of a batch's examples."""
    validation_loss: Callable[[], float] | None
    validate_every: int


def train(
    lesson: Lesson, settings: Training, seed: int, progress: Progress, checkpoint: Checkpoint | None = None
) -> None:
    """Take one AdamW step for each batch, and leave the model where its validation loss was lowest.

    Several processes share out each batch, so their number changes the speed and not the result.
    """
    model, steps = lesson.model, len(lesson.batches)
    parameters = [parameter for parameter in model.parameters() if parameter.requires_grad]
    optimiser = torch.optim.AdamW(parameters, settings.learning_rate, fused=True)
    state: dict[str, Any] = {"step": 0, "lowest": math.inf, "best_step": steps, "best": None}
    if checkpoint and (saved := checkpoint.load()):
        model.load_state_dict(saved.pop("model"))
        optimiser.load_state_dict(saved.pop("optimiser"))
        state = saved
        log.info("%s: resuming after step %d of %d.", lesson.name, state["step"], steps)
    loss: torch.nn.Module = _Share(lesson)
    if world_size() > 1:
        loss = torch.nn.parallel.DistributedDataParallel(loss, find_unused_parameters=True)
    warmup = max(1.0, settings.warmup_share * steps)
    for step in progress(range(state["step"] + 1, steps + 1), lesson.name):
        # Dropout then depends on the step alone, so a resumed run repeats an unbroken one.
        torch.manual_seed(hash((seed, step, rank())))
        optimiser.param_groups[0]["lr"] = settings.learning_rate * min(step / warmup, 1 - (step - 1) / steps)
        model.train()
        loss(lesson.batches[step - 1]).backward()
        torch.nn.utils.clip_grad_norm_(parameters, 1.0, foreach=True)
        optimiser.step()
        optimiser.zero_grad()
        model.eval()
        validates = step % lesson.validate_every == 0 or step == steps
        if lesson.validation_loss and validates and (found := lesson.validation_loss()) < state["lowest"]:
            state.update(lowest=found, best_step=step, best=copy.deepcopy(model.state_dict()))
        if checkpoint and (checkpoint.is_due or step == steps):
            checkpoint.save(state | {"step": step, "model": model.state_dict(), "optimiser": optimiser.state_dict()})
    if state["best"] is not None:
        model.load_state_dict(state["best"])
        log.info("Kept step %d of %d, with validation loss %.4f.", state["best_step"], steps, state["lowest"])


class _Share(torch.nn.Module):
    """The loss on this process's share of a batch, weighted so that the processes average to the whole batch's."""

    def __init__(self, lesson: Lesson) -> None:
        super().__init__()
        self.model, self.loss = lesson.model, lesson.loss

    def forward(self, batch: Ints) -> torch.Tensor:
        share = batch[rank() :: world_size()]
        # A process with no share must still take part in the exchange of gradients.
        return self.loss(share if len(share) else batch[:1]) * (len(share) * world_size() / len(batch))
