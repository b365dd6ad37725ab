"""BERT's forward pass in NumPy, for the shipped judge.

A batch holds sequences of one length, so nothing is padded. The last layer computes only the first token, which is all
that the head reads. Batches run in plain threads with one BLAS thread each: BLAS's own threads spin while they wait,
and so collapse when other programs use the cores.
"""

import json
import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from threadpoolctl import threadpool_limits
from tokenizers import Tokenizer

from matcher.judge.folder import EMBEDDINGS, FOLDER, Weights
from matcher.runtime.arrays import Floats, Ints
from matcher.runtime.progress import Progress, silent

_TOKENS_IN_A_BATCH = 384
_MOST_THREADS = 8


class Judge:
    """Says of pairs of texts what a `Bert` of the same weights would."""

    def __init__(self, max_tokens: int) -> None:
        self._config = json.loads((FOLDER / "config.json").read_bytes())
        self._tokenizer, self._stored = Tokenizer.from_file(str(FOLDER / "tokenizer.json")), Weights()
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(min(max_tokens, self._config["max_position_embeddings"]))
        self._weights = {name: self._stored.unpacked(name) for name in self._stored.names if name != EMBEDDINGS}

    def judge(self, texts: Sequence[str], left: Ints, right: Ints, progress: Progress = silent) -> Floats:
        """The log-odds that each pair of texts are synonyms."""
        pairs = [(texts[one], texts[other]) for one, other in zip(left.tolist(), right.tolist(), strict=True)]
        logits = self._run(pairs, progress).astype(np.float64)
        log_odds: Floats = logits[:, 1] - np.logaddexp.reduce(np.delete(logits, 1, axis=1), axis=1)
        return log_odds

    def _run(self, pairs: list[tuple[str, str]], progress: Progress) -> Floats:
        """The logits of each pair of texts."""
        encoded = [self._tokenizer.encode(*pair) for pair in pairs]
        lengths, found = (
            np.array(list(map(len, encoded))),
            np.zeros((len(pairs), len(self._config["id2label"])), np.float32),
        )
        alike = (np.flatnonzero(lengths == length) for length in np.unique(lengths))
        batches = [x for rows in alike for x in np.array_split(rows, 1 + lengths[rows].sum() // _TOKENS_IN_A_BATCH)]

        def work(batch: Ints) -> None:
            ids, segments = (np.array([getattr(encoded[i], name) for i in batch]) for name in ("ids", "type_ids"))
            found[batch] = self._logits(ids, segments)

        with threadpool_limits(1), ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_THREADS)) as pool:
            done = pool.map(work, batches)
            try:
                for _ in progress(range(len(batches)), "Scoring label pairs"):
                    next(done)
            finally:  # So that Ctrl-C need not wait for the rest.
                pool.shutdown(cancel_futures=True)
        return found

    def _logits(self, ids: Ints, segments: Ints) -> Floats:
        states = self._stored.unpacked(EMBEDDINGS, ids)
        states += self._weights["bert.embeddings.token_type_embeddings.weight"][segments]
        states += self._weights["bert.embeddings.position_embeddings.weight"][: ids.shape[1]]
        states, layers = self._normalised(states, "bert.embeddings"), self._config["num_hidden_layers"]
        for layer in range(layers):
            name, asking = f"bert.encoder.layer.{layer}", states[:, :1] if layer == layers - 1 else states
            states = self._added(asking, self._attention(asking, states, name), f"{name}.attention.output")
            states = self._added(states, _gelu(self._linear(states, f"{name}.intermediate.dense")), f"{name}.output")
        return self._linear(np.tanh(self._linear(states[:, 0], "bert.pooler.dense")), "classifier")

    def _attention(self, asking: Floats, states: Floats, layer: str) -> Floats:
        def by_head(values: Floats, name: str) -> Floats:
            values = self._linear(values, f"{layer}.attention.self.{name}")
            return values.reshape(*values.shape[:2], self._config["num_attention_heads"], -1).swapaxes(1, 2)

        query, key, value = by_head(asking, "query"), by_head(states, "key"), by_head(states, "value")
        shares = query @ key.swapaxes(2, 3) * np.float32(query.shape[-1] ** -0.5)
        shares = np.exp(shares - shares.max(axis=-1, keepdims=True))
        mixed: Floats = (shares / shares.sum(axis=-1, keepdims=True)) @ value
        return mixed.swapaxes(1, 2).reshape(asking.shape)

    def _added(self, states: Floats, change: Floats, name: str) -> Floats:
        return self._normalised(states + self._linear(change, f"{name}.dense"), name)

    def _linear(self, values: Floats, name: str) -> Floats:
        found: Floats = values.reshape(-1, values.shape[-1]) @ self._weights[f"{name}.weight"].T
        found += self._weights[f"{name}.bias"]
        return found.reshape(*values.shape[:-1], -1)

    def _normalised(self, values: Floats, name: str) -> Floats:
        values -= values.mean(axis=-1, keepdims=True)
        values /= np.sqrt(np.square(values).mean(axis=-1, keepdims=True) + self._config["layer_norm_eps"])
        values *= self._weights[f"{name}.LayerNorm.weight"]
        values += self._weights[f"{name}.LayerNorm.bias"]
        return values


def _gelu(values: Floats) -> Floats:
    """The usual approximation by tanh, computed in place."""
    factor = np.square(values)
    factor *= 0.0356774
    factor += 0.7978846
    factor *= values
    np.tanh(factor, out=factor)
    factor += 1
    values *= factor
    values *= 0.5
    return values
