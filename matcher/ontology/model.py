"""What matching needs to know of an ontology. Entities are integers: their places in `entities`."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cached_property
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

import numpy as np

from matcher.ontology.names import local_name
from matcher.ontology.statements import Axioms
from matcher.runtime.arrays import Ints, Mask, Sparse, binary, incidence

# Without a limit, the ancestors of one long chain would take quadratic time and memory.
_MOST_LEVELS = 20


class LabelKind(IntEnum):
    """How a label relates to its entity, from the most to the least reliable."""

    PREFERRED = 0
    EXACT = 1
    RELATED = 2
    LENT = 3
    """Taken from a background ontology."""
    NARROW = 4
    BROAD = 5


class Kind(IntEnum):
    """The kind of an entity. Only entities whose kinds `meet` can be equivalent.

    An IRI that is used as several kinds gets the first of them.
    """

    CLASS = 0
    """A class or a SKOS concept. They are one kind so that a thesaurus can be matched with an ontology."""
    OBJECT_PROPERTY = 1
    DATA_PROPERTY = 2
    RDF_PROPERTY = 3
    INDIVIDUAL = 4

    @property
    def words(self) -> str:
        """The kind as a message writes it, such as "object property"."""
        return self.name.lower().replace("_", " ").replace("rdf", "RDF")


def meet(one: Ints, other: Ints) -> Mask:
    """Whether entities of these kinds can be equivalent: they are of one kind, or an RDF property and any property."""
    low, high = np.minimum(one, other), np.maximum(one, other)
    found: Mask = (low == high) | ((high == Kind.RDF_PROPERTY) & (low != Kind.CLASS))
    return found


def kinds_that_meet(source: Ints, target: Ints) -> list[tuple[int, int]]:
    """Each kind among `source` with each among `target` that it meets."""
    return [(int(a), int(b)) for a in np.unique(source) for b in np.unique(target) if meet(a, b)]


class Signature(NamedTuple):
    """The classes in a property's domain and range. An individual's types stand as its domain."""

    domain: tuple[int, ...] = ()
    range: tuple[int, ...] = ()
    datatype: str = ""
    """The family of its datatype, such as "number" or "time". Empty for text, which can hold any value."""
    values: tuple[tuple[str, str], ...] = ()
    """An individual's literals, each after its property."""
    links: tuple[tuple[str, str], ...] = ()
    """Likewise, the IRIs that it is linked to."""


class Label(NamedTuple):
    """A name or synonym of an entity, with its language tag if it has one."""

    kind: LabelKind
    text: str
    language: str = ""


