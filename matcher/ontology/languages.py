"""Which languages two ontologies have in common, and so which of their labels are worth comparing."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

from matcher.ontology.model import Label, LabelKind, Ontology

ENGLISH, UNKNOWN = "en", ""
# Some tags say that there is no one language, and the sciences use their Latin names in all.
_OF_ANY_LANGUAGE = ("und", "mul", "zxx", "mis", "la", "lat")
# The two-letter codes that Unicode replaces with others, as Hebrew's iw with he.
_REPLACED_CODES = ("in", "iw", "ji", "jw", "mo", "sh", "tl")
# A few stray labels do not put an ontology into their language. One that is mostly tagged is in those of its tags.
_LEAST_SHARE, _LEAST_UNTAGGED = 0.05, 0.5
# With more than this share of one input out of reach of English, an English model would miss too much.
_MOST_FOREIGN = 0.25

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
    def __init__(self, source: Labels, target: Labels) -> None:
        self._labels = source, target
        tags = {label.language for side in self._labels for own in side for label in own}
        self.are_mixed = not {*map(language_of, tags)} <= {ENGLISH, UNKNOWN}
        """If not, all that follows is simple, and no time goes on it."""
        self.used = tuple(map(_used, self._labels)) if self.are_mixed else ({ENGLISH}, {ENGLISH})
        """The languages of the source, and those of the target."""

    @property
    def shared(self) -> set[str]:
        """Untagged labels are most often English."""
        source, target = ({each or ENGLISH for each in used} for used in self.used)
        return source & target

    @property
    def are_beyond_english(self) -> bool:
        """Whether many entities of one input have no label that an English model could read."""
        return self.are_mixed and any(_foreign_share(side) > _MOST_FOREIGN for side in self._labels)

    def comparable(self) -> list[tuple[Label, ...]]:
        """Each entity's labels, through both inputs: only those in a language of the other input, if it has such."""
        if not self.are_mixed:
            return [*self._labels[0], *self._labels[1]]
        return [_within(own, other) for side, other in zip(self._labels, self.used[::-1], strict=True) for own in side]

    def describe(self) -> str:
        source, target = (", ".join(sorted(each or "untagged" for each in used)) for used in self.used)
        return f"source: {source}; target: {target}"


def _languages(labels: tuple[Label, ...]) -> set[str]:
    return {language_of(label.language) for label in labels if label.kind <= LabelKind.EXACT}


def _used(side: Labels) -> set[str]:
    counts = Counter(language for own in side for language in _languages(own))
    most = max(counts.values(), default=0)
    return {each for each, count in counts.items() if count >= most * (_LEAST_SHARE if each else _LEAST_UNTAGGED)}


def _foreign_share(side: Labels) -> float:
    named = list(filter(None, map(_languages, side)))
    return sum(own.isdisjoint((ENGLISH, UNKNOWN)) for own in named) / max(1, len(named))


def _within(labels: tuple[Label, ...], languages: set[str]) -> tuple[Label, ...]:
    """An untagged label may be in any language."""
    if UNKNOWN in languages or _languages(labels).isdisjoint(languages):
        return labels
    return tuple(label for label in labels if language_of(label.language) in (UNKNOWN, *languages))
