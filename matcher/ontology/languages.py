"""Which languages two ontologies have in common, and so which of their labels are worth comparing."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np

from matcher.ontology.model import Kind, Label, LabelKind, Ontology

ENGLISH = "en"
UNKNOWN = ""
# Tags that count as no tag: those that name no single language, and Latin, whose scientific names all languages use.
_OF_ANY_LANGUAGE = ("und", "mul", "zxx", "mis", "la", "lat")
# The two-letter codes that Unicode replaces with others, as Hebrew's iw with he.
_REPLACED_CODES = ("in", "iw", "ji", "jw", "mo", "sh", "tl")
# An ontology counts as using a language that labels at least this share as many entities as its commonest one does.
_LEAST_TAGGED_SHARE = 0.05
# The same for untagged labels. It is higher, so that a mostly tagged ontology has only the languages of its tags.
_LEAST_UNTAGGED_SHARE = 0.5
# If more than this share of one input's entities have no English or untagged label, an English model misses too much.
_MOST_FOREIGN_SHARE = 0.25

Labels = Sequence[tuple[Label, ...]]


@lru_cache(maxsize=1024)
def language_of(tag: str) -> str:
    """The language that a tag names. Regions and scripts do not count: en-GB is en, and deu and ger are de."""
    language = tag.lower().replace("_", "-").partition("-")[0]
    if language in _OF_ANY_LANGUAGE:
        return UNKNOWN
    if (len(language) == 3 and language.isascii() and language.isalpha()) or language in _REPLACED_CODES:
        from langcodes import Language  # Slow to import, and seldom needed.

        return Language.get(language).language or language
    return language


def in_language(ontology: Ontology, language: str) -> Ontology:
    """The ontology with this tag on each label that has none."""
    if not language:
        return ontology
    tagged = ({label._replace(language=label.language or language) for label in own} for own in ontology.labels)
    return replace(ontology, labels=tuple(tuple(sorted(own)) for own in tagged))


class Languages:
    """The languages of the source's and the target's labels."""

    def __init__(self, source: Ontology, target: Ontology) -> None:
        self._all = source.labels, target.labels
        # Individuals' names are seldom words of a language, and may far outnumber the rest.
        self._labels = [x.labels[: np.count_nonzero(x.kinds != Kind.INDIVIDUAL)] or x.labels for x in (source, target)]
        tags = {label.language for side in self._labels for own in side for label in own}
        self.are_mixed = not {*map(language_of, tags)} <= {ENGLISH, UNKNOWN}
        """Whether any label is in a language other than English. If none is, the labels need no further look."""
        self.used = tuple(map(_used, self._labels)) if self.are_mixed else ({ENGLISH}, {ENGLISH})
        """The languages of the source, and those of the target."""

    @property
    def shared(self) -> set[str]:
        """The languages that both inputs use. Untagged labels count as English, which they most often are."""
        source, target = ({each or ENGLISH for each in used} for used in self.used)
        return source & target

    @property
    def are_beyond_english(self) -> bool:
        """Whether many entities of one input have no label that an English model could read."""
        return self.are_mixed and any(_foreign_share(side) > _MOST_FOREIGN_SHARE for side in self._labels)

    def comparable(self) -> list[tuple[Label, ...]]:
        """The labels to compare for each entity, the source's entities first.

        An entity with labels in a language of the other input keeps only those and its untagged ones.
        """
        if not self.are_mixed:
            return [*self._all[0], *self._all[1]]
        return [_within(own, other) for side, other in zip(self._all, self.used[::-1], strict=True) for own in side]

    def describe(self) -> str:
        """Each input's languages, for a message."""
        source, target = (", ".join(sorted(each or "untagged" for each in used)) for used in self.used)
        return f"source: {source}; target: {target}"


def _languages(labels: tuple[Label, ...]) -> set[str]:
    """The languages of an entity's preferred labels and exact synonyms."""
    return {language_of(label.language) for label in labels if label.kind <= LabelKind.EXACT}


def _used(side: Labels) -> set[str]:
    """The languages that label a fair share of one input's entities."""
    counts = Counter(language for own in side for language in _languages(own))
    most = max(counts.values(), default=0)
    return {tag for tag, n in counts.items() if n >= most * (_LEAST_TAGGED_SHARE if tag else _LEAST_UNTAGGED_SHARE)}


def _foreign_share(side: Labels) -> float:
    """The share of labelled entities that have no English or untagged label."""
    named = list(filter(None, map(_languages, side)))
    return sum(own.isdisjoint((ENGLISH, UNKNOWN)) for own in named) / max(1, len(named))


def _within(labels: tuple[Label, ...], languages: set[str]) -> tuple[Label, ...]:
    """The labels that are untagged or in one of these languages.

    All are kept if none is in those languages, or if these include `UNKNOWN`, which may be any language.
    """
    if UNKNOWN in languages or _languages(labels).isdisjoint(languages):
        return labels
    return tuple(label for label in labels if language_of(label.language) in (UNKNOWN, *languages))
