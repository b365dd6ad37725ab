"""Each term's candidate classes, and the evidence on each."""

import os
from collections.abc import Sequence

import numpy as np
from rapidfuzz import fuzz, process
from scipy.sparse import csr_matrix, diags_array
from sparse_dot_topn import sp_matmul_topn

from matcher.lookup.index import TermIndex
from matcher.lookup.queries import Reader, Reading
from matcher.ontology import Label, LabelKind
from matcher.pairs import Pairs
from matcher.relations.features import Spelling
from matcher.relations.model import RelationModel
from matcher.runtime.arrays import (
    Floats,
    Ints,
    Mask,
    Sparse,
    at,
    best_few,
    entries,
    expand,
    first_in_group,
    incidence,
    numbered,
    pair_keys,
    row_dots,
    sparse_dots,
    unit_sums,
)
from matcher.text.clashes import clashes
from matcher.text.differences import Differences
from matcher.text.identity import Identity
from matcher.text.lexicon import Lexicon
from matcher.text.qualifiers import Qualifiers

LOOKUP_EVIDENCE = {
    **dict.fromkeys(("similarity", "word_cosine", "class_cosine", "spelling", "same_label", "literal_label"), 1),
    **dict.fromkeys(("covered_term", "covered_label", "covered_by_the_class", "same_head"), 1),
    **dict.fromkeys(("is_synonym", "is_loose", "lacking_words", "is_corrected", "is_spelled_out", "ambiguity"), -1),
    **dict.fromkeys(("extra_words", "narrower", "broader", "is_acronym", "is_stripped", "clash", "length"), 0),
    **dict.fromkeys(("label_count", "descendants", "label_length", "foreign_words"), 0),
    **dict.fromkeys(("name_cosine", "support", "same_case"), 1),
    "unvouched_difference": -1,
}
"""The scores of a term with a class, each with its direction."""
_BAGS_FOR_A_CANDIDATE = 3
_MOST_ROWS_OF_A_BAG = 20
_SHARE_OF_SPELLING = 0.2
_PENALTY_OF_A_GUESS = 0.3


