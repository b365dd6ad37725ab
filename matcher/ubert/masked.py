"""Masked language modelling (MLM), on terms and on literature."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
import transformers

from matcher.bert.batches import training_batches
from matcher.bert.hub import pretrained
from matcher.bert.model import Bert
from matcher.bert.training import Lesson
from matcher.runtime.arrays import Ints

_CHOSEN, _MASKED, _REPLACED = 0.15, 0.8, 0.1
_STEPS_SORTED_TOGETHER = 50


class _Texts:
    """Batches of (text, seed of its masking). Each corpus gets an equal share of the characters."""

    def __init__(self, corpora: Sequence[Sequence[str]], size: int, steps: int, seed: int) -> None:
        self.texts = [text for corpus in corpora for text in corpus]
        self.lengths = np.fromiter(map(len, self.texts), np.int64)
        self.size, self.steps, self.seed = size, steps, seed
        self.counts = np.array([len(corpus) for corpus in corpora])
        self.starts = np.cumsum(self.counts) - self.counts
        self.chances = self.counts / np.add.reduceat(self.lengths, self.starts)
        self._round, self._batches = -1, list[Ints]()

    def __len__(self) -> int:
        return self.steps

    def __getitem__(self, step: int) -> Ints:
        number, place = divmod(step, _STEPS_SORTED_TOGETHER)
        if number != self._round:
            rng, count = np.random.default_rng([self.seed, number]), self.size * _STEPS_SORTED_TOGETHER
            corpus = rng.choice(len(self.counts), count, p=self.chances / self.chances.sum())
            texts = self.starts[corpus] + rng.integers(self.counts[corpus])
            examples = np.column_stack([texts, rng.integers(1 << 62, size=count)])
            batches = training_batches(self.lengths[texts], self.size, _STEPS_SORTED_TOGETHER, rng)
            self._round, self._batches = number, [examples[batch] for batch in batches]
        return self._batches[place]


def mask(tokens: Ints, special: Sequence[int], mask_token: int, vocabulary: int, seeds: Ints) -> tuple[Ints, Ints]:
    """BERT's corruption of a batch, and 1 at the places to predict: 15% of each text's tokens, and at least one."""
    corrupted, chosen = tokens.copy(), np.zeros_like(tokens)
    for row, (maskable, seed) in enumerate(zip(~np.isin(tokens, special), seeds.tolist(), strict=True)):
        rng, places = np.random.default_rng(seed), np.flatnonzero(maskable)
        for place in rng.permutation(places)[: max(1, int(_CHOSEN * len(places) + rng.random()))]:
            chosen[row, place] = 1
            if (draw := rng.random()) < _MASKED + _REPLACED:
                corrupted[row, place] = mask_token if draw < _MASKED else rng.integers(vocabulary)
    return corrupted, chosen


def masked_lesson(bert: Bert, init: str | None, corpora: Sequence[Sequence[str]], size: int, steps: int) -> Lesson:
    """The lesson trains the encoder of `bert`, under a head that is thrown away."""
    torch.manual_seed(bert.seed)
    loader = transformers.AutoModelForMaskedLM
    if init:
        model = pretrained(loader.from_pretrained, init, dtype=torch.float32)
    else:
        model = loader.from_config(bert.network.config)
    setattr(model, model.base_model_prefix, bert.network.base_model)
    model.get_output_embeddings().weight = bert.network.get_input_embeddings().weight
    model.to(bert.device)
    batches, tokenizer = _Texts(corpora, size, steps, bert.seed), bert.tokenizer

    def loss(batch: Ints) -> torch.Tensor:
        inputs = bert.encode(batches.texts, batch[:, 0])
        tokens = inputs["input_ids"]
        masked = mask(
            tokens.cpu().numpy(), tokenizer.all_special_ids, tokenizer.mask_token_id, len(tokenizer), batch[:, 1]
        )
        inputs["input_ids"], chosen = (torch.from_numpy(each).to(bert.device) for each in masked)
        places = chosen.nonzero(as_tuple=True)

        def keep_chosen(_: Any, __: Any, output: Any) -> None:
            """The head costs more than a small encoder, and only the chosen places need it."""
            output.last_hidden_state = output.last_hidden_state[places]

        with model.base_model.register_forward_hook(keep_chosen), bert.mixed_precision():
            logits = model(**inputs).logits
        losses = torch.nn.functional.cross_entropy(logits.float(), tokens[places], reduction="none")
        mean: torch.Tensor = (losses / chosen.sum(1)[places[0]]).sum() / len(batch)
        return mean

    return Lesson("Masked language modelling", model, batches, loss, None, steps)
