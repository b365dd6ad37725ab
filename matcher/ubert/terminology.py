"""Concepts and their terms, as arrays that hold the ten million terms of the UMLS."""

from array import array
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from matcher.ontology import Ontology
from matcher.ontology.labels import lower_case
from matcher.runtime.arrays import Ints, Mask, Sparse, incidence, sparse_dots


class Atom(NamedTuple):
    """The UMLS's word for one term of one concept."""

    concept: str
    term: str
    is_name: bool


@dataclass(frozen=True, eq=False)
class Terminology:
    """A table with a row for each distinct term of each concept. A concept's rows are adjacent."""

    identifiers: list[str]
    names: list[str]
    """Each concept's name as it was written."""
    texts: list[str]
    """The distinct terms, in the lower case in which `match` shows labels to BERT."""
    concept: Ints
    text: Ints
    files: tuple[Path, ...] = ()
    """The files that it was read from, including imports."""
    ontologies: tuple[Ontology, ...] = ()
    """Those of its sources that are ontologies."""

    @classmethod
    def of(cls, atoms: Iterable[Atom]) -> "Terminology":
        """Build the table. A concept's name is its first atom that is marked as a name, or else its first atom."""
        concepts, texts, keys = dict[str, int](), dict[str, int](), array("q")
        names, named = list[str](), bytearray()
        for identifier, term, is_name in atoms:
            if text := lower_case(term):
                concept = concepts.setdefault(identifier, len(concepts))
                if concept == len(names):
                    names.append(term)
                    named.append(is_name)
                elif is_name and not named[concept]:
                    names[concept], named[concept] = term, True
                keys.append(concept << 32 | texts.setdefault(text, len(texts)))
        rows = np.unique(np.frombuffer(keys, np.int64))
        return cls(list(concepts), names, list(texts), rows >> 32, rows & 0xFFFFFFFF)

    def __len__(self) -> int:
        return len(self.text)

    def where(self, rows: Mask | Ints) -> "Terminology":
        """Some of the rows, in order. Concepts and texts keep their numbers."""
        return replace(self, concept=self.concept[rows], text=self.text[rows])

    def terms(self, rows: Ints | slice = slice(None)) -> list[str]:
        """The terms of these rows, or of all rows."""
        return [self.texts[i] for i in self.text[rows].tolist()]

    def span(self, rows: Ints) -> tuple[Ints, Ints]:
        """The first row of each row's concept, and its number of rows."""
        start, stop = (np.searchsorted(self.concept, self.concept[rows], side) for side in ("left", "right"))
        return start, stop - start

    @cached_property
    def matrix(self) -> Sparse:
        """A matrix of concepts by texts, with 1 where a concept has a text."""
        return incidence(self.concept, self.text, (len(self.identifiers), len(self.texts)))

    def overlap(self, left: Ints, right: Ints) -> Mask:
        """Whether two rows' concepts share a term, and so may be the same thing."""
        return sparse_dots(self.matrix, self.concept[left], self.concept[right]) > 0
