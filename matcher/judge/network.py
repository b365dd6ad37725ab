"""BERT's forward pass in NumPy, for the shipped judge and embedder.

Nothing is padded: a batch's tokens lie end to end, and attention takes its sequences of each length in turn. Batches
run in plain threads with one BLAS thread each: BLAS's own threads spin while they wait, and so collapse when other
programs use the cores.
"""

import json
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from tokenizers import Encoding, Tokenizer

from matcher.judge.folder import EMBEDDER, EMBEDDINGS, FOLDER, Weights
from matcher.runtime.arrays import Floats, Ints, expand, runs, unit
from matcher.runtime.progress import Progress, silent
from matcher.runtime.threads import in_threads

_TOKENS_IN_A_BATCH = 512
_MOST_THREADS = 8


class _Batch(NamedTuple):
    """Sequences in order of length."""

    ids: Ints
    segments: Ints
    lengths: Ints

    @property
    def starts(self) -> Ints:
        found: Ints = self.lengths.cumsum() - self.lengths
        return found


class _Network:
    """One of the two stacks of layers."""

    def __init__(self, stored: Weights, prefix: str, heads: int, epsilon: float) -> None:
        self._stored, self._prefix, self._heads, self._epsilon = stored, prefix, heads, epsilon
        self._weights = {name: stored.unpacked(name) for name in stored.names(prefix == EMBEDDER) if name != EMBEDDINGS}
        self._layers = sum(name.endswith("query.bias") for name in self._weights)

    def states(self, batch: _Batch, only_first: bool) -> Floats:
        """The last layer's vector of each token, or only of each sequence's first, which saves most of that layer."""
        states, name = self._stored.unpacked(EMBEDDINGS, batch.ids), f"{self._prefix}.embeddings"
        states += self._weights[f"{name}.token_type_embeddings.weight"][batch.segments]
        states += self._weights[f"{name}.position_embeddings.weight"][expand(batch.lengths)[1]]
        states = self._normalised(states, name)
        for layer in range(self._layers):
            name, is_cut = f"{self._prefix}.encoder.layer.{layer}", only_first and layer == self._layers - 1
            asking = states[batch.starts] if is_cut else states
            states = self._added(asking, self._attention(asking, states, batch, name), f"{name}.attention.output")
            states = self._added(states, _gelu(self.linear(states, f"{name}.intermediate.dense")), f"{name}.output")
        return states

    def linear(self, values: Floats, name: str) -> Floats:
        found: Floats = values @ self._weights[f"{name}.weight"].T
        found += self._weights[f"{name}.bias"]
        return found

    def _attention(self, asking: Floats, states: Floats, batch: _Batch, layer: str) -> Floats:
        query, key, value = (
            self.linear(own, f"{layer}.attention.self.{name}")
            for own, name in ((asking, "query"), (states, "key"), (states, "value"))
        )
        width = query.shape[1] // self._heads
        query *= np.float32(width**-0.5)
        for length, first, count in zip(*np.unique(batch.lengths, return_index=True, return_counts=True), strict=True):
            tokens = slice(batch.starts[first], batch.starts[first] + length * count)
            asked = tokens if asking is states else slice(first, first + count)
            own, keys, values = (
                each.reshape(count, -1, self._heads, width).swapaxes(1, 2)
                for each in (query[asked], key[tokens], value[tokens])
            )
            shares = own @ keys.swapaxes(2, 3)
            shares = np.exp(shares - shares.max(axis=-1, keepdims=True))
            own[:] = (shares / shares.sum(axis=-1, keepdims=True)) @ values
        return query

    def _added(self, states: Floats, change: Floats, name: str) -> Floats:
        return self._normalised(states + self.linear(change, f"{name}.dense"), name)

    def _normalised(self, values: Floats, name: str) -> Floats:
        values -= values.mean(axis=-1, keepdims=True)
        values /= np.sqrt(np.einsum("ij,ij->i", values, values) / values.shape[1] + self._epsilon)[:, None]
        values *= self._weights[f"{name}.LayerNorm.weight"]
        values += self._weights[f"{name}.LayerNorm.bias"]
        return values


class Judge:
    """Says of texts what a `Bert` of the same weights would. Each network is unpacked when it is first needed."""

    def __init__(self, max_tokens: int) -> None:
        self._config = json.loads((FOLDER / "config.json").read_bytes())
        self._tokenizer, self._stored = Tokenizer.from_file(str(FOLDER / "tokenizer.json")), Weights()
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(min(max_tokens, self._config["max_position_embeddings"]))
        self._networks: dict[str, _Network] = {}

    def judge(self, texts: Sequence[str], left: Ints, right: Ints, progress: Progress = silent) -> Floats:
        """The log-odds that each pair of texts are synonyms."""
        network, ends = self._network("bert"), zip(left.tolist(), right.tolist(), strict=True)

        def logits_of(batch: _Batch) -> Floats:
            pooled = np.tanh(network.linear(network.states(batch, only_first=True), "bert.pooler.dense"))
            return network.linear(pooled, "classifier")

        encoded = [self._tokenizer.encode(texts[one], texts[other]) for one, other in ends]
        logits = _run(encoded, logits_of, len(self._config["id2label"]), progress).astype(np.float64)
        log_odds: Floats = logits[:, 1] - np.logaddexp.reduce(np.delete(logits, 1, axis=1), axis=1)
        return log_odds

    def embed(self, texts: Sequence[str], progress: Progress = silent) -> Floats:
        """A unit vector for each text: the mean of its tokens' by the embedder."""
        network = self._network(EMBEDDER)

        def sums(batch: _Batch) -> Floats:
            return np.add.reduceat(network.states(batch, only_first=False), batch.starts)

        return unit(_run(list(map(self._tokenizer.encode, texts)), sums, self._config["hidden_size"], progress))

    def _network(self, prefix: str) -> _Network:
        if prefix not in self._networks:
            shape = self._config["num_attention_heads"], self._config["layer_norm_eps"]
            self._networks[prefix] = _Network(self._stored, prefix, *shape)
        return self._networks[prefix]


def _run(encoded: list[Encoding], result: Callable[[_Batch], Floats], width: int, progress: Progress) -> Floats:
    """A row of the result for each sequence."""
    lengths, found = np.array(list(map(len, encoded)), np.int64), np.zeros((len(encoded), width), np.float32)
    order = np.argsort(lengths, kind="stable")
    batches = [order[part] for part in runs(lengths[order], _TOKENS_IN_A_BATCH) if len(order)]

    def work(rows: Ints) -> None:
        ids, segments = (np.concatenate([getattr(encoded[i], name) for i in rows]) for name in ("ids", "type_ids"))
        found[rows] = result(_Batch(ids, segments, lengths[rows]))

    in_threads(work, batches, progress, "Reading labels with BERT", _MOST_THREADS)
    return found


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
