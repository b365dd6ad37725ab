"""BERTMap's corpora: `io` within each input, `co` across known mappings and `cp` within background ontologies."""

from itertools import accumulate, pairwise
from typing import TypeAlias

import numpy as np

from matcher.pairs import Pairs, pair_keys
from matcher.runtime.arrays import Ints, Mask, Sparse, random_neighbour
from matcher.task import Task

Corpus: TypeAlias = Ints
"""Rows of (text, text, 1 for synonyms or 0), with texts numbered as in `Task.labels`."""


def build_corpora(task: Task) -> tuple[Corpus, Corpus]:
    """The corpus to train on, and the one to validate on."""
    rng, labels = task.rng(), task.labels
    bounds = pairwise(accumulate(map(len, (task.source, task.target, *task.background)), initial=0))
    usable = relevant_classes(task, labels.matrix)
    parts = [_within(task, start + np.flatnonzero(usable[start:stop]), rng) for start, stop in bounds]
    known = task.known.accepted.including(task.known.hints.source, task.known.hints.target)
    corpus = without_false_negatives(np.concatenate([*parts, _across(task, known, rng)]))
    if len(task.validation):
        return corpus, without_false_negatives(_across(task, task.validation, rng))
    # A pair and its reverse go to the same side of the split, or validation would only test recall of the corpus.
    distinct, which = np.unique(_unordered(corpus), return_inverse=True)
    held_out = (rng.permutation(len(distinct)) < int(task.settings.corpora.validation_share * len(distinct)))[which]
    return corpus[~held_out], corpus[held_out]


def relevant_classes(task: Task, has_label: Sparse) -> Mask:
    """The classes with labels to learn from. Background classes may have to share one with an input class."""
    counted = has_label[: task.sides[1].stop] if task.settings.corpora.trim_background else has_label
    relevant: Mask = has_label @ (counted.sum(axis=0) > 0) > 0
    return relevant


def _within(task: Task, classes: Ints, rng: np.random.Generator) -> Corpus:
    """`io` or `cp`: every ordered pair of one class's labels, against labels of random classes and of siblings."""
    labels, settings = task.labels, task.settings.corpora
    _, left, right = labels.cross(classes, classes)
    if not settings.ids:
        left, right = left[left != right], right[left != right]
    parents = task.classes.graph(task.classes.is_a)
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
        [_rows(task, left, right, 1), _rows(task, anchors[~lonely], hard, 0), _soft(task, soft, classes, rng)]
    )


def _across(task: Task, mappings: Pairs, rng: np.random.Generator) -> Corpus:
    """`co`: pairs of different labels across each mapping, in both orders, against random classes of the other side."""
    labels, settings = task.labels, task.settings.corpora
    _, left, right = labels.cross(mappings.source, mappings.target)
    differ = labels.text[left] != labels.text[right]
    left, right, parts = left[differ], right[differ], []
    for one, other, side in ((left, right, task.sides[1]), (right, left, task.sides[0])):
        anchors = np.repeat(one, settings.soft_negatives + settings.hard_negatives)
        pool = side.start + np.flatnonzero(labels.count[side])
        parts += [_rows(task, one, other, 1), _soft(task, anchors, pool, rng)]
    return np.concatenate(parts)


def _soft(task: Task, anchors: Ints, pool: Ints, rng: np.random.Generator) -> Corpus:
    return _rows(task, anchors, task.labels.random_row(rng.choice(pool, len(anchors)), rng), 0)


def _rows(task: Task, left: Ints, right: Ints, synonyms: int) -> Corpus:
    return np.column_stack([task.labels.text[left], task.labels.text[right], np.full(len(left), synonyms)])


def _unordered(corpus: Corpus) -> Ints:
    return pair_keys(corpus[:, :2].min(axis=1), corpus[:, :2].max(axis=1))


def without_false_negatives(corpus: Corpus) -> Corpus:
    """Drop the negatives that are also positives, or that pair a text with itself."""
    keys, positive = _unordered(corpus), corpus[:, 2] == 1
    kept: Corpus = corpus[positive | ~(np.isin(keys, keys[positive]) | (corpus[:, 0] == corpus[:, 1]))]
    return kept
