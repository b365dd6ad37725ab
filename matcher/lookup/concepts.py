"""Looking new terms up in a terminology, to find each one's concept or that it needs a new one."""

from collections import defaultdict
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from matcher.lookup.engine import Engine
from matcher.lookup.index import TermIndex
from matcher.ontology import Label, LabelKind, Ontology
from matcher.ontology.labels import lower_case
from matcher.pairs import CONFIDENCE
from matcher.runtime.arrays import first_in_group, runs
from matcher.runtime.progress import Progress
from matcher.settings import PRESETS
from matcher.ubert.terminology import Terminology

if TYPE_CHECKING:
    from matcher.bert.model import Bert

# A larger terminology, such as the UMLS, is indexed part by part, which bounds the memory.
_MOST_TERMS_IN_AN_INDEX = 1_000_000


class Proposal(NamedTuple):
    """The concept that is proposed for a term."""

    term: str
    concept: str | None
    """None for a new concept."""
    confidence: float
    nearest: str | None
    """The likeliest concept, even for a term that is held to be new. None if nothing is at all like it."""
    nearest_name: str | None
    nearest_term: str | None


def place_terms(bert: "Bert", terms: Sequence[str], terminology: Terminology, progress: Progress) -> list[Proposal]:
    """Propose a concept for each term, or a new concept. A term that the terminology already has is never new."""
    best = [(-1.0, Proposal(term, None, 1.0, None, None, None)) for term in terms]
    for concepts in runs(np.bincount(terminology.concept), _MOST_TERMS_IN_AN_INDEX) if terms else ():
        part = terminology.where((terminology.concept >= concepts.start) & (terminology.concept < concepts.stop))
        index = TermIndex.of(_as_ontology(part), PRESETS["fast"], progress)
        pairs, texts = Engine(index, PRESETS["fast"], bert).answers(terms, progress=progress), index.texts
        labels = [texts.labels[row] for row in pairs["row"].astype(np.int64).tolist()]
        is_known = [lower_case(terms[i]) == lower_case(x) for i, x in zip(pairs.source.tolist(), labels, strict=True)]
        same = np.where(is_known, 1, pairs["same"])
        merit = same + pairs[CONFIDENCE] + is_known
        for place in first_in_group(pairs.source, merit).tolist():
            i, entity, chance = pairs.source.item(place), pairs.target.item(place), same.item(place)
            concept = texts.iris[entity] if chance > 0.5 else None
            nearest = texts.iris[entity], texts.names[entity], lower_case(labels[place])
            if merit[place] > best[i][0]:
                best[i] = merit.item(place), Proposal(terms[i], concept, max(chance, 1 - chance), *nearest)
    return [proposal for _, proposal in best]


def _as_ontology(terminology: Terminology) -> Ontology:
    """A class for each concept that has terms. A name counts only if it is among those."""
    terms, nothing = defaultdict[int, list[Label]](list), np.empty((0, 2), np.int64)
    for concept, text in zip(terminology.concept.tolist(), terminology.terms(), strict=True):
        is_name = text == lower_case(name := terminology.names[concept])
        terms[concept].append(Label(LabelKind.PREFERRED, name) if is_name else Label(LabelKind.EXACT, text))
    identifiers = tuple(map(terminology.identifiers.__getitem__, terms))
    labels = tuple(tuple(sorted(each)) for each in terms.values())
    return Ontology("", identifiers, labels, nothing, nothing, ("",) * len(terms), {})
