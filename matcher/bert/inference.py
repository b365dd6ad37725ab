"""Running a network over many examples: shared among the processes, and resumable."""

import copy
import logging
from typing import Any, Literal, NamedTuple, Protocol

import numpy as np
import torch

from matcher.bert.processes import from_first, gathered, rank, world_size
from matcher.bert.tokens import Examples
from matcher.runtime.arrays import Floats, Ints
from matcher.runtime.progress import Progress, silent
from matcher.runtime.work import Checkpoint

Pooling = Literal["mean", "cls"]

# Each process works through this many batches before it waits for its device, and for the others.
_ROUND = 16

log = logging.getLogger(__name__)


class Placed(Protocol):
    """A network on its device."""

    network: Any
    dtype: torch.dtype

    def on_device(self, inputs: dict[str, Ints]) -> dict[str, torch.Tensor]: ...


class Questions(NamedTuple):
    examples: Examples
    batches: list[Ints]
    pooling: Pooling | None
    """How each text's vector is made. None asks for each pair's log-odds of being synonyms."""


@torch.inference_mode()
def answer(
    bert: Placed, questions: Questions, progress: Progress = silent, checkpoint: Checkpoint | None = None
) -> Floats:
    """Of several processes, only the first is sure to have all the answers."""
    examples, batches, pooling = questions
    name = "Embedding labels" if pooling else "Scoring label pairs"
    answers = np.zeros((len(examples), bert.network.config.hidden_size) if pooling else len(examples), np.float32)
    done = 0
    if checkpoint and (saved := checkpoint.load()):
        done = saved["batches"]
        answers[np.concatenate(batches[:done])] = saved.pop("answers")
        log.info("%s: reusing %d of %d from the work folder.", name, sum(map(len, batches[:done])), len(examples))
    done, processes = from_first(done), world_size()
    network, pending = _cast(bert.network, bert.dtype), list[tuple[Ints, torch.Tensor]]()
    for number in progress(range(done + 1, len(batches) + 1), name):
        if number % processes == rank():
            batch = batches[number - 1]
            pending.append((batch, _outputs(network, bert.on_device(examples[batch]), pooling)))
        if number % (_ROUND * processes) == 0 or number == len(batches):
            for share in gathered([(batch, found.cpu().numpy()) for batch, found in pending]):
                for batch, values in share:
                    answers[batch] = values
            pending.clear()
            if checkpoint and (checkpoint.is_due or number == len(batches)):
                checkpoint.save({"batches": number, "answers": answers[np.concatenate(batches[:number])]})
    return answers


def _outputs(network: Any, inputs: dict[str, torch.Tensor], pooling: Pooling | None) -> torch.Tensor:
    return pooled(network.base_model, inputs, pooling) if pooling else logits(network, inputs).diff()[:, 0]


def logits(network: Any, inputs: dict[str, torch.Tensor]) -> torch.Tensor:
    found: torch.Tensor = network(**_with_ready_mask(network, inputs)).logits.float()
    return found


def pooled(encoder: Any, inputs: dict[str, torch.Tensor], pooling: Pooling) -> torch.Tensor:
    states: torch.Tensor = encoder(**_with_ready_mask(encoder, inputs)).last_hidden_state.float()
    mask = inputs["attention_mask"][..., None]
    # A view would keep all the states in memory.
    return states[:, 0].clone() if pooling == "cls" else (states * mask).sum(1) / mask.sum(1)


def _with_ready_mask(network: Any, inputs: dict[str, torch.Tensor]) -> dict[str, torch.Tensor]:
    """Given a flat mask, transformers looks whether it hides anything, and so waits for the GPU in every batch."""
    if (network.config.model_type, network.config._attn_implementation) != ("bert", "sdpa"):
        return inputs
    mask = inputs["attention_mask"].bool()
    return inputs | {"attention_mask": mask[:, None, None, :].expand(-1, -1, mask.shape[1], -1)}


def _cast(network: Any, dtype: torch.dtype) -> Any:
    """Casting a copy once is quicker than autocast, and keeps the trained weights exact.

    The head stays in float32: BERTMap ranks pairs by probabilities too close to 1 for 16 bits to tell apart.
    """
    if dtype == torch.float32:
        return network
    network = copy.deepcopy(network)
    for name, layer in network.named_modules():
        if any(True for _ in layer.parameters(recurse=False)):
            if "pooler" in name or "classifier" in name:
                layer.register_forward_pre_hook(lambda _, inputs: tuple(each.float() for each in inputs))
            else:
                layer.to(dtype)
    return network
