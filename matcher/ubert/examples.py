"""Pairs of terms to learn from, drawn step by step so that they never all have to exist at once."""

import zlib
from functools import cached_property

import numpy as np

from matcher.bert.batches import BATCHES_SORTED_TOGETHER, SampledBatches
from matcher.runtime.arrays import Floats, Ints
from matcher.ubert.lookalikes import Lookalikes
from matcher.ubert.ngrams import TEXTS_IN_A_BLOCK, NgramIndex
from matcher.ubert.terminology import Terminology

KINDS = ("synonym", "close synonym", "close", "second close", "synonym of close", "random")
"""The kinds of partner that each anchor term is paired with. "Close" means spelled like the anchor.

Synonyms and negatives are drawn alike, some by spelling and some not, so that how a pair was drawn does not give away
its class.
"""
IS_SYNONYM = np.array([1, 1, 0, 0, 0, 0])
_MOST_CLOSE_CONCEPTS = 6
_MOST_CLOSE_SYNONYMS = 4
_COSINE_OF_SAME_WORDS = 0.999
_TRIES_FOR_A_RANDOM_NEGATIVE = 4
_DRAWS_IN_AN_EXAMPLE = len(KINDS) + _TRIES_FOR_A_RANDOM_NEGATIVE
_RANGE_OF_A_DRAW = 1 << 30
_ANCHORS_IN_A_TURN = 50_000
_TERMS_IN_A_POOL = TEXTS_IN_A_BLOCK * 19 // 20  # The last concept may run over.


class Pool:
    """Terms among which anchors and their partners are drawn.

    An example is a row of integers: the anchor's row in the terminology, then the random numbers that pick its
    partners.
    """

    def __init__(self, terminology: Terminology) -> None:
        self.terminology = terminology

    @cached_property
    def index(self) -> NgramIndex:
        """The terms, indexed by spelling."""
        return NgramIndex(self.terminology.terms())

    @cached_property
    def _cumulative_weights(self) -> Floats:
        """The running total of the rows' weights as anchors.

        A concept weighs the square root of its number of terms, because long lists are mostly permutations. A concept
        with one term has no synonym, and weighs nothing.
        """
        count = self.terminology.span(np.arange(len(self.terminology)))[1]
        return np.cumsum((count > 1) / np.sqrt(count))

    def draw(self, count: int, rng: np.random.Generator) -> Ints:
        """Draw `count` random examples."""
        anchors = np.searchsorted(self._cumulative_weights, rng.random(count) * self._cumulative_weights[-1], "right")
        return np.column_stack([anchors, rng.integers(_RANGE_OF_A_DRAW, size=(count, _DRAWS_IN_AN_EXAMPLE))])

    def partners(self, examples: Ints) -> Ints:
        """For each example, the terminology's row of its partner of each of the `KINDS`."""
        terms, anchor, draws = self.terminology, examples[:, 0], examples[:, 1:].T
        start, count = terms.span(anchor)
        synonym = start + (anchor - start + 1 + draws[0] % (count - 1)) % count
        random = self._unrelated(anchor, draws[-_TRIES_FOR_A_RANDOM_NEGATIVE:])
        found = Lookalikes.of(terms.terms(anchor), terms, self.index)
        own = found.concept == terms.concept[anchor][found.query]
        respelled = found.where(own & (found.cosine < _COSINE_OF_SAME_WORDS))
        close_synonym = _pick(respelled.best(1, _MOST_CLOSE_SYNONYMS), draws[1], synonym)
        others = found.where(~own).best(_MOST_CLOSE_CONCEPTS, 1)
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
        """For each anchor, a random row whose concept shares no term with the anchor's.

        If every draw fails, the rows after the last one are tried in turn.
        """
        terms = self.terminology
        rows: Ints = draws[0] % len(terms)
        for attempt in range(1, len(draws) + len(terms)):
            if not (again := terms.overlap(anchor, rows)).any():
                break
            rows[again] = (draws[attempt][again] if attempt < len(draws) else rows[again] + 1) % len(terms)
        return rows


def _pick(found: Lookalikes, draws: Ints, otherwise: Ints) -> Ints:
    """For each query, the lookalike's row that its draw picks, or the row in `otherwise` if it has no lookalike."""
    count, rows = np.bincount(found.query, minlength=len(draws)), otherwise.copy()
    some = count > 0
    rows[some] = found.row[(np.cumsum(count) - count)[some] + draws[some] % count[some]]
    return rows


class Examples(SampledBatches):
    """The batches of synonymy prediction. Each holds `anchors` examples of one `Pool`.

    A large terminology is cut into pools, which take turns. Concepts whose names have the same longest word share one,
    so that a pool is a fair sample of the whole and still holds its terms' lookalikes.
    """

    def __init__(self, terminology: Terminology, anchors: int, steps: int, seed: int) -> None:
        super().__init__(anchors, steps, seed)
        self.terminology = terminology
        pools = -(-len(terminology) // _TERMS_IN_A_POOL)
        topics = (max(name.lower().split(), key=len) for name in terminology.names)
        order = np.argsort(np.fromiter((zlib.crc32(topic.encode()) for topic in topics), np.int64), kind="stable")
        count, pool_of = np.bincount(terminology.concept, minlength=len(order))[order], np.empty_like(order)
        pool_of[order] = (np.cumsum(count) - count) * pools // len(terminology)
        self._pool_of_row = pool_of[terminology.concept]
        # Only a pool that has a concept with two terms can give examples.
        self._pools = np.unique(self._pool_of_row[1:][np.diff(terminology.concept) == 0])
        self._chunks_in_a_turn = max(1, min(_ANCHORS_IN_A_TURN // anchors, steps // pools) // BATCHES_SORTED_TOGETHER)
        self.pool, self._pool_number = Pool(terminology), -1
        """The pool of the batch that was last asked for."""

    def sample(self, count: int, chunk: int, rng: np.random.Generator) -> tuple[Ints, Ints]:
        """Draw examples from the pool whose turn it is."""
        if (number := self._pools[chunk // self._chunks_in_a_turn % len(self._pools)]) != self._pool_number:
            self.pool, self._pool_number = Pool(self.terminology.where(self._pool_of_row == number)), number
        examples = self.pool.draw(count, rng)
        return examples, np.fromiter(map(len, self.pool.terminology.terms(examples[:, 0])), np.int64)
