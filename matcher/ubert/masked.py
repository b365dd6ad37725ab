"""Masked language modelling (MLM), on terms and on literature."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
import transformers

from matcher.bert.batches import SampledBatches
from matcher.bert.hub import pretrained
from matcher.bert.model import Bert
from matcher.bert.training import Objective
from matcher.runtime.arrays import Ints

_SHARE_PREDICTED = 0.15
# Of the tokens to predict, these shares become [MASK] and a random token. The rest stay as they are.
_SHARE_MASKED = 0.8
_SHARE_REPLACED = 0.1


class _TextBatches(SampledBatches):
    """Batches of rows (text, seed of its masking). Each corpus gets an equal share of the characters."""

    def __init__(self, corpora: Sequence[Sequence[str]], batch_size: int, steps: int, seed: int) -> None:
        super().__init__(batch_size, steps, seed)
        self.texts = [text for corpus in corpora for text in corpus]
        self.lengths = np.fromiter(map(len, self.texts), np.int64)
        self.counts = np.array([len(corpus) for corpus in corpora])
        self.starts = np.cumsum(self.counts) - self.counts
        self.chances = self.counts / np.add.reduceat(self.lengths, self.starts)

    def sample(self, count: int, chunk: int, rng: np.random.Generator) -> tuple[Ints, Ints]:
        corpus = rng.choice(len(self.counts), count, p=self.chances / self.chances.sum())
        texts = self.starts[corpus] + rng.integers(self.counts[corpus])
        return np.column_stack([texts, rng.integers(1 << 62, size=count)]), self.lengths[texts]


def mask(tokens: Ints, special: Sequence[int], mask_token: int, vocabulary: int, seeds: Ints) -> tuple[Ints, Ints]:
    """Corrupt a batch as BERT does. Returns the new tokens, and 1 at the places to predict.

    Those are 15% of each text's tokens, and at least one.
    """
    corrupted, chosen = tokens.copy(), np.zeros_like(tokens)
    for row, (maskable, seed) in enumerate(zip(~np.isin(tokens, special), seeds.tolist(), strict=True)):
        rng, places = np.random.default_rng(seed), np.flatnonzero(maskable)
        for place in rng.permutation(places)[: max(1, int(_SHARE_PREDICTED * len(places) + rng.random()))]:
            chosen[row, place] = 1
            if (draw := rng.random()) < _SHARE_MASKED + _SHARE_REPLACED:
                corrupted[row, place] = mask_token if draw < _SHARE_MASKED else rng.integers(vocabulary)
    return corrupted, chosen


def mlm_objective(bert: Bert, init: str | None, corpora: Sequence[Sequence[str]], size: int, steps: int) -> Objective:
    """The objective that trains the encoder of `bert` to predict masked tokens. Its head is then thrown away."""
    torch.manual_seed(bert.seed)
    loader = transformers.AutoModelForMaskedLM
    if init:
        model = pretrained(loader.from_pretrained, init, dtype=torch.float32)
    else:
        model = loader.from_config(bert.network.config)
    setattr(model, model.base_model_prefix, bert.network.base_model)
    model.get_output_embeddings().weight = bert.network.get_input_embeddings().weight
    model.to(bert.device)
    batches, tokenizer = _TextBatches(corpora, size, steps, bert.seed), bert.tokenizer

    def loss(batch: Ints) -> torch.Tensor:
        inputs = bert.encode(batches.texts, batch[:, 0])
        tokens, special = inputs["input_ids"], tokenizer.all_special_ids
        masked = mask(tokens.cpu().numpy(), special, tokenizer.mask_token_id, len(tokenizer), batch[:, 1])
        inputs["input_ids"], chosen = (torch.from_numpy(each).to(bert.device) for each in masked)
        places = chosen.nonzero(as_tuple=True)

        def keep_chosen(_: Any, __: Any, output: Any) -> None:
            """Pass only the chosen places on to the head, which costs more than a small encoder does."""
            output.last_hidden_state = output.last_hidden_state[places]

        with model.base_model.register_forward_hook(keep_chosen), bert.mixed_precision():
            logits = model(**inputs).logits
        losses = torch.nn.functional.cross_entropy(logits.float(), tokens[places], reduction="none")
        mean: torch.Tensor = (losses / chosen.sum(1)[places[0]]).sum() / len(batch)
        return mean

    return Objective("Masked language modelling", model, batches, loss, None, steps)
