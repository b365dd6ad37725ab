"""Texts as a network's inputs. Each text is tokenised once, however many pairs it is in."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np

from matcher.runtime.arrays import Ints, expand

_TEXTS_IN_A_CHUNK = 10_000
_USUAL_INPUT_NAMES = {"input_ids", "token_type_ids", "attention_mask"}


def sub_words(tokenizer: Any, texts: Sequence[str]) -> Iterator[list[int]]:
    """Yield each text's token ids, without special tokens.

    It works in chunks, because the tokenizer's own record of a text takes kilobytes.
    """
    for start in range(0, len(texts), _TEXTS_IN_A_CHUNK):
        chunk = list(texts[start : start + _TEXTS_IN_A_CHUNK])
        yield from tokenizer(chunk, add_special_tokens=False, verbose=False)["input_ids"]


def encoded(tokenizer: Any, max_tokens: int, texts: Sequence[str], *columns: Ints) -> dict[str, Ints]:
    """The network's inputs for a batch of texts, or of pairs of texts, as the tokenizer itself makes them."""
    batch = ([texts[i] for i in column.tolist()] for column in columns)
    inputs = tokenizer(*batch, padding=True, truncation=True, max_length=max_tokens)
    return {name: np.array(rows) for name, rows in inputs.items()}


class _Piece(NamedTuple):
    """One part of a sequence such as `[CLS] left [SEP] right [SEP]`: a special token, or the text of a column."""

    token: int
    column: int | None
    segment: int


class Examples:
    """Tokenised texts, or pairs of texts. Indexing with an array gives the network's inputs for that batch.

    Batches are put together in numpy, which keeps up with a GPU where a tokenizer would not.
    """

    def __init__(self, tokenizer: Any, max_tokens: int, texts: Sequence[str], *columns: Ints) -> None:
        used, which = np.unique(np.concatenate(columns), return_inverse=True)
        self._tokenizer, self._max_tokens = tokenizer, max_tokens
        self._texts, self._columns = [texts[i] for i in used.tolist()], which.reshape(len(columns), -1)
        rows = list(sub_words(tokenizer, self._texts))
        self._ids = np.array([token for row in rows for token in row], np.int32)
        self._count = np.array([len(row) for row in rows], np.int64)
        self._start = np.cumsum(self._count) - self._count
        self._names, self._pieces = _template(tokenizer, len(columns))
        self.content = self._ids, self._count, self._columns
        """The arrays that identify the examples, for a digest."""

    def __len__(self) -> int:
        return self._columns.shape[1]

    @property
    def lengths(self) -> Ints:
        """Roughly each example's number of tokens, for sorting into batches."""
        known = np.bincount(expand(self._count)[0], self._ids != self._tokenizer.unk_token_id, len(self._count))
        total: Ints = known.astype(np.int64)[self._columns].sum(axis=0) + len(self._columns) + 1
        return np.minimum(total, self._max_tokens)

    def __getitem__(self, batch: Ints) -> dict[str, Ints]:
        columns, one = self._columns[:, batch], np.ones(len(batch), np.int64)
        widths = [one if piece.column is None else self._count[columns[piece.column]] for piece in self._pieces]
        if not widths or (longest := np.sum(widths, axis=0).max()) > self._max_tokens:
            return encoded(self._tokenizer, self._max_tokens, self._texts, *columns)
        ids = np.full((len(batch), longest), self._tokenizer.pad_token_id, np.int64)
        segments, end = np.full_like(ids, self._tokenizer.pad_token_type_id), np.zeros_like(one)
        for (token, column, segment), width in zip(self._pieces, widths, strict=True):
            row, place = expand(width)
            at = row, end[row] + place
            ids[at] = token if column is None else self._ids[self._start[columns[column]][row] + place]
            segments[at], end = segment, end + width
        mask = (np.arange(longest) < end[:, None]).astype(np.int64)
        inputs = {"input_ids": ids, "token_type_ids": segments, "attention_mask": mask}
        return {name: inputs[name] for name in self._names}


def _template(tokenizer: Any, columns: int) -> tuple[list[str], list[_Piece]]:
    """The names of the tokenizer's inputs, and the pieces of its sequences.

    There are no pieces if its layout is unusual, and then the tokenizer must make every batch.
    """
    probe = dict(tokenizer(*["a"] * columns, return_special_tokens_mask=True))
    is_special, ids = probe.pop("special_tokens_mask"), probe["input_ids"]
    segments, pieces, found = probe.get("token_type_ids", [0] * len(ids)), list[_Piece](), 0
    for special, places in groupby(range(len(ids)), is_special.__getitem__):
        if special:
            pieces += [_Piece(ids[i], None, segments[i]) for i in places]
        else:
            pieces.append(_Piece(0, found, segments[next(places)]))
            found += 1
    is_usual = found == columns and probe.keys() <= _USUAL_INPUT_NAMES and tokenizer.padding_side == "right"
    return list(probe), pieces if is_usual else []