@dataclass(frozen=True, eq=False)
class Ontology:
    """An ontology's entities, with their labels and hierarchy.

    Everything is sorted, so the order of the statements in the file has no effect.
    """

    iri: str
    entities: tuple[str, ...]
    labels: tuple[tuple[Label, ...], ...]
    is_a: Ints
    """Rows of (class, parent)."""
    part_of: Ints
    """Rows of (part, whole)."""
    definitions: tuple[str, ...]
    """One text for each entity, empty where it has none."""
    prefixes: Mapping[str, str]
    """The namespace of each prefix that the file declares."""
    cross_references: tuple[tuple[str, ...], ...] = ()
    """The identifiers that each entity cites as its equals. By default none."""
    matchable: Mask = field(default_factory=lambda: np.ones(0, bool))
    """False for context, such as imports, which informs the match but is never mapped. By default all true."""
    axioms: Axioms = field(default_factory=Axioms)
    """The axioms that repair reasons with. They name entities by IRI, so renumbering leaves them as they are."""
    kinds: Ints = field(default_factory=lambda: np.zeros(0, np.int8))
    """Each entity's `Kind`. Entities are in order of kind, and by default all are classes."""
    signatures: Mapping[int, Signature] = field(default_factory=dict)
    """The signature of each property and individual, by its number."""
    imported: tuple[Path, ...] = ()
    """The imported files that were read with it."""
    obsolete: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """The IRIs that replace each obsolete IRI, if any do. Obsolete IRIs are not among the entities."""
    version: str = ""
    """Its owl:versionIRI, if it has one."""

    def __post_init__(self) -> None:
        if not self.cross_references:
            object.__setattr__(self, "cross_references", ((),) * len(self))
        if not len(self.matchable):
            object.__setattr__(self, "matchable", np.ones(len(self), bool))
        if not len(self.kinds):
            object.__setattr__(self, "kinds", np.zeros(len(self), np.int8))
        self.is_a.flags.writeable = self.part_of.flags.writeable = self.matchable.flags.writeable = False

    def __len__(self) -> int:
        return len(self.entities)

    @cached_property
    def numbers(self) -> Mapping[str, int]:
        """Each entity's number, by its IRI."""
        return {iri: i for i, iri in enumerate(self.entities)}

    @property
    def is_property(self) -> Mask:
        """Whether each entity is a property of any kind."""
        found: Mask = (self.kinds != Kind.CLASS) & (self.kinds != Kind.INDIVIDUAL)
        return found

    def name(self, entity: int) -> str:
        """The label to show for an entity, which is empty if it has none."""
        return name_of(self.labels[entity], self.entities[entity])

    @cached_property
    def ancestors(self) -> Sparse:
        """A matrix of entities by entities, with 1 where the second lies above the first."""
        above = reached = parents = self.graph(self.is_a)
        for _ in range(_MOST_LEVELS):
            if not (reached := binary(binary(reached @ parents) - above)).nnz:
                break
            above = above + reached
        return above

    def graph(self, *edges: Ints) -> Sparse:
        """The adjacency matrix of some lists of edges."""
        rows = np.concatenate(edges)
        return incidence(rows[:, 0], rows[:, 1], (len(self), len(self)))


def name_of(labels: tuple[Label, ...], iri: str) -> str:
    """The label to show: a preferred one, in English or in no language if there is one.

    Some ontologies give every synonym as a preferred label. Then it is the one that the IRI spells, or else the one
    whose words the others repeat most: "Islets of Langerhans", not "B9 ENDOCRINE PANCREAS".
    """
    texts = [each.text for each in labels if each.kind == LabelKind.PREFERRED and each.language[:2] in ("", "en")]
    if len(texts) < 2:
        return texts[0] if texts else labels[0].text if labels else ""
    spelled, *worded = (re.findall(r"[^\W_]+", text.casefold()) for text in (local_name(iri), *texts))
    uses = Counter(word for words in worded for word in set(words))

    def merit(i: int) -> tuple[bool, float, bool]:
        words = worded[i]
        is_spelled = bool(spelled) and "".join(words) == "".join(spelled)
        return is_spelled, sum(uses[word] for word in words) / max(len(words), 1), not texts[i].isupper()

    return texts[max(range(len(texts)), key=merit)]


def join(ontologies: Sequence[Ontology]) -> Ontology:
    """One ontology with the entities of all these. Each one's numbers continue from those of the one before.

    It has no axioms: repair takes them from the source and the target alone.
    """
    shifted = list(zip(ontologies, accumulate(map(len, ontologies), initial=0), strict=False))
    return Ontology(
        iri="",
        entities=tuple(entity for ontology in ontologies for entity in ontology.entities),
        labels=tuple(labels for ontology in ontologies for labels in ontology.labels),
        is_a=np.concatenate([ontology.is_a + start for ontology, start in shifted]),
        part_of=np.concatenate([ontology.part_of + start for ontology, start in shifted]),
        definitions=tuple(text for ontology in ontologies for text in ontology.definitions),
        prefixes={},
        cross_references=tuple(cited for ontology in ontologies for cited in ontology.cross_references),
        matchable=np.concatenate([ontology.matchable for ontology in ontologies]),
        kinds=np.concatenate([ontology.kinds for ontology in ontologies]),
        signatures={
            entity + start: own._replace(
                domain=tuple(c + start for c in own.domain), range=tuple(c + start for c in own.range)
            )
            for ontology, start in shifted
            for entity, own in ontology.signatures.items()
        },
    )
