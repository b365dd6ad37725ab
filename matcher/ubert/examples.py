"""Pairs of terms to learn from, drawn step by step so that they never all have to exist at once."""

import zlib
from functools import cached_property

import numpy as np

from matcher.bert.batches import training_batches
from matcher.runtime.arrays import Floats, Ints
from matcher.ubert.lookalikes import Lookalikes
from matcher.ubert.ngrams import BLOCK, NgramIndex
from matcher.ubert.terminology import Terminology

KINDS = ("synonym", "close synonym", "close", "second close", "synonym of close", "random")
"""The partners of each anchor term.

Synonyms and negatives are drawn alike, some by spelling and some not, so that how a pair was drawn does not give away
its class.
"""
IS_SYNONYM = np.array([1, 1, 0, 0, 0, 0])
_CLOSE_CONCEPTS, _CLOSE_SYNONYMS = 6, 4
_SAME_WORDS = 0.999
_RANDOM_TRIES = 4
_DRAWS, _RANGE = len(KINDS) + _RANDOM_TRIES, 1 << 30
_STEPS_SORTED_TOGETHER = 50
_ANCHORS_PER_VISIT = 50_000
_POOL = BLOCK * 19 // 20  # The last concept may run over.


class Pool:
    """Terms that are searched together. An example is a row of integers: an anchor, then its random draws."""

    def __init__(self, terminology: Terminology) -> None:
        self.terminology = terminology

    @cached_property
    def index(self) -> NgramIndex:
        return NgramIndex(self.terminology.terms())

    @cached_property
    def _chances(self) -> Floats:
        """A concept counts as the square root of its terms, because long lists are mostly permutations."""
        count = self.terminology.span(np.arange(len(self.terminology)))[1]
        return np.cumsum((count > 1) / np.sqrt(count))

    def draw(self, count: int, rng: np.random.Generator) -> Ints:
        anchors = np.searchsorted(self._chances, rng.random(count) * self._chances[-1], "right")
        return np.column_stack([anchors, rng.integers(_RANGE, size=(count, _DRAWS))])

    def partners(self, examples: Ints) -> Ints:
        """For each example, a row of each of the `KINDS`."""
        terms, anchor, draws = self.terminology, examples[:, 0], examples[:, 1:].T
        start, count = terms.span(anchor)
        synonym = start + (anchor - start + 1 + draws[0] % (count - 1)) % count
        random = self._unrelated(anchor, draws[-_RANDOM_TRIES:])
        found = Lookalikes.of(terms.terms(anchor), terms, self.index)
        own = found.concept == terms.concept[anchor][found.query]
        close_synonym = _pick(
            found.where(own & (found.cosine < _SAME_WORDS)).best(1, _CLOSE_SYNONYMS), draws[1], synonym
        )
        others = found.where(~own).best(_CLOSE_CONCEPTS, 1)
        others = others.where(~terms.overlap(anchor[others.query], others.row))
        close = [_pick(others, draw, random) for draw in (draws[2], draws[2] + 1, draws[3])]
        start, count = terms.span(close[2])
        return np.column_stack([synonym, close_synonym, *close[:2], start + draws[4] % count, random])

    def corpus(self, examples: Ints) -> Ints:
        """For each example and kind: (text, text, 1 for synonyms or 0), the anchor first or second at random."""
        text = self.terminology.text
        pairs = np.stack(np.broadcast_arrays(text[examples[:, :1]], text[self.partners(examples)], IS_SYNONYM), axis=-1)
        swapped = (examples[:, [len(KINDS)]] >> np.arange(len(KINDS))) % 2 == 1
        pairs[swapped] = pairs[swapped][:, [1, 0, 2]]
        return pairs

    def _unrelated(self, anchor: Ints, draws: Ints) -> Ints:
        """A random row of a concept that shares no term with the anchor's, walking on from the last draw if need be."""
        terms = self.terminology
        rows: Ints = draws[0] % len(terms)
        for attempt in range(1, len(draws) + len(terms)):
            if not (again := terms.overlap(anchor, rows)).any():
                break
            rows[again] = (draws[attempt][again] if attempt < len(draws) else rows[again] + 1) % len(terms)
        return rows


def _pick(found: Lookalikes, draws: Ints, otherwise: Ints) -> Ints:
    count, rows = np.bincount(found.query, minlength=len(draws)), otherwise.copy()
    some = count > 0
    rows[some] = found.row[(np.cumsum(count) - count)[some] + draws[some] % count[some]]
    return rows


class Examples:
    """The batches of a run, each a function of the seed and its step alone.

    A large terminology is cut into pools, which take turns. Concepts whose names have the same longest word share
    one, so that a pool is a fair sample of the whole and still holds its terms' lookalikes.
    """

    def __init__(self, terminology: Terminology, anchors: int, steps: int, seed: int) -> None:
        self.terminology, self.anchors, self.steps, self.seed = terminology, anchors, steps, seed
        pools = -(-len(terminology) // _POOL)
        topics = (max(name.lower().split(), key=len) for name in terminology.names)
        order = np.argsort(np.fromiter((zlib.crc32(topic.encode()) for topic in topics), np.int64), kind="stable")
        count, home = np.bincount(terminology.concept, minlength=len(order))[order], np.empty_like(order)
        home[order] = (np.cumsum(count) - count) * pools // len(terminology)
        self._home = home[terminology.concept]
        self._homes = np.unique(self._home[1:][np.diff(terminology.concept) == 0])
        self._visit = max(1, min(_ANCHORS_PER_VISIT // anchors, steps // pools) // _STEPS_SORTED_TOGETHER)
        self._round, self._pool_number, self._batches = -1, -1, list[Ints]()
        self.pool = Pool(terminology)
        """The pool of the batch that was last asked for."""

    def __len__(self) -> int:
        return self.steps

    def __getitem__(self, step: int) -> Ints:
        number, place = divmod(step, _STEPS_SORTED_TOGETHER)
        if number != self._round:
            if (home := self._homes[number // self._visit % len(self._homes)]) != self._pool_number:
                self.pool, self._pool_number = Pool(self.terminology.where(self._home == home)), home
            rng = np.random.default_rng([self.seed, number])
            examples = self.pool.draw(self.anchors * _STEPS_SORTED_TOGETHER, rng)
            lengths = np.fromiter(map(len, self.pool.terminology.terms(examples[:, 0])), np.int64)
            batches = training_batches(lengths, self.anchors, _STEPS_SORTED_TOGETHER, rng)
            self._round, self._batches = number, [examples[batch] for batch in batches]
        return self._batches[place]
