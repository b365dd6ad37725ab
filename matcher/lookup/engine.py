"""Answering terms from an index: search, weigh, and for the doubtful ones ask a pretrained model."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from matcher.decision.network import shipped
from matcher.lookup.index import TermIndex
from matcher.lookup.search import Search
from matcher.lookup.weighing import WEIGHTS, weighed
from matcher.ontology.filters import filtered
from matcher.ontology.labels import lower_case
from matcher.pairs import CONFIDENCE, Pairs
from matcher.relations.model import load_relation_model
from matcher.runtime.arrays import Floats, Ints, best_rival, expand, logit, row_dots, sigmoid
from matcher.runtime.progress import Progress, silent
from matcher.runtime.threads import in_threads
from matcher.settings import Settings

if TYPE_CHECKING:
    from matcher.bert.model import Bert
    from matcher.judge.network import Judge

CANDIDATES = 10
MEANING = dict.fromkeys(("own", "lead", "label_lead", "name_lead"), 1) | {
    "label_cosine": 0,
    "same_label": 0,
    "label_count": 0,
}
"""The inputs of the network `meaning`, each with its direction."""
_TERMS_IN_A_BLOCK = 12_500
# Half the work holds the interpreter's lock, so more threads would only take more memory.
_MOST_THREADS = 2
_LEAST_SURE_CONFIDENCE = 0.9
_LEAST_CONFIDENCE_TO_ASK_ABOUT = 0.008
_MOST_CANDIDATES_ASKED_ABOUT = 5
_KEPT_SCORES = ("row", CONFIDENCE, "same", "wider", "similarity", "same_label", "narrower", "clash", "label_count")


class Engine:
    """Looks terms up in one index, with one set of settings."""

    def __init__(self, index: TermIndex, settings: Settings, bert: "Bert | None" = None) -> None:
        """A `bert` that knows synonymy takes the place of the shipped embedder."""
        self.index, self.settings, self._bert = index, settings, bert
        filters = settings.inputs.target_filter
        self.allowed = filtered(index.ontology, filters, "target").matchable if filters else index.matchable
        self.search = Search(index, load_relation_model(settings.scorer.relation_model), self.allowed)

    def answers(self, terms: Sequence[str], count: int = CANDIDATES, progress: Progress = silent) -> Pairs:
        """Each term's number with its candidates among the index's entities, as `weighed` scores them."""
        number: dict[str, int] = {}
        which = np.array([number.setdefault(term, len(number)) for term in terms], np.int64)
        distinct = list(number)

        def answered(start: int) -> Pairs:
            block = distinct[start : start + _TERMS_IN_A_BLOCK]
            found = weighed(self.search.candidates(block, max(count, CANDIDATES)), shipped(WEIGHTS))
            return Pairs(found.source + start, found.target, {name: found[name] for name in _KEPT_SCORES})

        starts = range(0, len(distinct), _TERMS_IN_A_BLOCK)
        pairs = Pairs.joined(in_threads(answered, starts, progress, "Looking up terms", _MOST_THREADS))
        if self._bert:
            pairs = self._judged(self._bert, distinct, pairs, progress)
        elif "bert-judge" in self.settings.stages:
            pairs = self._by_meaning(distinct, pairs, progress)
        sizes = np.bincount(pairs.source, minlength=len(distinct))
        term, nth = expand(sizes[which])
        rows = (sizes.cumsum() - sizes)[which][term] + nth
        return Pairs(term, pairs.target[rows], {name: values[rows] for name, values in pairs.scores.items()})

    def meaning_scores(self, terms: Sequence[str], pairs: Pairs, progress: Progress = silent) -> dict[str, Floats]:
        """The scores in `MEANING`: the embedder's cosines of the term with the label and the name, against rivals'."""
        texts = self.index.texts
        columns = (terms, pairs.source), (texts.labels, pairs["row"].astype(np.int64)), (texts.names, pairs.target)
        number: dict[str, int] = {}
        term, label, name = (
            np.array([number.setdefault(lower_case(own[i]), len(number)) for i in places.tolist()], np.int64)
            for own, places in columns
        )
        vectors, own = self._embedder.embed(list(number), progress), logit(pairs[CONFIDENCE])
        by_label, by_name = row_dots(vectors, term, label), row_dots(vectors, term, name)

        def lead(values: Floats, floor: float) -> Floats:
            rival = best_rival(pairs.source, values, -np.inf)
            return values - np.where(np.isinf(rival), floor, rival)

        leads = {"lead": lead(own, -4), "label_lead": lead(by_label, 0.6), "name_lead": lead(by_name, 0.6)}
        return {"own": own, "label_cosine": by_label, **leads, **{x: pairs[x] for x in ("same_label", "label_count")}}

    def _by_meaning(self, terms: Sequence[str], pairs: Pairs, progress: Progress) -> Pairs:
        confidence, asked = pairs[CONFIDENCE].copy(), doubtful(pairs, self.settings.judge.max_pairs + len(terms) // 50)
        if len(asked):
            scores = self.meaning_scores(terms, pairs.where(np.isin(np.arange(len(pairs)), asked)), progress)
            confidence[asked] = sigmoid(shipped(WEIGHTS)["meaning"](scores))
        return pairs.scored(confidence=confidence)

    def _judged(self, bert: "Bert", terms: Sequence[str], pairs: Pairs, progress: Progress) -> Pairs:
        """The model's log-odds and ours count alike towards `same`, and the confidence moves with that."""
        asked, same, confidence = doubtful(pairs, len(terms)), pairs["same"].copy(), pairs[CONFIDENCE].copy()
        asked = asked[(pairs["clash"][asked] == 0) & (pairs["same_label"][asked] == 0)]
        if len(asked):
            labels = map(self.index.texts.labels.__getitem__, pairs["row"][asked].astype(np.int64).tolist())
            texts = list(map(lower_case, [*terms, *labels]))
            opinion = bert.judge(texts, pairs.source[asked], np.arange(len(terms), len(texts)), progress)
            change = (opinion - logit(same[asked])) / 2
            same[asked], confidence[asked] = (sigmoid(logit(each[asked]) + change) for each in (same, confidence))
        return pairs.scored(same=same, confidence=confidence, wider=np.minimum(pairs["wider"], 1 - same))

    @cached_property
    def _embedder(self) -> "Judge":
        from matcher.judge.network import Judge

        return Judge(self.settings.bert.max_tokens)


def ranks(pairs: Pairs) -> Ints:
    """Each pair's place among its term's, from 0 for the most confident."""
    order, found = np.lexsort((-pairs[CONFIDENCE], pairs.source)), np.zeros(len(pairs), np.int64)
    found[order] = expand(np.bincount(pairs.source))[1]
    return found


def doubtful(pairs: Pairs, most_terms: int) -> Ints:
    """The places of the plausible candidates of terms that have no sure answer: first those with a close second."""
    rank, confidence, second = ranks(pairs), pairs[CONFIDENCE], np.zeros(pairs.source.max(initial=0) + 1)
    second[pairs.source[rank == 1]] = confidence[rank == 1]
    terms = pairs.source[(rank == 0) & (confidence < _LEAST_SURE_CONFIDENCE)]
    terms = terms[np.argsort(-second[terms], kind="stable")[:most_terms]]
    is_plausible = (rank < _MOST_CANDIDATES_ASKED_ABOUT) & (confidence > _LEAST_CONFIDENCE_TO_ASK_ABOUT)
    return np.flatnonzero(np.isin(pairs.source, terms) & is_plausible)
