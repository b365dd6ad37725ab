"""The training loop. It knows nothing of what is being learned."""

import logging
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import torch

from matcher.arrays import Ints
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


def train(
    model: torch.nn.Module,
    batches: Sequence[Ints],
    loss: Callable[[Ints], torch.Tensor],
    validation_loss: Callable[[], float] | None,
    validate_every: int,
    settings: Training,
    progress: Progress,
) -> None:
    """Take one AdamW step for each batch, and leave the model at the checkpoint with the lowest validation loss."""
    parameters = [parameter for parameter in model.parameters() if parameter.requires_grad]
    optimiser = torch.optim.AdamW(parameters, settings.learning_rate, fused=True)
    steps, warmup = len(batches), max(1.0, settings.warmup_share * len(batches))
    lowest, best_step, best = math.inf, steps, None
    for step in progress(range(1, steps + 1), "Fine-tuning"):
        optimiser.param_groups[0]["lr"] = settings.learning_rate * min(step / warmup, 1 - (step - 1) / steps)
        model.train()
        loss(batches[step - 1]).backward()
        torch.nn.utils.clip_grad_norm_(parameters, 1.0, foreach=True)
        optimiser.step()
        optimiser.zero_grad()
        model.eval()
        if validation_loss and (step % validate_every == 0 or step == steps) and (found := validation_loss()) < lowest:
            lowest, best_step = found, step
            best = {name: tensor.clone() for name, tensor in model.state_dict().items()}
    if best is not None:
        model.load_state_dict(best)
        log.info("Kept step %d of %d, with validation loss %.4f.", best_step, steps, lowest)
