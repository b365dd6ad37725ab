"""BERTMap's corpora: `io` within each input, `co` across known mappings and `cp` within background ontologies."""

from itertools import accumulate, pairwise
from typing import TypeAlias

import numpy as np

from matcher.pairs import Pairs
from matcher.run.state import Run
from matcher.runtime.arrays import Ints, Mask, Sparse, pair_keys, random_neighbour

Corpus: TypeAlias = Ints
"""Rows of (text, text, 1 for synonyms or 0), with texts numbered as in `InputText.labels`."""

# A draw can return the class itself.
_TRIES_FOR_A_SIBLING = 8


def build_corpora(run: Run) -> tuple[Corpus, Corpus]:
    """The training corpus and the validation corpus."""
    rng, labels = run.rng(), run.text.labels
    bounds = pairwise(accumulate(map(len, (run.task.source, run.task.target, *run.task.background)), initial=0))
    usable = relevant_classes(run, labels.matrix)
    parts = [_within(run, start + np.flatnonzero(usable[start:stop]), rng) for start, stop in bounds]
    known = run.task.known.accepted.including(run.task.known.hints.source, run.task.known.hints.target)
    corpus = without_false_negatives(np.concatenate([*parts, _across(run, known, rng)]))
    if len(run.task.validation):
        return corpus, without_false_negatives(_across(run, run.task.validation, rng))
    # A pair and its reverse go to the same side of the split, or validation would only test memorisation.
    distinct, which = np.unique(_unordered(corpus), return_inverse=True)
    held_out = (rng.permutation(len(distinct)) < int(run.settings.corpora.validation_share * len(distinct)))[which]
    return corpus[~held_out], corpus[held_out]


def relevant_classes(run: Run, has_label: Sparse) -> Mask:
    """Whether each entity has labels to train on. `has_label` is a matrix of entities by labels.

    With the setting `trim_background`, a background entity must also share a label with one of the inputs.
    """
    counted = has_label[: run.task.sides[1].stop] if run.settings.corpora.trim_background else has_label
    relevant: Mask = has_label @ (counted.sum(axis=0) > 0) > 0
    return relevant


def _within(run: Run, classes: Ints, rng: np.random.Generator) -> Corpus:
    """The corpus `io` or `cp` of one ontology.

    Synonyms are all ordered pairs of one class's labels. Soft negatives pair a label with that of a random class, and
    hard ones with that of a sibling. A class with no labelled sibling gets soft ones instead.
    """
    labels, settings = run.text.labels, run.settings.corpora
    _, left, right = labels.cross(classes, classes)
    if not settings.ids:
        left, right = left[left != right], right[left != right]
    parents = run.task.entities.graph(run.task.entities.is_a)
    queries = np.repeat(left, settings.hard_negatives)
    owners = labels.owner[queries]
    siblings, children = owners.copy(), parents.T.tocsr()
    for _ in range(_TRIES_FOR_A_SIBLING):
        again = np.flatnonzero((siblings == owners) & (np.diff(parents.indptr)[owners] > 0))
        siblings[again] = random_neighbour(children, random_neighbour(parents, owners[again], rng), rng)
    no_sibling = (siblings == owners) | (labels.count[siblings] == 0)
    soft = np.concatenate([np.repeat(left, settings.soft_negatives), queries[no_sibling]])
    hard = labels.random_row(siblings[~no_sibling], rng)
    negatives = _rows(run, queries[~no_sibling], hard, 0), _soft_negatives(run, soft, classes, rng)
    return np.concatenate([_rows(run, left, right, 1), *negatives])


def _across(run: Run, mappings: Pairs, rng: np.random.Generator) -> Corpus:
    """The corpus `co` of some mappings.

    Synonyms are the pairs of different labels across each mapping, in both orders. Negatives pair a label with that of
    a random class of the other side.
    """
    labels, settings = run.text.labels, run.settings.corpora
    _, left, right = labels.cross(mappings.source, mappings.target)
    differ = labels.text[left] != labels.text[right]
    left, right, parts = left[differ], right[differ], []
    for one, other, side in ((left, right, run.task.sides[1]), (right, left, run.task.sides[0])):
        queries = np.repeat(one, settings.soft_negatives + settings.hard_negatives)
        pool = side.start + np.flatnonzero(labels.count[side])
        parts += [_rows(run, one, other, 1), _soft_negatives(run, queries, pool, rng)]
    return np.concatenate(parts)


def _soft_negatives(run: Run, queries: Ints, pool: Ints, rng: np.random.Generator) -> Corpus:
    return _rows(run, queries, run.text.labels.random_row(rng.choice(pool, len(queries)), rng), 0)


def _rows(run: Run, left: Ints, right: Ints, synonyms: int) -> Corpus:
    return np.column_stack([run.text.labels.text[left], run.text.labels.text[right], np.full(len(left), synonyms)])


def _unordered(corpus: Corpus) -> Ints:
    return pair_keys(corpus[:, :2].min(axis=1), corpus[:, :2].max(axis=1))


def without_false_negatives(corpus: Corpus) -> Corpus:
    """Drop the negatives that are also positives, or that pair a text with itself."""
    keys, positive = _unordered(corpus), corpus[:, 2] == 1
    kept: Corpus = corpus[positive | ~(np.isin(keys, keys[positive]) | (corpus[:, 0] == corpus[:, 1]))]
    return kept
