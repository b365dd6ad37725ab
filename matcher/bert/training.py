"""The training loop. It knows nothing of what is being learned."""

import copy
import logging
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol

import torch

from matcher.bert.processes import from_first, gathered, gradient_group, rank, world_size
from matcher.bert.tensors import as_arrays, as_tensors
from matcher.runtime.arrays import Ints
from matcher.runtime.progress import Progress
from matcher.runtime.work import Checkpoint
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
    dtype: torch.dtype = torch.float32
    """In which the loss is computed."""


def train(
    lesson: Lesson, settings: Training, seed: int, progress: Progress, checkpoint: Checkpoint | None = None
) -> None:
    """Take one AdamW step for each batch, and leave the model where its validation loss was lowest.

    Several processes share out each batch, so their number changes only the speed and the draws of dropout.
    Only the first touches the checkpoint, so the machines need share no disk.
    """
    model, steps, checkpoint = lesson.model, len(lesson.batches), checkpoint if rank() == 0 else None
    model.eval()
    state = as_tensors(from_first(checkpoint.load() if checkpoint else None))
    if state:
        model.load_state_dict(state.pop("model"))
        if state["step"] == steps:
            log.info("%s: reusing all %d steps.", lesson.name, steps)
            return
        log.info("%s: resuming after step %d of %d.", lesson.name, state["step"], steps)
    state = state or {"step": 0, "lowest": math.inf, "best_step": steps, "best": None}
    learner = _Learner(lesson, settings, state.pop("learner", None))
    for step in progress(range(state["step"] + 1, steps + 1), lesson.name):
        # Dropout then depends on the step alone, so a resumed run repeats an unbroken one.
        torch.manual_seed(hash((seed, step, rank())))
        learner.step(step)
        if step % lesson.validate_every == 0 or step == steps:
            model.eval()
            if lesson.validation_loss and (found := lesson.validation_loss()) < state["lowest"]:
                state.update(lowest=found, best_step=step, best=copy.deepcopy(model.state_dict()))
        if checkpoint and checkpoint.is_due and step < steps:
            checkpoint.save(as_arrays(state | {"step": step, "model": model.state_dict(), "learner": learner.state()}))
    if state["best"] is not None:
        model.load_state_dict(state["best"])
        log.info("Kept step %d of %d, with validation loss %.4f.", state["best_step"], steps, state["lowest"])
    if checkpoint:
        checkpoint.save(as_arrays({"step": steps, "model": model.state_dict()}))


class _Learner:
    def __init__(self, lesson: Lesson, settings: Training, state: dict[str, Any] | None) -> None:
        self.lesson, self.settings = lesson, settings
        self.parameters = [parameter for parameter in lesson.model.parameters() if parameter.requires_grad]
        self.optimiser = torch.optim.AdamW(self.parameters, settings.learning_rate, fused=True)
        device = self.parameters[0].device
        # Small gradients vanish in float16 unless the loss is scaled up, and all processes must scale alike.
        self.scaler = torch.amp.GradScaler(device.type, enabled=any(gathered(lesson.dtype == torch.float16)))
        if state:
            self.optimiser.load_state_dict(state["optimiser"])
            if state["scaler"]:
                self.scaler.load_state_dict(state["scaler"])
        self.loss: torch.nn.Module = _Share(lesson)
        if world_size() > 1:
            # A static graph allows for weights that the lesson never uses, without a search for them at each step.
            group = gradient_group(device)
            self.loss = torch.nn.parallel.DistributedDataParallel(self.loss, process_group=group, static_graph=True)

    def step(self, step: int) -> None:
        lesson, optimiser, scaler, steps = self.lesson, self.optimiser, self.scaler, len(self.lesson.batches)
        warmup = max(1.0, self.settings.warmup_share * steps)
        optimiser.param_groups[0]["lr"] = self.settings.learning_rate * min(step / warmup, 1 - (step - 1) / steps)
        if not lesson.model.training:  # Switching visits every layer, which a GPU would have to wait for.
            lesson.model.train()
        scaler.scale(self.loss(lesson.batches[step - 1])).backward()
        scaler.unscale_(optimiser)
        torch.nn.utils.clip_grad_norm_(self.parameters, 1.0, foreach=True)
        scaler.step(optimiser)
        scaler.update()
        optimiser.zero_grad()

    def state(self) -> dict[str, Any]:
        return {"optimiser": self.optimiser.state_dict(), "scaler": self.scaler.state_dict()}


class _Share(torch.nn.Module):
    """The loss on this process's share of a batch, weighted so that the processes average to the whole batch's."""

    def __init__(self, lesson: Lesson) -> None:
        super().__init__()
        self.model, self.loss = lesson.model, lesson.loss

    def forward(self, batch: Ints) -> torch.Tensor:
        share = batch[rank() :: world_size()]
        # A process with no share must still take part in the exchange of gradients.
        return self.loss(share if len(share) else batch[:1]) * (len(share) * world_size() / len(batch))
