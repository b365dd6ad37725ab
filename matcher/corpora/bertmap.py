"""BERTMap's corpora: `io` within each input, `co` across known mappings and `cp` within background ontologies."""

from itertools import accumulate, pairwise
from typing import TypeAlias

import numpy as np

from matcher.pairs import Pairs
from matcher.run.state import Run
from matcher.runtime.arrays import Ints, Mask, Sparse, pair_keys, random_neighbour

Corpus: TypeAlias = Ints
"""Rows of (text, text, 1 for synonyms or 0), with texts numbered as in `InputText.labels`."""


def build_corpora(run: Run) -> tuple[Corpus, Corpus]:
    """The corpus to train on, and the one to validate on."""
    rng, labels = run.rng(), run.text.labels
    bounds = pairwise(accumulate(map(len, (run.task.source, run.task.target, *run.task.background)), initial=0))
    usable = relevant_classes(run, labels.matrix)
    parts = [_within(run, start + np.flatnonzero(usable[start:stop]), rng) for start, stop in bounds]
    known = run.task.known.accepted.including(run.task.known.hints.source, run.task.known.hints.target)
    corpus = without_false_negatives(np.concatenate([*parts, _across(run, known, rng)]))
    if len(run.task.validation):
        return corpus, without_false_negatives(_across(run, run.task.validation, rng))
    # A pair and its reverse go to the same side of the split, or validation would only test recall of the corpus.
    distinct, which = np.unique(_unordered(corpus), return_inverse=True)
    held_out = (rng.permutation(len(distinct)) < int(run.settings.corpora.validation_share * len(distinct)))[which]
    return corpus[~held_out], corpus[held_out]


def relevant_classes(run: Run, has_label: Sparse) -> Mask:
    """The classes with labels to learn from. Background classes may have to share one with an input class."""
    counted = has_label[: run.task.sides[1].stop] if run.settings.corpora.trim_background else has_label
    relevant: Mask = has_label @ (counted.sum(axis=0) > 0) > 0
    return relevant


def _within(run: Run, classes: Ints, rng: np.random.Generator) -> Corpus:
    """`io` or `cp`: every ordered pair of one class's labels, against labels of random classes and of siblings."""
    labels, settings = run.text.labels, run.settings.corpora
    _, left, right = labels.cross(classes, classes)
    if not settings.ids:
        left, right = left[left != right], right[left != right]
    parents = run.task.entities.graph(run.task.entities.is_a)
    anchors = np.repeat(left, settings.hard_negatives)
    owners = labels.owner[anchors]
    siblings, children = owners.copy(), parents.T.tocsr()
    for _ in range(8):  # A draw can return the class itself, so try a few times.
        again = np.flatnonzero((siblings == owners) & (np.diff(parents.indptr)[owners] > 0))
        siblings[again] = random_neighbour(children, random_neighbour(parents, owners[again], rng), rng)
    lonely = (siblings == owners) | (labels.count[siblings] == 0)
    soft = np.concatenate([np.repeat(left, settings.soft_negatives), anchors[lonely]])
    hard = labels.random_row(siblings[~lonely], rng)
    return np.concatenate(
        [_rows(run, left, right, 1), _rows(run, anchors[~lonely], hard, 0), _soft(run, soft, classes, rng)]
    )


def _across(run: Run, mappings: Pairs, rng: np.random.Generator) -> Corpus:
    """`co`: pairs of different labels across each mapping, in both orders, against random classes of the other side."""
    labels, settings = run.text.labels, run.settings.corpora
    _, left, right = labels.cross(mappings.source, mappings.target)
    differ = labels.text[left] != labels.text[right]
    left, right, parts = left[differ], right[differ], []
    for one, other, side in ((left, right, run.task.sides[1]), (right, left, run.task.sides[0])):
        anchors = np.repeat(one, settings.soft_negatives + settings.hard_negatives)
        pool = side.start + np.flatnonzero(labels.count[side])
        parts += [_rows(run, one, other, 1), _soft(run, anchors, pool, rng)]
    return np.concatenate(parts)


def _soft(run: Run, anchors: Ints, pool: Ints, rng: np.random.Generator) -> Corpus:
    return _rows(run, anchors, run.text.labels.random_row(rng.choice(pool, len(anchors)), rng), 0)


def _rows(run: Run, left: Ints, right: Ints, synonyms: int) -> Corpus:
    return np.column_stack([run.text.labels.text[left], run.text.labels.text[right], np.full(len(left), synonyms)])


def _unordered(corpus: Corpus) -> Ints:
    return pair_keys(corpus[:, :2].min(axis=1), corpus[:, :2].max(axis=1))


def without_false_negatives(corpus: Corpus) -> Corpus:
    """Drop the negatives that are also positives, or that pair a text with itself."""
    keys, positive = _unordered(corpus), corpus[:, 2] == 1
    kept: Corpus = corpus[positive | ~(np.isin(keys, keys[positive]) | (corpus[:, 0] == corpus[:, 1]))]
    return kept
