"""An ontology that is prepared for queries, and its file."""

import io
import re
import zipfile
import zlib
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from scipy.sparse import csr_array, diags_array

from alignment_format.files import InputError, open_input
from matcher.candidates.self_training import self_training
from matcher.ontology import Kind, Label, LabelKind, Ontology
from matcher.pairs import Pairs
from matcher.run.state import Run
from matcher.runtime.arrays import Floats, Ints, Mask, Sparse, binary, entries, incidence
from matcher.runtime.progress import Progress
from matcher.settings import Settings
from matcher.task import Task

FILE_NAME = "index.npz"
CODE = re.compile(r"\b[A-Z]\d\d\b")
"""As "K55" is, and "B12" may be."""
_FORMAT_VERSION = 1
_ROUNDS_OF_TRAINING = 2
_ARRAYS = (
    "matchable",
    "is_a",
    "descendants",
    "owner",
    "kind",
    "is_acronym",
    "bag",
    "bag_starts",
    "bag_contents",
    "idf",
    "vectors",
    "edit_words",
    "edit_odds",
)


class _Texts(msgspec.Struct):
    iris: list[str]
    names: list[str]
    labels: list[str]
    """One for each row."""
    words: list[str]
    parts: dict[str, list[str]]
    """Of the words that are compounds."""
    codes: list[str]
    """The words in the labels that look like a `CODE`."""


class _Rest(msgspec.Struct):
    """What else the review page, the filters and SSSOM need of the ontology."""

    iri: str
    version: str
    prefixes: dict[str, str]
    labels: tuple[tuple[Label, ...], ...]
    definitions: tuple[str, ...]
    kinds: list[int]
    obsolete: dict[str, tuple[str, ...]]


@dataclass(frozen=True, eq=False)
class TermIndex:
    """The ontology's lexicon and its trained word vectors, as plain arrays. A row is one label of one entity."""

    texts: _Texts
    rest: bytes
    """A packed `_Rest`. Most lookups never need it, and unpacking it would take longer than they do."""
    matchable: Mask
    is_a: Ints
    descendants: Ints
    owner: Ints
    kind: Ints
    is_acronym: Mask
    bag: Ints
    bag_starts: Ints
    bag_contents: Ints
    idf: Floats
    vectors: Floats
    edit_words: Ints
    edit_odds: Floats
    """With the two rows of `edit_words`, the stored values of `edits`."""

    @classmethod
    def of(cls, ontology: Ontology, settings: Settings, progress: Progress) -> "TermIndex":
        """Split the labels into words, and train the encoder on the ontology's own synonyms, as a match does."""
        nothing = Ontology("", (), (), ontology.is_a[:0], ontology.is_a[:0], (), {})
        run = Run(Task(nothing, ontology, settings), progress)
        for _ in range(_ROUNDS_OF_TRAINING):
            self_training.apply(run, Pairs(scores={"similarity": np.empty(0)}))
        lexicon, table = run.text.lexicon, run.text.lexicon.labels
        labels, names = [each.text for each in table.written], list(map(ontology.name, range(len(ontology))))
        codes = sorted({*CODE.findall("\n".join(labels))})
        rest = _Rest(
            *(ontology.iri, ontology.version, dict(ontology.prefixes), ontology.labels, ontology.definitions),
            *(ontology.kinds.tolist(), dict(ontology.obsolete)),
        )
        return cls(
            _Texts(list(ontology.entities), names, labels, lexicon.words, lexicon.parts, codes),
            msgspec.msgpack.encode(rest),
            ontology.matchable & (ontology.kinds == Kind.CLASS),
            ontology.is_a,
            np.bincount(ontology.ancestors.indices, minlength=len(ontology)),
            *(table.owner, np.minimum(table.kind, LabelKind.RELATED), lexicon.is_acronym, lexicon.bag),
            *(lexicon.bag_words.indptr, lexicon.bag_words.indices, lexicon.idf),
            run.encoder.words.values.astype(np.float16),
            np.array(entries(run.encoder.edits), np.int32),
            run.encoder.edits.data.astype(np.float32),
        )

    @cached_property
    def ontology(self) -> Ontology:
        rest = msgspec.msgpack.decode(self.rest, type=_Rest)
        return Ontology(
            *(rest.iri, tuple(self.texts.iris), rest.labels, self.is_a, self.is_a[:0], rest.definitions, rest.prefixes),
            matchable=self.matchable,
            kinds=np.array(rest.kinds, np.int8),
            obsolete=rest.obsolete,
            version=rest.version,
        )

    @cached_property
    def bag_words(self) -> Sparse:
        shape = len(self.bag_starts) - 1, len(self.texts.words)
        return csr_array((np.ones(len(self.bag_contents), np.float32), self.bag_contents, self.bag_starts), shape)

    @cached_property
    def entity_words(self) -> Sparse:
        return binary(incidence(self.owner, self.bag, (len(self.matchable), self.bag_words.shape[0])) @ self.bag_words)

    @cached_property
    def edits(self) -> Sparse:
        """The ontology's own `known_edits`, with one more row and column of zeros for the words that it lacks."""
        return csr_array((self.edit_odds, tuple(self.edit_words)), (len(self.texts.words) + 2,) * 2)

    @cached_property
    def label_counts(self) -> Ints:
        return np.bincount(self.owner, minlength=len(self.matchable))

    def postings(self, allowed: Mask) -> tuple[Sparse, Sparse]:
        """For the `allowed` entities: a matrix of words by bags with unit TF-IDF columns, and one of bags by rows."""
        rows = np.flatnonzero(allowed[self.owner])
        rows_of_bags = incidence(self.bag[rows], rows, (self.bag_words.shape[0], len(self.bag)))
        scale = (np.diff(rows_of_bags.indptr) > 0) / np.sqrt(np.maximum(self.bag_words @ self.idf**2, 1e-9))
        weighted = (diags_array(scale.astype(np.float32)) @ self.bag_words @ diags_array(self.idf)).T.tocsr()
        weighted.eliminate_zeros()
        return weighted, rows_of_bags

    def save(self, folder: Path) -> None:
        """Make the folder, with a NumPy archive that holds only numbers and text."""
        packed = {"texts": msgspec.msgpack.encode(self.texts), "rest": self.rest}
        arrays: dict[str, Any] = {name: np.frombuffer(each, np.uint8) for name, each in packed.items()}
        folder.mkdir()
        np.savez(folder / FILE_NAME, version=_FORMAT_VERSION, **(arrays | {name: vars(self)[name] for name in _ARRAYS}))

    @classmethod
    def load(cls, folder: Path) -> "TermIndex":
        """Read a folder that `save` made. The archive's checksums show any damage."""
        advice = "Make it again with `synomap index`."
        if not (path := folder / FILE_NAME).is_file():
            raise InputError(
                f"{folder} is no index, as it has no {FILE_NAME}. Give an ontology, or a folder of `synomap index`."
            )
        with open_input(path) as stream:
            content = stream.read()
        try:
            stored = np.lib.npyio.NpzFile(io.BytesIO(content))
            if stored["version"] > _FORMAT_VERSION:
                raise InputError(f"{folder} was written by a later synomap. Upgrade, or else: {advice}")
            texts = msgspec.msgpack.decode(stored["texts"].data, type=_Texts)
            return cls(texts, stored["rest"].tobytes(), *(stored[name] for name in _ARRAYS))
        except InputError:
            raise
        except (zipfile.BadZipFile, zlib.error, KeyError, ValueError, EOFError, OSError, RuntimeError) as error:
            raise InputError(f"The index {folder} is damaged. {advice}") from error
