"""Running a network over many examples: shared among the processes, and resumable."""

import copy
import logging
from typing import Any, Literal, Protocol

import numpy as np
import torch

from matcher.bert.batches import scoring_batches
from matcher.bert.processes import from_first, gathered, rank, world_size
from matcher.bert.tokens import Examples
from matcher.runtime.arrays import Floats, Ints
from matcher.runtime.progress import Progress, silent
from matcher.runtime.work import Checkpoint

Pooling = Literal["mean", "cls"]

# Each process works through this many batches before it waits for its device, and for the others.
_BATCHES_BETWEEN_SYNCS = 16

log = logging.getLogger(__name__)


class Model(Protocol):
    """What inference needs of a `Bert`."""

    network: Any
    dtype: torch.dtype
    batch_tokens: int

    def on_device(self, inputs: dict[str, Ints]) -> dict[str, torch.Tensor]: ...


@torch.inference_mode()
def predict(
    bert: Model,
    examples: Examples,
    pooling: Pooling | None,
    progress: Progress = silent,
    checkpoint: Checkpoint | None = None,
) -> Floats:
    """Return each pair's log-odds of being synonyms or, given a `pooling`, each text's vector.

    The processes take turns at the batches, whose size the first sets. Only the first is sure to have all the outputs.
    """
    batches = scoring_batches(examples.lengths, from_first(bert.batch_tokens))
    name = "Embedding labels" if pooling else "Scoring label pairs"
    outputs = np.zeros((len(examples), bert.network.config.hidden_size) if pooling else len(examples), np.float32)
    done = 0
    if checkpoint and (saved := checkpoint.load()):
        done = saved["batches"]
        outputs[np.concatenate(batches[:done])] = saved.pop("answers")
        log.info("%s: reusing %d of %d from the work folder.", name, sum(map(len, batches[:done])), len(examples))
    done, processes = from_first(done), world_size()
    network, pending = _cast(bert.network, bert.dtype), list[tuple[Ints, torch.Tensor]]()
    for number in progress(range(done + 1, len(batches) + 1), name):
        if number % processes == rank():
            batch = batches[number - 1]
            pending.append((batch, _forward(network, bert.on_device(examples[batch]), pooling)))
        if number % (_BATCHES_BETWEEN_SYNCS * processes) == 0 or number == len(batches):
            for share in gathered([(batch, found.cpu().numpy()) for batch, found in pending]):
                for batch, values in share:
                    outputs[batch] = values
            pending.clear()
            if checkpoint and (checkpoint.is_due or number == len(batches)):
                checkpoint.save({"batches": number, "answers": outputs[np.concatenate(batches[:number])]})
    return outputs


def _forward(network: Any, inputs: dict[str, torch.Tensor], pooling: Pooling | None) -> torch.Tensor:
    return pooled(network.base_model, inputs, pooling) if pooling else log_odds(logits(network, inputs))


def log_odds(found: torch.Tensor) -> torch.Tensor:
    """The log-odds of the class "synonym", which is the second, given the `logits`."""
    return found[:, 1] - torch.cat([found[:, :1], found[:, 2:]], dim=1).logsumexp(dim=1)


def logits(network: Any, inputs: dict[str, torch.Tensor]) -> torch.Tensor:
    """The output of the classification head for a batch, in float32."""
    found: torch.Tensor = network(**_with_ready_mask(network, inputs)).logits.float()
    return found


def pooled(encoder: Any, inputs: dict[str, torch.Tensor], pooling: Pooling) -> torch.Tensor:
    """One vector for each text of a batch: the last layer's [CLS] vector, or the mean of its token vectors."""
    states: torch.Tensor = encoder(**_with_ready_mask(encoder, inputs)).last_hidden_state.float()
    mask = inputs["attention_mask"][..., None]
    # A view would keep all the states in memory.
    return states[:, 0].clone() if pooling == "cls" else (states * mask).sum(1) / mask.sum(1)


def _with_ready_mask(network: Any, inputs: dict[str, torch.Tensor]) -> dict[str, torch.Tensor]:
    """The inputs with the attention mask expanded to four dimensions, for a BERT that uses fused attention.

    Given a flat mask, transformers checks whether it hides anything, and so waits for the GPU in every batch.
    """
    if (network.config.model_type, network.config._attn_implementation) != ("bert", "sdpa"):
        return inputs
    mask = inputs["attention_mask"].bool()
    return inputs | {"attention_mask": mask[:, None, None, :].expand(-1, -1, mask.shape[1], -1)}


def _cast(network: Any, dtype: torch.dtype) -> Any:
    """A copy of the network in `dtype`, or the network itself for float32.

    Casting a copy once is quicker than autocast, and keeps the trained weights exact. The head stays in float32:
    BERTMap ranks pairs by probabilities too close to 1 for 16 bits to tell apart.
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
