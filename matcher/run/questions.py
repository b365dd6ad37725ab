"""What an oracle is asked, what it may answer, and the interface that all oracles share."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from alignment_format import Correspondence
from matcher.ontology import LabelKind, Ontology

Answer = bool | Literal["<", ">"] | None
"""True for the same, False for different, "<" if the target is broader, ">" if it is narrower, None for don't know."""
ANSWER_WORDS: dict[Answer, str] = {
    True: "the same",
    False: "different",
    "<": "the target is broader",
    ">": "the target is narrower",
    None: "don't know",
}
DEFAULT_BUDGET = 200
_MOST_LISTED = 12


class Description(NamedTuple):
    """An entity as a curator sees it."""

    label: str
    synonyms: tuple[str, ...]
    definition: str
    parents: tuple[str, ...]
    children: tuple[str, ...]

    @classmethod
    def of(cls, ontology: Ontology, entity: int) -> "Description":
        label, edges = ontology.name(entity), ontology.is_a
        texts = dict.fromkeys(each.text for each in ontology.labels[entity] if each.kind <= LabelKind.RELATED)
        near = (edges[edges[:, own] == entity, 1 - own][:_MOST_LISTED].tolist() for own in (0, 1))
        parents, children = (tuple(filter(None, map(ontology.name, each))) for each in near)
        synonyms = tuple(text for text in texts if text != label)[:_MOST_LISTED]
        return cls(label, synonyms, ontology.definitions[entity], parents, children)


class Question(NamedTuple):
    """How are these two related? `source` and `target` are IRIs."""

    source: str
    target: str
    about_source: Description
    about_target: Description
    evidence: str = ""
    """What synomap thinks so far, in a sentence or two."""


class Oracle:
    """Something that answers questions. A subclass gives `answers`, and overrides what else differs."""

    name = "the oracle"
    """How a sentence calls it."""
    is_person = False
    """A person's answers are decisions. Any other's are evidence."""
    budget = DEFAULT_BUDGET

    def answers(self, questions: Sequence[Question]) -> Iterator[Answer]:
        """An answer for each question, in order. Ending early stops the asking for this run."""
        raise NotImplementedError

    def earlier(self) -> Sequence[Correspondence]:
        """A person's decisions from runs before this one."""
        return ()

    def has_skipped(self, source: str, target: str) -> bool:
        """Whether a person skipped this pair in an earlier run, and so is not to be asked again."""
        return False

    def usage(self) -> str:
        """What the questions have cost, as a sentence."""
        return ""


def as_decision(source: str, target: str, answer: Answer, names: tuple[str, str] = ("", "")) -> list[Correspondence]:
    """The row that a person's answer comes to, if it comes to any."""
    if answer is None:
        return []
    return [
        Correspondence(
            source, target, "=" if isinstance(answer, bool) else answer, curated=True, negated=not answer, names=names
        )
    ]


def turned(answer: Answer) -> Answer:
    """The answer with the two entities in the other order."""
    return ">" if answer == "<" else "<" if answer == ">" else answer
