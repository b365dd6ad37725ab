"""Fitting the relation model's weights to the corpus of related labels."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from alignment_format.files import InputError
from matcher.learning.dictionary import make_dictionary
from matcher.ontology import LabelKind, Ontology
from matcher.relations.features import Features, Spelling, hashes, key, swap_key
from matcher.relations.model import STEPS_IN_A_UNIT, RelationModel, directions, load_relation_model, odds_of_words
from matcher.runtime.arrays import Floats, Ints, places_of, sigmoid
from matcher.runtime.progress import Progress, silent
from matcher.text.dictionary import Dictionary
from matcher.text.differences import Differences
from matcher.text.lexicon import Lexicon
from matcher.text.words import words
from matcher.ubert.related import Related, Relation, by_scope, related_labels, weights_of
from matcher.ubert.wordnet import Link, WordNet

_PAIRS_IN_A_BATCH = 2000
_LEAST_EXAMPLES = 100
_EPOCHS = 4
_LEARNING_RATE = 0.6
# Adagrad starts as if each feature had had gradients of this squared length, which holds back the rare ones.
_FIRST_SQUARED_GRADIENT = 0.3
# A terminology that never calls a synonym narrow has its narrow ones among the exact. About this share of its pairs
# that differ in meaning are then given as the same.
_SHARE_OF_FALSE_SYNONYMS = 0.1
# Different things whose words begin alike are rare in a terminology, and are the worst to confuse.
_WEIGHT_OF_A_TRAP = 4
_LETTERS_OF_A_TRAP = 4
_MOST_FEATURES = 400_000
_LEAST_CHANCE_OF_A_SUBSTITUTE = 0.5
_LINK = 30
"""The number of the feature that is WordNet's `Link` between two swapped words."""


class Batch(NamedTuple):
    differences: Differences
    features: Features
    relation: Ints
    weight: Floats
    noise: float


def train(terminologies: Sequence[Ontology], wordnet: WordNet | None, progress: Progress = silent) -> RelationModel:
    """Make the dictionary and the model. The same sources give the same model."""
    rng, sources = np.random.default_rng(0), [*terminologies, *([wordnet.nouns] if wordnet else [])]
    dictionary = make_dictionary([by_scope(each) for each in terminologies], wordnet)
    names = (x.text for each in terminologies for own in each.labels for x in own if x.kind == LabelKind.PREFERRED)
    spelled = {word for name in names for word in words(name)}.union(wordnet.words if wordnet else ())
    if not wordnet:  # General English is then as the shipped model knows it.
        general = load_relation_model("").dictionary
        dictionary = general._replace(irregular={**dictionary.irregular, **general.irregular})
    known = np.unique(hashes([dictionary.base_form(word) for word in spelled if word.isalpha()]))
    known = known if wordnet else np.union1d(known, load_relation_model("").known)
    links, batches, swapped = _links(wordnet, dictionary), list[Batch](), set[tuple[str, ...]]()
    linked = _Linked(links)
    for source in progress(sources, "Pairing labels"):
        ontology = by_scope(source)
        lexicon = Lexicon([ontology.labels], dictionary)
        corpus, is_wordnet = related_labels(ontology, lexicon, rng), bool(wordnet and source is wordnet.nouns)
        is_scoped = is_wordnet or any(x.kind == LabelKind.NARROW for own in source.labels for x in own)
        if is_wordnet:  # Its pairs of single words are the links, which would give their own answers away.
            size = np.diff(lexicon.bag_words.indptr)[lexicon.bag]
            corpus = Related(*np.array(corpus)[:, size[corpus.left] + size[corpus.right] > 2])
        for batch in _batches(
            lexicon, Spelling(lexicon.words, known), corpus, 0.0 if is_scoped else _SHARE_OF_FALSE_SYNONYMS, linked, rng
        ):
            batches.append(batch)
            (one, other), (*_, pair, _, word, _) = batch.differences.swaps, batch.differences
            alike = batch.relation[pair[one]] == Relation.SAME
            swapped.update(zip(*([lexicon.words[i] for i in word[x[alike]]] for x in (one, other)), strict=True))
    relations = np.concatenate([np.empty(0), *(batch.relation for batch in batches)])
    if (count := min((relations == Relation.SAME).sum(), (relations != Relation.SAME).sum())) < _LEAST_EXAMPLES:
        raise InputError(
            f"Learning needs {_LEAST_EXAMPLES} pairs of synonyms and as many pairs of similar labels that are none, "
            f"and of one kind there are {count}. Give larger terminologies, or check the label properties."
        )
    keys = np.unique(np.concatenate([linked.keys, *(np.unique(x) for b in batches for x in b.features[:2])]))
    weights = _fitted(batches, keys, rng, progress)
    # Each pair of linked words takes over its link's weight, so that the model needs no WordNet.
    places = places_of(key(_LINK, linked.kinds), keys)
    weights[np.searchsorted(keys, linked.keys)] += weights[places] * (places >= 0)[:, None]
    rounded = np.clip(np.round(weights * STEPS_IN_A_UNIT), -127, 127).astype(np.int8)
    size = np.abs(rounded).max(axis=1)
    kept = np.sort(np.argsort(-size, kind="stable")[: min(_MOST_FEATURES, np.count_nonzero(size))])
    model = RelationModel(dictionary, known, keys[kept], rounded[kept], np.empty((0, 3), np.uint32))
    return replace(model, substitutes=_substitutes(model, {tuple(sorted(each)) for each in swapped} | links.keys()))


