"""The corpus of related labels: pairs that look alike, each with the relation that its own terminology gives it."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from matcher.ontology import Label, LabelKind, Ontology
from matcher.runtime.arrays import (
    Floats,
    Ints,
    at,
    entries,
    first_in_group,
    random_neighbour,
    sparse_dots,
)
from matcher.text.lexicon import Lexicon

_MOST_DIFFERING_WORDS = 3


class Relation(IntEnum):
    """What the left label is to the right one."""

    DIFFERENT = 0
    SAME = 1
    NARROWER = 2
    BROADER = 3


class Related(NamedTuple):
    """Pairs of rows of a lexicon, each with its `Relation`."""

    left: Ints
    right: Ints
    relation: Ints


def by_scope(ontology: Ontology) -> Ontology:
    """The ontology with only names and exact synonyms. Each narrow or broad synonym is a class of its own."""
    scoped = [(i, x) for i, own in enumerate(ontology.labels) for x in own if x.kind >= LabelKind.NARROW]
    edges = [(new, i)[:: 1 if x.kind == LabelKind.NARROW else -1] for new, (i, x) in enumerate(scoped, len(ontology))]
    exact = (tuple(label for label in own if label.kind <= LabelKind.EXACT) for own in ontology.labels)
    return Ontology(
        ontology.iri,
        (*ontology.entities, *(label.text for _, label in scoped)),
        (*exact, *((Label(LabelKind.PREFERRED, label.text),) for _, label in scoped)),
        np.vstack([ontology.is_a, np.array(edges, np.int64).reshape(-1, 2)]),
        ontology.part_of,
        (*ontology.definitions, *[""] * len(scoped)),
        {},
    )


def related_labels(ontology: Ontology, lexicon: Lexicon, rng: np.random.Generator) -> Related:
    """Each label with its closest synonym, with labels one word away, and with those of a parent and a sibling."""
    labels, parents, everyone = lexicon.labels, ontology.graph(ontology.is_a), np.arange(len(ontology))
    sibling = random_neighbour(parents.T.tocsr(), random_neighbour(parents, everyone, rng), rng)
    synonyms = np.flatnonzero(labels.count > 1)
    found = [
        _closest(lexicon, synonyms, synonyms, rng, of_each_label=True),
        np.stack([labels.start[labels.owner], np.arange(len(labels.owner))]),
        _closest(lexicon, ontology.is_a[:, 0], ontology.is_a[:, 1], rng),
        _closest(lexicon, everyone, sibling, rng),
        *_one_word_apart(lexicon, rng),
    ]
    left, right = np.concatenate(found, axis=1)
    bags, owners = lexicon.bag[[left, right]], labels.owner[[left, right]]
    is_close = (_differing(lexicon, left, right).max(axis=0) <= _MOST_DIFFERING_WORDS) & (bags[0] != bags[1])
    # Two classes with a label in common may well be one thing.
    is_clear = (owners[0] == owners[1]) | (sparse_dots(lexicon.entity_bags, owners[0], owners[1]) == 0)
    kept = np.flatnonzero(is_close & is_clear)
    kept = kept[np.unique(bags.min(axis=0)[kept] << 32 | bags.max(axis=0)[kept], return_index=True)[1]]
    (one, other), above = owners[:, kept], ontology.ancestors
    cases = [one == other, at(above, one, other) > 0, at(above, other, one) > 0]
    relation = np.select(cases, [Relation.SAME, Relation.NARROWER, Relation.BROADER], Relation.DIFFERENT)
    return Related(left[kept], right[kept], relation)


def weights_of(corpus: Related, lexicon: Lexicon) -> Floats:
    """How much each pair counts. A difference that occurs n times counts √n times, or formulas would dominate."""
    edit = np.abs(lexicon.bag_hash[lexicon.bag[corpus.left]] - lexicon.bag_hash[lexicon.bag[corpus.right]])
    _, which, count = np.unique(edit, return_inverse=True, return_counts=True)
    weights: Floats = count[which] ** -0.5
    return weights


def _differing(lexicon: Lexicon, left: Ints, right: Ints) -> Ints:
    """How many words only the left label has, and how many only the right one."""
    bags = lexicon.bag[[left, right]]
    counts: Ints = np.diff(lexicon.bag_words.indptr)[bags] - sparse_dots(lexicon.bag_words, *bags).astype(np.int64)
    return counts


def _closest(lexicon: Lexicon, one: Ints, other: Ints, rng: np.random.Generator, of_each_label: bool = False) -> Ints:
    """The two labels that differ least, though in something, for each pair of classes or each label of the first."""
    found = []
    for block in lexicon.labels.runs(one, other):
        pair, left, right = lexicon.labels.cross(one[block], other[block])
        distance = _differing(lexicon, left, right).sum(axis=0)
        best = first_in_group(left if of_each_label else pair, 1 * (distance > 0), -distance, rng.random(len(pair)))
        found.append(np.stack([left[best], right[best]]))
    return np.concatenate(found, axis=1)


def _one_word_apart(lexicon: Lexicon, rng: np.random.Generator) -> list[Ints]:
    """Labels with one word more, and labels with one other word: the next by its start, by its end and by chance."""
    row_of_bag = np.unique(lexicon.bag, return_index=True)[1]
    bag, word = entries(lexicon.bag_words)
    rest = lexicon.bag_hash[bag] - lexicon.word_hash[word]
    shorter = np.minimum(np.searchsorted(lexicon.bag_hash, rest), len(row_of_bag) - 1)
    found = [np.stack([bag, shorter])[:, lexicon.bag_hash[shorter] == rest]]
    by_end = np.argsort(sorted(range(len(lexicon.words)), key=lambda i: lexicon.words[i][::-1]))
    for rank, share in ((word, 1), (by_end[word], 0.25), (rng.random(len(word)), 0.25)):
        order = np.lexsort((rank, rest))
        is_drawn = (np.diff(rest[order]) == 0) & (rng.random(len(order)) < share)[1:]
        found.append(np.stack([bag[order[:-1]], bag[order[1:]]])[:, is_drawn])
    return [row_of_bag[each] for each in found]
