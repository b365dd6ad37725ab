"""From free text to the words of an index: codes in front, tags, typing errors and abbreviations."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import OSA
from scipy.sparse import csr_array

from matcher.encoder.neighbours import nearest
from matcher.lookup.index import CODE, TermIndex
from matcher.ontology import Label, LabelKind
from matcher.relations.features import hashes
from matcher.relations.model import RelationModel
from matcher.runtime.arrays import Floats, Ints, Sparse, expand, places_of, row_dots, unit
from matcher.text.lexicon import Wording
from matcher.text.tags import bare_names
from matcher.text.words import FILLERS, series

# "E11.9 ...", "123456 ...", "HP:0001 ...", "[A1] ..." and "12 - ...". A bare "K55" is handled as a `CODE`.
_CODE_IN_FRONT = re.compile(
    r"(?:[A-Z]\d\d(?:\.[\dX]+|\d{1,2}|-[A-Z]\d\d)|\d{3}\.\d+|[A-Za-z]*[:_]?\d{5,}"
    r"|\[\w*\d[\w.]*\]|[A-Z]{0,3}\d[\w.]*(?= [-|] |[:|] ))"
    r"[\s:|-]+(?=[^\W\d])"
)
_ABBREVIATION = re.compile(r"\b[A-Z]{2,6}(?![A-Za-z])")
_SMALL_WORDS = frozenset({"of", "the", "and", "with"})
_MOST_INITIALS, _MOST_SPELLINGS_OUT = 8, 3
# What a code list says that a term is not. Those words would only lead to the wrong class.
_EXCLUSION = re.compile(r"\s*\((?:not|excl\w*|except)\b[^()]*\)|,? not elsewhere classified$|,? NEC$")
_LETTERS = re.compile(r"[^\W\d_]{3,}")
_SHORTEST_MISTYPED_WORD = 5
_SHORTEST_PART = 4
_SIMILAR_WORDS = 4
_UNSEARCHED, _NO_WORD = -2, -1
_LEAST_COSINE_OF_A_SIMILAR_WORD = 0.5
_WEIGHT_OF_A_COMPLETION = 0.8
_MOST_COMPLETIONS_TRIED = 200
_MOST_CHARACTERS = 1000
_MOST_CELLS_IN_A_BLOCK = 1 << 24


class Reading(NamedTuple):
    """One way to read a term."""

    term: int
    text: str
    is_stripped: bool
    """Whether it has lost a code or a tag."""
    is_corrected: bool
    is_spelled_out: bool = False
    """Whether it has, in place of an abbreviation, a label with those initials."""


class Reader:
    """Reads terms with the vocabulary of one index. What it makes of a term does not depend on the other terms."""

    def __init__(self, index: TermIndex, relations: RelationModel) -> None:
        self._index, self._relations, self._vocabulary = index, relations, index.texts.words
        self.places = {word: i for i, word in enumerate(self._vocabulary)}
        self.vectors: Floats = index.vectors.astype(np.float32)
        self.wording = Wording.of(relations.dictionary, index.texts.parts)
        self._near = np.full((len(self._vocabulary), _SIMILAR_WORDS + 1), _UNSEARCHED, np.int32)
        self._units, self._codes = unit(self.vectors), {*index.texts.codes}

    def readings(self, terms: Sequence[str]) -> list[Reading]:
        """Each term as it is, without its code and tags, and with its typing errors corrected."""
        texts = [self._stripped(" ".join(term[:_MOST_CHARACTERS].split())) for term in terms]
        corrections = self._corrections({word for own in texts for word in _LETTERS.findall(own[-1].lower())})
        found = []
        for term, own in enumerate(texts):
            found += [Reading(term, text, i > 0, False) for i, text in enumerate(own)]
            corrected = _LETTERS.sub(lambda word: corrections.get(word[0].lower(), word[0]), own[-1])
            found += [Reading(term, corrected, len(own) > 1, True)] * (corrected != own[-1])
            found += [Reading(term, text, len(own) > 1, False, True) for text in self._spelled_out(own[-1])]
        return found

    def words_of(self, text: str) -> list[str]:
        """The text's words, in the forms that the index has."""
        parts, forms = self.wording.parts, self.wording.base_forms(text).split()
        return [part for word in forms if word not in FILLERS for part in parts.get(word, (word,))]

    def stand_ins(self, own: Sequence[str]) -> Sparse:
        """A matrix of some words by the index's, with 1 for the word itself and less for those that may stand for it.

        For a known word they are its nearest by the encoder. For another they are spelled like it, or start with it.
        """
        place = np.array([self.places.get(word, -1) for word in own], np.int64)
        known, unknown = np.flatnonzero(place >= 0), np.flatnonzero(place < 0)
        plain = known[[not series(own[i]) for i in known.tolist()]] if len(known) else known
        asker, near = self._nearest(place[plain])
        found = dict.fromkeys(zip(known.tolist(), place[known].tolist(), strict=True), 1.0)
        cosines = row_dots(self._units, place[plain[asker]], near).round(3) ** 2
        for key, weight in zip(zip(plain[asker].tolist(), near.tolist(), strict=True), cosines.tolist(), strict=True):
            found.setdefault(key, weight)
        for i, alike in zip(unknown.tolist(), self._spelled_like([own[i] for i in unknown.tolist()]), strict=True):
            found |= {(i, j): likeness**2 for j, likeness in alike}
            found |= {(i, j): _WEIGHT_OF_A_COMPLETION for j in self._completions(own[i])}
        ends = np.array(list(found), np.int32).reshape(-1, 2).T
        return csr_array((np.fromiter(found.values(), np.float32), tuple(ends)), (len(own), len(self._vocabulary)))

    def _stripped(self, text: str) -> list[str]:
        """The text, and if it has a code or tags, the same without them."""
        rest = _EXCLUSION.sub("", text[found.end() :] if (found := _CODE_IN_FRONT.match(text)) else text)
        # A name starts with a capital after its code, as in "K55 Ischemia". "B12 deficiency" has no code.
        if (code := CODE.match(rest)) and code[0] not in self._codes and not rest[code.end() :].lstrip()[:1].islower():
            rest = rest[code.end() :].lstrip(" :-")
        bare = bare_names([(Label(LabelKind.PREFERRED, rest),)], self._relations.dictionary).get(0, ())
        return list(dict.fromkeys([text, *filter(None, [rest, *(label.text for label in bare)])]))

    def _spelled_out(self, text: str) -> list[str]:
        """The text with its abbreviation replaced by labels that have those initials."""
        if not (found := _ABBREVIATION.search(text)) or (text.isupper() and " " in text):
            return []
        rows, owner = self._by_initials.get(found[0].lower(), []), self._index.owner
        best = sorted(rows, key=lambda row: (-self._index.label_counts[owner[row]], row))
        distinct = {owner[row]: self._index.texts.labels[row] for row in best[::-1]}
        commonest = list(distinct.values())[::-1][:_MOST_SPELLINGS_OUT]
        return [f"{text[: found.start()]}{each} {text[found.end() :]}".strip() for each in commonest]

    @cached_property
    def _by_initials(self) -> dict[str, list[int]]:
        found: dict[str, list[int]] = {}
        for row, label in enumerate(self._index.texts.labels):
            if 1 < len(own := label.lower().replace("-", " ").split()) <= _MOST_INITIALS:
                found.setdefault("".join([word[0] for word in own if word not in _SMALL_WORDS]), []).append(row)
        return found

    def _corrections(self, written: set[str]) -> dict[str, str]:
        """For the words that nobody knows: the index's word that is one slip away, or two that were run together.

        A word of general English or of the terminologies is no slip, so "ilium" never becomes "ileum".
        """
        long = [word for word in written if len(word) >= _SHORTEST_MISTYPED_WORD and word.isascii()]
        forms = {word: self._relations.dictionary.base_form(word) for word in long}
        forms = {word: x for word, x in forms.items() if x not in self.places and x not in self._index.texts.parts}
        is_known = places_of(hashes(list(forms.values())), self._relations.known) >= 0
        found = {}
        for (word, form), known in zip(forms.items(), is_known.tolist(), strict=True):
            halves = ((word[:i], form[i:]) for i in range(_SHORTEST_PART, len(form) - _SHORTEST_PART + 1))
            slips = () if known else self._one_slip_from(form) or self._one_slip_from(word)
            if len(slips) == 1:
                found[word] = slips[0]
            elif both := next((each for each in halves if each[0] in self.places and each[1] in self.places), None):
                found[word] = " ".join(both)
        return found

    def _one_slip_from(self, word: str) -> list[str]:
        """The index's words with one letter more, less or changed, or two swapped. The first letter is seldom wrong."""
        same_start = self._by_first_letter.get(word[0], ())
        return [each for each, _, _ in process.extract(word, same_start, scorer=OSA.distance, score_cutoff=1)]

    @cached_property
    def _by_first_letter(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for word in (*self._vocabulary, *self._index.texts.parts):
            found.setdefault(word[0], []).append(word)
        return found

    def _nearest(self, known: Ints) -> tuple[Ints, Ints]:
        """Pairs of a place in `known` and a word that is near it. Each word is searched for only once."""
        if len(new := known[self._near[known, 0] == _UNSEARCHED]):
            asker, near = nearest(self._units[new], self._units, _SIMILAR_WORDS + 1, _LEAST_COSINE_OF_A_SIMILAR_WORD)
            found = np.full((len(new), _SIMILAR_WORDS + 1), _NO_WORD)
            found[asker, expand(np.bincount(asker))[1]] = near
            self._near[new] = found
        asker, nth = np.nonzero(self._near[known] >= 0)
        return asker, self._near[known[asker], nth]

    def _spelled_like(self, unknown: list[str]) -> list[list[tuple[int, float]]]:
        """For each word, the places of the few words that are spelled most like it, each with its likeness up to 1."""
        found, size = [], max(1, _MOST_CELLS_IN_A_BLOCK // max(1, len(self._vocabulary)))
        for start in range(0, len(unknown) * bool(self._vocabulary), size):
            likeness = process.cdist(unknown[start : start + size], self._vocabulary, dtype=np.uint8, workers=-1)
            best = []
            for _ in range(_SIMILAR_WORDS - 1):
                place = likeness.argmax(axis=1)
                best.append(zip(place.tolist(), (likeness[np.arange(len(place)), place] / 100).tolist(), strict=True))
                likeness[np.arange(len(place)), place] = 0
            found += [[(j, max(x, 0.1)) for j, x in own[::-1]] for own in zip(*best, strict=True)]
        return found or [[] for _ in unknown]

    def _completions(self, start: str) -> list[int]:
        """The commonest words that a short one may abbreviate, as "chr" does "chronic"."""
        first = bisect_left(self._vocabulary, start)
        end = bisect_left(
            self._vocabulary, start + "\U0010ffff", first, min(first + _MOST_COMPLETIONS_TRIED, len(self._vocabulary))
        )
        commonest = first + np.argsort(self._index.idf[first:end], kind="stable")[:2]
        return commonest.tolist() if len(start) > 2 and start.isalpha() else []
