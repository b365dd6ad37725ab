"""Synonymy prediction (SP) by UBERT, which reads both terms at once, and by the Siamese model that it replaced."""

import copy
from functools import partial

import numpy as np
import torch

from matcher.bert.inference import pooled
from matcher.bert.model import Bert, cross_entropy
from matcher.bert.training import Objective
from matcher.runtime.arrays import Floats, Ints, row_dots, unit
from matcher.runtime.progress import silent
from matcher.ubert.directions import Directions
from matcher.ubert.examples import IS_SYNONYM, Examples

_VALIDATIONS = 10
_TEXTS_IN_A_PART_ON_A_CPU = 24


def synonymy_objective(
    bert: Bert, examples: Examples, directions: Directions, count: int, validation: Ints
) -> Objective:
    """The objective that trains `bert` to tell each anchor's synonyms from its other partners.

    With each anchor come `count` pairs of the `directions`, whose relation it must tell too.
    """
    texts = directions.texts

    def loss(batch: Ints) -> torch.Tensor:
        plain = examples.pool.corpus(batch).reshape(-1, 3)
        corpus = np.vstack([plain, *(directions.draw(count, np.random.default_rng(each)) for each in batch)])
        has_direction = np.arange(len(corpus)) >= len(plain)
        parts = _by_length(bert, [texts[left] + texts[right] for left, right, _ in corpus.tolist()])
        losses = [
            bert.loss(bert.encode(texts, *corpus[p, :2].T), corpus[p, 2], has_direction[p]) * len(p) for p in parts
        ]
        return torch.stack(losses).sum() / len(corpus)

    validate = partial(_validation_loss, bert, texts, validation)
    return Objective("Synonymy prediction", bert.network, examples, loss, validate, -(-len(examples) // _VALIDATIONS))


def _validation_loss(model: "Bert | Siamese", texts: list[str], corpus: Ints) -> float:
    return cross_entropy(model.judge(texts, corpus[:, 0], corpus[:, 1]), corpus[:, 2])


def _by_length(bert: Bert, texts: list[str]) -> list[Ints]:
    """Split a batch's indices into parts by length of text. On a GPU there is only one part.

    One partner can be ten times as long as the rest, and on a CPU padding costs time. The parts are of one size,
    because torch compiles kernels for each new shape.
    """
    order = np.argsort(np.fromiter(map(len, texts), np.int64), kind="stable")
    return np.array_split(order, 1 if bert.is_on_gpu else -(-len(texts) // _TEXTS_IN_A_PART_ON_A_CPU))


class Siamese(torch.nn.Module):
    """The baseline model: a copy of the encoder embeds each term alone, and their cosine gives the log-odds."""

    def __init__(self, bert: Bert) -> None:
        super().__init__()
        self.bert = copy.copy(bert)
        self.network = self.bert.network = copy.deepcopy(bert.network)
        self.line = torch.nn.Parameter(torch.tensor([1.0, 0.7], device=bert.device))
        """The slope, in tens, and the cosine at which the log-odds are 0."""

    def log_odds(self, cosines: torch.Tensor) -> torch.Tensor:
        """Turn cosines into log-odds by a learned linear function."""
        return 10 * self.line[0] * (cosines - self.line[1])

    @torch.no_grad()
    def judge(self, texts: list[str], left: Ints, right: Ints) -> Floats:
        """The log-odds that each pair of texts are synonyms."""
        used, which = np.unique(np.concatenate([left, right]), return_inverse=True)
        vectors = unit(self.bert.embed([texts[i] for i in used], "mean", silent))
        cosines = torch.from_numpy(row_dots(vectors, *which.reshape(2, -1)))
        return self.log_odds(cosines.to(self.bert.device)).cpu().numpy()

    def objective(self, examples: Examples, validation: Ints) -> Objective:
        """The objective that trains this model on the same examples as UBERT."""
        bert, texts = self.bert, examples.terminology.texts

        def loss(batch: Ints) -> torch.Tensor:
            rows = np.column_stack([batch[:, 0], examples.pool.partners(batch)])
            terms = examples.pool.terminology.terms(rows.ravel())
            parts = _by_length(bert, terms)
            with bert.mixed_precision():
                vectors = torch.cat([pooled(self.network.base_model, bert.encode(terms, p), "mean") for p in parts])
            vectors = vectors[np.argsort(np.concatenate(parts))].reshape(*rows.shape, -1)
            log_odds = self.log_odds(torch.cosine_similarity(vectors[:, :1], vectors[:, 1:], dim=-1))
            synonyms = torch.tensor(IS_SYNONYM).to(log_odds).expand_as(log_odds)
            return torch.nn.functional.binary_cross_entropy_with_logits(log_odds, synonyms)

        validate = partial(_validation_loss, self, texts, validation)
        return Objective("Siamese baseline", self, examples, loss, validate, -(-len(examples) // _VALIDATIONS))