def _links(wordnet: WordNet | None, dictionary: Dictionary) -> dict[tuple[str, ...], Link]:
    """WordNet's link between each two single words, by their base forms in order."""
    found = {}
    for *ends, link in sorted(wordnet.links if wordnet else (), key=lambda each: each[2]):
        one, other = map(words, ends)
        if len(one) == len(other) == 1 and len(both := {*map(dictionary.base_form, one + other)}) == 2:
            found[tuple(sorted(both))] = link
    return found


class _Linked:
    """The links by their `swap_key`."""

    def __init__(self, links: dict[tuple[str, ...], Link]) -> None:
        keys = swap_key(*(hashes([both[i] for both in links]) for i in (0, 1)))
        self.keys, first = np.unique(keys, return_index=True)
        self.kinds: Ints = np.array(list(links.values()), np.int64)[first]

    def added_to(self, features: Features) -> Features:
        """The features with one more for each swap: its link. That of no link is 0, whose weight stays 0."""
        kind = np.append(self.kinds, 0)[places_of(features.swaps[0], self.keys)]
        return features._replace(swaps=np.vstack([features.swaps, key(_LINK, kind) * (kind > 0)]))


def _batches(
    lexicon: Lexicon, spelling: Spelling, corpus: Related, noise: float, linked: _Linked, rng: np.random.Generator
) -> Iterator[Batch]:
    """The corpus in random batches."""
    weights, order = weights_of(corpus, lexicon), rng.permutation(len(corpus.left))
    starts = np.array(lexicon.words, f"U{_LETTERS_OF_A_TRAP}")
    for part in np.array_split(order, 1 + len(order) // _PAIRS_IN_A_BATCH):
        differences = Differences.between(lexicon, corpus.left[part], corpus.right[part])
        features = linked.added_to(spelling.features(lexicon, differences))
        one, other = (differences.word[each] for each in differences.swaps)
        is_alike = np.bincount(differences.pair[differences.swaps[0]], starts[one] == starts[other], len(part)) > 0
        is_trap = is_alike & (differences.counts.sum(axis=0) == 2) & (corpus.relation[part] == Relation.DIFFERENT)
        yield Batch(
            differences, features, corpus.relation[part], weights[part] * np.where(is_trap, _WEIGHT_OF_A_TRAP, 1), noise
        )


def _fitted(batches: Sequence[Batch], keys: Ints, rng: np.random.Generator, progress: Progress) -> Floats:
    """The three weights of each key, by Adagrad."""
    weights, squares = np.zeros((len(keys), 3)), np.full((len(keys), 3), _FIRST_SQUARED_GRADIENT)
    places = [np.unique(np.concatenate([x.ravel() for x in b.features[:2]]), return_inverse=True) for b in batches]
    order = np.concatenate([rng.permutation(len(batches)) for _ in range(_EPOCHS)]).tolist()
    for step, number in enumerate(progress(order, "Learning relations")):
        batch, (distinct, which) = batches[number], places[number]
        used, (drops, swaps, swap) = np.searchsorted(keys, distinct), batch.features
        of_drops, of_swaps = which[: drops.size].reshape(drops.shape), which[drops.size :].reshape(swaps.shape)[:, swap]
        own = weights[used]
        by_drop, by_swap = _gradients(batch, own[of_drops].sum(axis=0), own[of_swaps, 0].sum(axis=0))
        gradient = np.column_stack([np.bincount(of_drops.ravel(), np.tile(x, len(drops)), len(used)) for x in by_drop])
        gradient[:, 0] += np.bincount(of_swaps.ravel(), np.tile(by_swap, len(swaps)), len(used))
        gradient[distinct == 0] = 0
        squares[used] += gradient**2
        weights[used] -= _LEARNING_RATE * min(1, 2 - 2 * step / len(order)) * gradient / np.sqrt(squares[used])
    return weights


def _gradients(batch: Batch, drops: Floats, swaps: Floats) -> tuple[list[Floats], Floats]:
    """The gradient of the negative log-likelihood: for each of a word's three sums of weights, and for each swap's."""
    differences, is_same = batch.differences, batch.relation == Relation.SAME
    pair, side, (one, other) = differences.pair, differences.side, differences.swaps
    odds = odds_of_words(differences, drops[:, 0], swaps)
    same = np.exp(-differences.totals(np.log1p(1 / odds)).sum(axis=0)).clip(1e-12, 1 - 1e-6)
    by_log_same = np.where(is_same, -same / (same + batch.noise / (1 - batch.noise)), same / (1 - same)) * batch.weight
    by_odds = by_log_same[pair] / (odds * (1 + odds))
    truth = np.array([[Relation.NARROWER], [Relation.BROADER], [Relation.DIFFERENT]]) == batch.relation
    excess = (directions(differences, drops) - truth) * batch.weight * ~is_same
    by_drop = [by_odds * np.exp(drops[:, 0]), excess[side, pair], excess[2, pair]]
    return by_drop, (by_odds[one] + by_odds[other]) * np.exp(swaps)


def _substitutes(model: RelationModel, pairs: set[tuple[str, ...]]) -> Ints:
    """`RelationModel.substitutes`: those of the given pairs of words that the model often lets stand for each other."""
    vocabulary = sorted({word for both in pairs for word in both})
    number, spelling = {word: i for i, word in enumerate(vocabulary)}, Spelling(vocabulary, model.known)
    one, other = np.array([[number[word] for word in both] for both in sorted(pairs)], np.int64).reshape(-1, 2).T
    chance = sigmoid(model.summed(spelling.swap_features(one, other, np.zeros_like(one)))[:, 0]) ** 2
    table = np.column_stack([spelling.hashes[one], spelling.hashes[other], np.round(100 * chance).astype(np.uint32)])
    return table[chance > _LEAST_CHANCE_OF_A_SUBSTITUTE]
