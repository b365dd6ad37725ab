"""Every label as a bag of words in their base forms."""

from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache
from itertools import chain
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from matcher.ontology import Label, LabelTable
from matcher.runtime.arrays import Floats, Ints, Mask, Sparse, binary, entries, expand, incidence, numbered, pair_keys
from matcher.runtime.progress import Progress, silent, tracked
from matcher.text.acronyms import acronyms
from matcher.text.compounds import compounds
from matcher.text.dictionary import Dictionary
from matcher.text.identity import identity
from matcher.text.opposites import opposites
from matcher.text.tags import bare_names
from matcher.text.words import FILLERS, LINKS, series, words

# Labels are compared each with each, so only an entity's most reliable ones take part.
_MOST_LABELS_OF_AN_ENTITY = 64
_MOST_TEXTS_REMEMBERED = 1 << 18
_KIND = attrgetter("kind")


class Wording(NamedTuple):
    """How another lexicon reads labels."""

    base_forms: Callable[[str], str]
    parts: dict[str, list[str]]

    @classmethod
    def of(cls, dictionary: Dictionary, parts: dict[str, list[str]]) -> "Wording":
        """It remembers its latest texts, since the same labels come up for one query after another."""
        base = lru_cache(_MOST_TEXTS_REMEMBERED)(dictionary.base_form)
        return cls(lru_cache(_MOST_TEXTS_REMEMBERED)(lambda text: _joined(words(text), base)), parts)


class Lexicon:
    """The labels as sparse matrices of entities, bags and words.

    Labels with the same words, in any order, share one bag. `identities` says whether they are also the same name.
    """

    def __init__(
        self,
        inputs: Sequence[Sequence[tuple[Label, ...]]],
        dictionary: Dictionary,
        progress: Progress = silent,
        fixed: "Wording | None" = None,
    ) -> None:
        """`inputs` has the labels of each entity of each ontology.

        With a `fixed` wording it learns neither compounds nor tags, so no label changes how another is read.
        """
        labels, bare = list[tuple[Label, ...]](), dict[int, dict[Label, str]]()
        for own in inputs:
            bare |= {len(labels) + i: names for i, names in bare_names(() if fixed else own, dictionary).items()}
            labels += own
        for i, names in bare.items():
            labels[i] = tuple(sorted((*labels[i], *names), key=_KIND))
        self._dictionary, self._bare, self._identities = dictionary, bare, dict[int, int]()
        self.labels = table = LabelTable(
            labels, fixed.base_forms if fixed else _base_forms(labels, dictionary, progress), _MOST_LABELS_OF_AN_ENTITY
        )
        number, text, word = numbered(map(str.split, table.texts))
        written = (label.text for label in table.written)
        self.parts = fixed.parts if fixed else compounds(list(number), text, word, written)
        """The words of each compound."""
        self.words, has_word, head = _opened(list(number), self.parts, text, word)
        self.head: Ints = head[table.text]
        """For each row of `labels`, the word that says what kind of thing it names."""
        self.series: Ints = np.array([series(word) for word in self.words], np.int64)
        """For each word, the kind of numbering that it belongs to (see `words.series`), or 0."""

        # A bag's hash is the sum of its words', so the hash of a bag less one word is a subtraction away.
        self.word_hash = np.random.default_rng(0).integers(1, 1 << 62, len(self.words))
        text_hash = has_word.astype(np.int64) @ self.word_hash
        self.bag_hash, first, bag = np.unique(text_hash, return_index=True, return_inverse=True)
        self.bag: Ints = bag[table.text]
        """The bag of each row of `labels`."""
        self.bag_words: Sparse = has_word[first]
        self.entity_bags: Sparse = incidence(table.owner, self.bag, (len(labels), len(first)))
        self.entity_words: Sparse = binary(self.entity_bags @ self.bag_words)
        self.idf: Floats = np.log((np.count_nonzero(table.count) + 1) / (self.entity_words.sum(axis=0) + 0.5)).astype(
            np.float32
        )

    @cached_property
    def name(self) -> Ints:
        """A number for each entity, which namesakes have in common: the bag of its first label."""
        found, named = len(self.bag_hash) + np.arange(len(self.labels.count)), self.labels.count > 0
        found[named] = self.bag[self.labels.start[named]]
        return found

    @cached_property
    def is_acronym(self) -> Mask:
        """Whether each row of `labels` is an acronym."""
        return acronyms(self.labels)

    @cached_property
    def opposites(self) -> Sparse:
        """A matrix of words by words, with 1 where two exclude each other."""
        return opposites(self.words, self._dictionary)

    def in_known_words(self, texts: Sequence[str]) -> tuple[Sparse, Ints]:
        """A matrix of some other texts by those of their words that the labels have, and each one's head or -1."""
        spelled = (list(map(self._dictionary.base_form, words(text))) for text in texts)
        number, text, word = numbered(own or ["of"] for own in spelled)
        own, has_word, head = _opened(list(number), self.parts, text, word)
        place = np.array([*(self._places.get(each, -1) for each in own), -1])
        text, word = entries(has_word)
        is_known = place[word] >= 0
        return incidence(text[is_known], place[word[is_known]], (len(texts), len(self.words))), place[head]

    @cached_property
    def _places(self) -> dict[str, int]:
        return {word: i for i, word in enumerate(self.words)}

    def identities(self, left: Ints, right: Ints) -> Ints:
        """The `Identity` of each pair of rows."""
        found, same = np.zeros(len(left), np.int8), self.bag[left] == self.bag[right]
        found[same] = list(map(self._identity, pair_keys(left[same], right[same]).tolist()))
        return found

    def _identity(self, key: int) -> int:
        if key not in self._identities:
            table, rows = self.labels, divmod(key, 1 << 32)
            one, other = (table.written[row] for row in rows)
            left, right = (table.texts[table.text[row]].split() for row in rows)
            opened = [[part for word in each for part in self.parts.get(word, [word])] for each in (left, right)]
            found = identity((one.text, other.text), (opened[0], opened[1]))
            tags = [self._bare.get(table.owner.item(row), {}).get(table.written[row]) for row in rows]
            if tags != [None, None]:  # A name that lost its tag is no longer literal, and categories must agree.
                found = found.CLASH if all(tags) and tags[0] != tags[1] else min(found, found.NORMAL)
            self._identities[key] = found
        return self._identities[key]