class Search:
    """Finds candidates among the `allowed` entities of an index."""

    def __init__(self, index: TermIndex, relations: RelationModel, allowed: Mask) -> None:
        self.index, self._relations, self._reader = index, relations, Reader(index, relations)
        postings, self._rows_of_bags = index.postings(allowed)
        self._postings = csr_matrix(postings, dtype=np.float32)
        index.entity_words.sort_indices()

    def candidates(self, terms: Sequence[str], count: int) -> Pairs:
        """Each term's number with up to `count` entities, and `LOOKUP_EVIDENCE`. `row` is the label that matched."""
        index, readings = self.index, self._reader.readings(terms)
        own, text, word = numbered(self._reader.words_of(each.text) for each in readings)
        words, stand_ins = incidence(text, word, (len(readings), len(own))), self._reader.stand_ins(list(own))
        # A word that the index lacks counts as its rarest ones do.
        idf = np.append(index.idf, index.idf.max(initial=1))[[self._reader.places.get(each, -1) for each in own]]
        weighted = (diags_array(1 / np.sqrt(words @ idf**2 + 1e-9)) @ words @ diags_array(idf)).tocsr()
        queries, threads = (
            csr_matrix(weighted @ stand_ins, dtype=np.float32),
            min(os.cpu_count() or 1, 1 + len(terms) // 500),
        )
        found = sp_matmul_topn(queries, self._postings, _BAGS_FOR_A_CANDIDATE * count, n_threads=threads)
        (reading, bag), cosine = entries(found), np.minimum(found.data, 1)
        which, nth = expand(np.minimum(np.diff(self._rows_of_bags.indptr)[bag], _MOST_ROWS_OF_A_BAG))
        reading, row = reading[which], self._rows_of_bags.indices[self._rows_of_bags.indptr[bag[which]] + nth]
        vectors = unit_sums(words @ best_few(stand_ins, 1), self._reader.vectors)
        texts = np.array([each.text.lower() for each in readings], object)[reading]
        distinct, place = np.unique(row, return_inverse=True)
        labels = np.array([index.texts.labels[each].lower() for each in distinct.tolist()], object)[place]
        scores = {
            "word_cosine": cosine[which],
            "similarity": self._cosines(vectors, reading, index.bag_words, index.bag[row]),
            "spelling": process.cpdist(texts, labels, scorer=fuzz.ratio, dtype=np.float32) / 100,
        }
        term, entity = np.array([each.term for each in readings], np.int64)[reading], index.owner[row]
        merit = scores["word_cosine"] + scores["similarity"] + _SHARE_OF_SPELLING * scores["spelling"]
        merit -= _PENALTY_OF_A_GUESS * np.array([each.is_spelled_out for each in readings], bool)[reading]
        best = _best_of_each_term(term, entity, merit.round(4) - 0.001 * index.kind[row], count)
        _, which = np.unique(pair_keys(term, entity), return_inverse=True)
        support = np.bincount(which, scores["word_cosine"] ** 4)[which[best]]
        reading, row, pairs = reading[best], row[best], Pairs(term[best], entity[best])
        return pairs.scored(row=row.astype(np.float64)).roughly_scored(
            **{name: values[best] for name, values in scores.items()},
            **_coverage(words[reading], idf, stand_ins, index, row),
            **self._label_evidence(readings, reading, row),
            class_cosine=self._cosines(vectors, reading, index.entity_words, pairs.target),
            name_cosine=self._cosines(
                vectors, reading, index.bag_words, index.bag[np.searchsorted(index.owner, pairs.target)]
            ),
            support=np.log1p(support),
            label_length=np.log1p(np.diff(index.bag_starts)[index.bag[row]]),
            is_synonym=1.0 * (index.kind[row] > LabelKind.PREFERRED),
            is_loose=1.0 * (index.kind[row] > LabelKind.EXACT),
            is_acronym=1.0 * index.is_acronym[row],
            is_stripped=np.array([each.is_stripped for each in readings], float)[reading],
            is_corrected=np.array([each.is_corrected for each in readings], float)[reading],
            is_spelled_out=np.array([each.is_spelled_out for each in readings], float)[reading],
            is_in_doubt=np.array(["?" in each.text for each in readings], float)[reading],
            length=np.log1p(np.diff(words.indptr))[reading],
            ambiguity=np.log(np.diff(self._rows_of_bags.indptr)[index.bag[row]]),
            label_count=np.log(index.label_counts[pairs.target]),
            descendants=np.log1p(index.descendants[pairs.target]),
        )

    def _cosines(self, vectors: Floats, reading: Ints, words: Sparse, rows: Ints) -> Floats:
        distinct, place = np.unique(rows, return_inverse=True)
        return row_dots(vectors, reading, place, unit_sums(words[distinct], self._reader.vectors))

    def _label_evidence(self, readings: list[Reading], reading: Ints, row: Ints) -> dict[str, Floats]:
        """Compare each reading with its label as a match does: by identity, by the relation model, and for clashes."""
        distinct, which = np.unique(row, return_inverse=True)
        texts = [*(each.text for each in readings), *map(self.index.texts.labels.__getitem__, distinct.tolist())]
        labels = [(Label(LabelKind.PREFERRED, text),) for text in texts]
        lexicon = Lexicon([labels], self._relations.dictionary, fixed=self._reader.wording)
        left, right = lexicon.labels.start[reading], lexicon.labels.start[len(readings) + which]
        differences, qualifiers = Differences.between(lexicon, left, right), Qualifiers(lexicon)
        features = Spelling(lexicon.words, self._relations.known).features(lexicon, differences, qualifiers.head)
        judged, identity = self._relations.judge(differences, features), lexicon.identities(left, right)
        costs = differences.totals(np.logaddexp(0, -judged.harmless))
        differs = -np.expm1(-costs.sum(axis=0))
        place = np.array([self._reader.places.get(word, len(self._reader.places) + 1) for word in lexicon.words])
        word, (one, other), edits = place[differences.word], differences.swaps, self.index.edits
        by_drop = at(edits, word, np.full(len(word), len(self._reader.places)))
        unvouched = np.logaddexp(0, -judged.harmless - differences.best(by_drop, at(edits, word[one], word[other])))
        is_known = word < len(self._reader.places)
        in_class = at(self.index.entity_words, self.index.owner[row][differences.pair], word * is_known) * is_known
        is_denied = qualifiers.denies(left, right) | qualifiers.denies(right, left)
        return {
            "same_label": 1.0 * (identity >= Identity.NORMAL),
            "literal_label": 1.0 * (identity == Identity.LITERAL),
            "same_head": 1.0 * (qualifiers.head[left] == qualifiers.head[right]),
            "extra_words": np.sqrt(costs[0]),
            "lacking_words": np.sqrt(costs[1]),
            "unvouched_difference": np.sqrt(differences.totals(unvouched).sum(axis=0)),
            "foreign_words": np.sqrt(differences.totals(unvouched * (in_class == 0))[0]),
            "same_case": 1.0 * (np.array(texts, object)[reading] == np.array(texts, object)[len(readings) + which]),
            "narrower": differs * judged.directions[0],
            "broader": differs * judged.directions[1],
            "clash": 1.0 * (clashes(lexicon, differences, judged.harmless) | is_denied | (identity == Identity.CLASH)),
        }


def _best_of_each_term(term: Ints, entity: Ints, merit: Floats, count: int) -> Ints:
    """The best item of each term with each entity, for each term's `count` best entities, in order of both."""
    best = first_in_group(pair_keys(term, entity), merit)
    order = np.lexsort((-merit[best], term[best]))
    return best[np.sort(order[expand(np.unique(term[best], return_counts=True)[1])[1] < count])]


def _coverage(words: Sparse, idf: Floats, stand_ins: Sparse, index: TermIndex, row: Ints) -> dict[str, Floats]:
    """The share of the term's words that the label has, or any label of its class, and the same for the label's."""
    pair, word = entries(words)
    weight, theirs = np.maximum(words @ idf, 1e-9), index.bag_words[index.bag[row]]
    in_label = np.minimum(sparse_dots(stand_ins, word, index.bag[row][pair], index.bag_words), 1)
    in_class = np.minimum(sparse_dots(stand_ins, word, index.owner[row][pair], index.entity_words), 1)
    covered = (words @ stand_ins).minimum(1).multiply(theirs) @ index.idf
    return {
        "covered_term": np.bincount(pair, in_label * idf[word], len(row)) / weight,
        "covered_by_the_class": np.bincount(pair, in_class * idf[word], len(row)) / weight,
        "covered_label": covered / np.maximum(theirs @ index.idf, 1e-9),
    }
