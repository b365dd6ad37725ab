"""The training loop. It knows nothing of what is being learned."""

import copy
import logging
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import torch

from matcher.bert.batches import SampledBatches
from matcher.bert.processes import from_first, gathered, gradient_group, rank, world_size
from matcher.bert.tensors import as_arrays, as_tensors
from matcher.runtime.arrays import Ints
from matcher.runtime.progress import Progress
from matcher.runtime.work import Checkpoint
from matcher.settings import Training

log = logging.getLogger(__name__)

_VALIDATIONS_WHEN_CAPPED = 10
_LEAST_STEPS_BETWEEN_VALIDATIONS = 10


@dataclass(frozen=True)
class Schedule:
    """How many steps to train for, and how often to validate."""

    steps: int
    validate_every: int
    validation_pairs: int | None
    """The most pairs to validate on, or None for all. A cap on the steps of training also caps validation."""

    @classmethod
    def of(cls, examples: int, settings: Training) -> "Schedule":
        """The schedule for this many training examples."""
        epoch = math.ceil(examples / settings.batch_size)
        steps = math.ceil(epoch * settings.epochs)
        interval = max(_LEAST_STEPS_BETWEEN_VALIDATIONS, round(epoch * settings.validate_every))
        if settings.max_steps is None or settings.max_steps >= steps:
            return cls(steps, interval, None)
        interval = max(_LEAST_STEPS_BETWEEN_VALIDATIONS, min(interval, settings.max_steps // _VALIDATIONS_WHEN_CAPPED))
        return cls(settings.max_steps, interval, interval * settings.batch_size // 2)


@dataclass(eq=False)
class Objective:
    """A model, the batches to train it on and the loss to minimise."""

    name: str
    model: torch.nn.Module
    batches: Sequence[Ints] | SampledBatches
    """The examples of each step."""
    loss: Callable[[Ints], torch.Tensor]
    """The mean loss of the given examples, which may be only part of a batch."""
    validation_loss: Callable[[], float] | None
    validate_every: int
    dtype: torch.dtype = torch.float32
    """The type in which the loss is computed."""


def train(
    objective: Objective, settings: Training, seed: int, progress: Progress, checkpoint: Checkpoint | None = None
) -> None:
    """Take one AdamW step for each batch, and leave the model where its validation loss was lowest.

    Several processes share out each batch, so their number changes only the speed and the draws of dropout.
    Only the first touches the checkpoint, so the machines need share no disk.
    """
    model, steps, checkpoint = objective.model, len(objective.batches), checkpoint if rank() == 0 else None
    model.eval()
    state = as_tensors(from_first(checkpoint.load() if checkpoint else None))
    if state:
        model.load_state_dict(state.pop("model"))
        if state["step"] == steps:
            log.info("%s: reusing all %d steps.", objective.name, steps)
            return
        log.info("%s: resuming after step %d of %d.", objective.name, state["step"], steps)
    state = state or {"step": 0, "lowest": math.inf, "best_step": steps, "best": None}
    trainer = _Trainer(objective, settings, state.pop("learner", None))
    for step in progress(range(state["step"] + 1, steps + 1), objective.name):
        # Dropout then depends on the step alone, so a resumed run repeats an unbroken one.
        torch.manual_seed(hash((seed, step, rank())))
        trainer.step(step)
        if step % objective.validate_every == 0 or step == steps:
            model.eval()
            if objective.validation_loss and (found := objective.validation_loss()) < state["lowest"]:
                state.update(lowest=found, best_step=step, best=copy.deepcopy(model.state_dict()))
        if checkpoint and checkpoint.is_due and step < steps:
            checkpoint.save(as_arrays(state | {"step": step, "model": model.state_dict(), "learner": trainer.state()}))
    if state["best"] is not None:
        model.load_state_dict(state["best"])
        log.info("Kept step %d of %d, with validation loss %.4f.", state["best_step"], steps, state["lowest"])
    if checkpoint:
        checkpoint.save(as_arrays({"step": steps, "model": model.state_dict()}))


class _Trainer:
    """The optimiser, the loss scaler and the learning rate, which warms up and then falls linearly."""

    def __init__(self, objective: Objective, settings: Training, state: dict[str, Any] | None) -> None:
        self.objective, self.settings = objective, settings
        self.parameters = [parameter for parameter in objective.model.parameters() if parameter.requires_grad]
        self.optimiser = torch.optim.AdamW(self.parameters, settings.learning_rate, fused=True)
        device = self.parameters[0].device
        # Small gradients vanish in float16 unless the loss is scaled up, and all processes must scale alike.
        self.scaler = torch.amp.GradScaler(device.type, enabled=any(gathered(objective.dtype == torch.float16)))
        if state:
            self.optimiser.load_state_dict(state["optimiser"])
            if state["scaler"]:
                self.scaler.load_state_dict(state["scaler"])
        self.loss: torch.nn.Module = _ShardLoss(objective)
        if world_size() > 1:
            # A static graph allows for weights that the objective never uses, without a search for them at each step.
            group = gradient_group(device)
            self.loss = torch.nn.parallel.DistributedDataParallel(self.loss, process_group=group, static_graph=True)

    def step(self, step: int) -> None:
        """Update the model on one batch. Steps count from 1."""
        objective, optimiser, scaler, steps = self.objective, self.optimiser, self.scaler, len(self.objective.batches)
        warmup = max(1.0, self.settings.warmup_share * steps)
        optimiser.param_groups[0]["lr"] = self.settings.learning_rate * min(step / warmup, 1 - (step - 1) / steps)
        if not objective.model.training:  # Switching visits every layer, which a GPU would have to wait for.
            objective.model.train()
        scaler.scale(self.loss(objective.batches[step - 1])).backward()
        scaler.unscale_(optimiser)
        torch.nn.utils.clip_grad_norm_(self.parameters, 1.0, foreach=True)
        scaler.step(optimiser)
        scaler.update()
        optimiser.zero_grad()

    def state(self) -> dict[str, Any]:
        return {"optimiser": self.optimiser.state_dict(), "scaler": self.scaler.state_dict()}


class _ShardLoss(torch.nn.Module):
    """The loss on this process's shard of a batch, weighted so that the processes' mean is the whole batch's loss."""

    def __init__(self, objective: Objective) -> None:
        super().__init__()
        self.model, self.loss = objective.model, objective.loss

    def forward(self, batch: Ints) -> torch.Tensor:
        shard = batch[rank() :: world_size()]
        # A process with no shard must still take part in the exchange of gradients.
        return self.loss(shard if len(shard) else batch[:1]) * (len(shard) * world_size() / len(batch))