def _base_forms(
    labels: Sequence[tuple[Label, ...]], dictionary: Dictionary, progress: Progress
) -> Callable[[str], str]:
    """Gives each label's text as its words in base form."""
    texts = list(dict.fromkeys(label.text for own in labels for label in own))
    spelled = {text: " ".join(words(text)) for text in tracked(texts, progress, "Splitting labels")}
    base = dictionary.base_forms(set(chain.from_iterable(map(str.split, spelled.values()))), texts).__getitem__
    for text in tracked(texts, progress, "Looking up words"):
        spelled[text] = _joined(spelled[text].split(), base)
    return spelled.__getitem__


def _joined(own: list[str], base: Callable[[str], str]) -> str:
    return "" if FILLERS.issuperset(own) else " ".join(map(base, own))


def _opened(written: list[str], parts: dict[str, list[str]], text: Ints, word: Ints) -> tuple[list[str], Sparse, Ints]:
    """The sorted words without fillers and compounds, a matrix of texts by those words, and each text's head.

    The head is the last word before any preposition or comma, numbering aside.
    """
    kept = sorted({part for each in written for part in parts.get(each, [each])} - FILLERS)
    place = {each: i for i, each in enumerate(kept)}
    opened = [[] if each in FILLERS else [place[part] for part in parts.get(each, [each])] for each in written]
    count, flat = np.array([len(each) for each in opened], np.int64), np.fromiter(chain.from_iterable(opened), np.int32)
    size, start = text.max(initial=-1) + 1, np.cumsum(count) - count
    token, part = expand(count[word])
    has_word = incidence(text[token], flat[start[word[token]] + part], (size, len(kept)))
    ends_phrase = np.array([each in FILLERS or each in LINKS for each in written], bool)[word]
    breaks = np.cumsum(ends_phrase)
    in_first_phrase = breaks == (breaks - ends_phrase)[np.searchsorted(text, np.arange(size))][text]
    nouns, head = in_first_phrase & np.array([not series(each) for each in written], bool)[word], np.full(size, -1)
    head[text[nouns]] = flat[(start + count - 1)[word[nouns]]]  # Of several values for one place, the last stays.
    return kept, has_word, head
