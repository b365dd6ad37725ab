"""Placing new terms: spelling proposes a few concepts, and BERT picks one of them or none."""

from dataclasses import asdict, dataclass, replace

import numpy as np
from scipy.optimize import minimize

from matcher.bert.model import Bert
from matcher.runtime.arrays import Floats, Ints, Mask, first_in_group, pair_keys
from matcher.runtime.progress import Progress
from matcher.ubert.lookalikes import Lookalikes
from matcher.ubert.metrics import best_f1_threshold
from matcher.ubert.ngrams import NgramIndex
from matcher.ubert.terminology import Terminology

NEW = -1
_MOST_CANDIDATES = 6
_TERMS_OF_A_CANDIDATE = 2
_CONFIG_KEY = "term_placement"


@dataclass(frozen=True)
class Candidates:
    """The concepts that each term may belong to, as arrays of terms by candidates."""

    row: Ints
    """The terminology's row of the concept's closest term, or `NEW` where a term has too few candidates."""
    cosine: Floats
    log_odds: Floats

    @classmethod
    def of(cls, terms: list[str], terminology: Terminology, bert: Bert, progress: Progress) -> "Candidates":
        """Find the candidates by spelling, and score them with BERT."""
        found = Lookalikes.of(terms, terminology, NgramIndex(terminology.terms()))
        found = found.best(_MOST_CANDIDATES, _TERMS_OF_A_CANDIDATE)
        texts = [*terms, *terminology.terms(found.row)]
        judged = bert.judge(texts, found.query, np.arange(len(terms), len(texts)), progress)
        _, first, which = np.unique(pair_keys(found.query, found.concept), return_index=True, return_inverse=True)
        query = found.query[first]
        at, shape = (query, np.arange(len(query)) - np.searchsorted(query, query)), (len(terms), _MOST_CANDIDATES)
        row, cosine, log_odds = np.full(shape, NEW), np.zeros(shape), np.zeros(shape)
        row[at], cosine[at], log_odds[at] = found.row[first], found.cosine[first], judged[first_in_group(which, judged)]
        return cls(row, cosine, log_odds)

    def concepts(self, terminology: Terminology) -> Ints:
        """Each candidate's concept, or `NEW`."""
        return np.where(self.row == NEW, NEW, terminology.concept[self.row])

    @property
    def features(self) -> Floats:
        """The inputs of the `Placer`: BERT's log-odds, the cosine, the cosine on a log scale, and a constant."""
        closeness = -np.log(1.02 - self.cosine)
        return np.stack([self.log_odds, self.cosine, closeness, np.ones_like(closeness)], axis=-1)


@dataclass(frozen=True)
class Placer:
    """A softmax over a term's candidates and "new concept". Pretraining fits it, and it is stored with the model."""

    weights: tuple[float, ...] = (1.0, 0.0, 1.0, -3.0)
    threshold: float = 0.5
    """A term is new if the probability of a new concept reaches this."""

    @classmethod
    def stored_in(cls, bert: Bert) -> "Placer":
        """The placer in the model's configuration, or the default one if it has none."""
        return cls(**getattr(bert.network.config, _CONFIG_KEY, {}))

    def store_in(self, bert: Bert) -> None:
        """Put the placer in the model's configuration, so that it is saved with the model."""
        setattr(bert.network.config, _CONFIG_KEY, asdict(self))

    def probabilities(self, candidates: Candidates) -> Floats:
        """For each term, the probability of each candidate and, in the last column, of a new concept."""
        scores = np.where(candidates.row == NEW, -np.inf, candidates.features @ self.weights)
        scores = np.column_stack([scores, np.zeros(len(scores))])
        probabilities: Floats = np.exp(scores - np.logaddexp.reduce(scores, axis=1, keepdims=True))
        return probabilities

    def fitted(self, candidates: Candidates, right: Mask, is_new: Mask) -> "Placer":
        """A placer with weights and threshold fitted to these terms.

        `right` marks each term's own concept among its candidates. The present weights serve as a weak prior.
        """
        answer = np.column_stack([right, ~right.any(axis=1)])

        def loss(weights: Floats) -> float:
            likelihood = replace(self, weights=tuple(weights)).probabilities(candidates)[answer]
            return float(0.02 * np.square(weights - self.weights).sum() - np.log(likelihood + 1e-12).sum())

        placer = replace(self, weights=tuple(minimize(loss, np.array(self.weights)).x.round(4).tolist()))
        return replace(placer, threshold=best_f1_threshold(placer.probabilities(candidates)[:, -1], is_new))
