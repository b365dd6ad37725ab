"""What `synomap explain` prints."""

import textwrap
from collections.abc import Iterator, Sequence

import numpy as np
from rapidfuzz import fuzz, process

from alignment_format import InputError
from alignment_format.sssom import prefixes_for
from matcher.curation.alignment import with_header
from matcher.curation.explanation import Explanation
from matcher.ontology import Kind
from matcher.ontology.labels import lower_case
from matcher.ontology.model import meet
from matcher.pairs import CONFIDENCE, Pairs
from matcher.pipeline import run_stages
from matcher.run.stage import Stage
from matcher.runtime.progress import Progress, silent
from matcher.task import Task
from matcher.text.gist import gist

_MOST_CANDIDATES = 10


class _Directory:
    """The entities of the two inputs, by any of their names."""

    def __init__(self, task: Task) -> None:
        self.task, prefixes = task, prefixes_for(with_header(task, ()))
        self.iris = task.iris[: task.sides[1].stop]
        self.labels = task.entities.labels[: len(self.iris)]
        self.curies = [prefixes.curie(iri) for iri in self.iris]

    def find(self, name: str) -> list[int]:
        """By identifier, or failing that by label, or by the last part of the IRI."""
        name = name.strip().removeprefix("<").removesuffix(">") if "://" in name else name.strip()
        prefix, _, local = name.partition(":")
        tables = (self.task.source.prefixes, self.task.target.prefixes)
        iris, wanted = {name, *(table[prefix] + local for table in tables if prefix in table)}, lower_case(name)
        found = (
            [i for i, iri in enumerate(self.iris) if iri in iris or self.curies[i].lower() == name.lower()]
            or [i for i, labels in enumerate(self.labels) if any(lower_case(each.text) == wanted for each in labels)]
            or [i for i, iri in enumerate(self.iris) if iri.endswith((f"#{name}", f"/{name}"))]
        )
        if not found:
            names = sorted({lower_case(label.text) for labels in self.labels for label in labels})
            near = [
                repr(each[0]) for each in process.extract(wanted, names, scorer=fuzz.ratio, score_cutoff=70, limit=3)
            ]
            advice = f"Did you mean {' or '.join(near)}?" if near else "Give an IRI, a CURIE or a whole label."
            raise InputError(f"Neither ontology has an entity {name!r}. {advice}")
        return found

    def is_source(self, entity: int) -> bool:
        return entity < len(self.task.source)

    def title(self, entity: int) -> str:
        return f"{self.curies[entity]} {self.task.entities.name(entity)}".rstrip()


def account(
    task: Task, stages: Sequence[Stage], name: str, other: str | None, progress: Progress = silent
) -> Iterator[str]:
    """Lines about each entity with this name or, given two names, about each pair. The names are checked first."""
    directory = _Directory(task)
    entities = directory.find(name)
    if other is None:
        explanation = Explanation(run_stages(task, stages, progress=progress))
        for entity in entities:
            yield from _candidates(explanation, directory, entity)
        return
    others, is_source = directory.find(other), directory.is_source
    pairs = sorted({(min(a, b), max(a, b)) for a in entities for b in others if is_source(a) != is_source(b)})
    if not pairs:
        raise InputError(f"{name!r} and {other!r} are in the same ontology. Give one entity from each.")
    explanation = Explanation(run_stages(task, stages, progress=progress))
    for source, target in pairs:
        yield f"{directory.title(source)}  and  {directory.title(target)}"
        yield from _pair(explanation, source, target)
        yield ""


def _candidates(explanation: Explanation, directory: _Directory, entity: int) -> Iterator[str]:
    yield f"{directory.title(entity)}  ({'source' if directory.is_source(entity) else 'target'})"
    places = explanation.candidates(entity).tolist()
    if not places:
        why = "nothing on the other side is like it" if directory.labels[entity] else "it has no label"
        yield f"  No candidates: {why if directory.task.matchable[entity] else 'it is only context'}."
    is_decided = explanation.accepted | explanation.refused | explanation.proposed | (explanation.placed_confidence > 0)
    shown = [place for rank, place in enumerate(places) if rank < _MOST_CANDIDATES or is_decided[place]]
    for rank, place in enumerate(shown, 1):
        source, target = int(explanation.pairs.source[place]), int(explanation.pairs.target[place])
        yield ""
        yield f"{rank:>2}. {directory.title(target if entity == source else source)}"
        yield from _pair(explanation, source, target)
    if len(shown) < len(places):
        yield f"And {len(places) - len(shown)} less likely candidates. Name one as the second entity to see it."
    yield ""


def _pair(explanation: Explanation, source: int, target: int) -> Iterator[str]:
    place = explanation.find(source, target)
    one, other = (Kind(explanation.task.entities.kinds[entity]) for entity in (source, target))
    if place is None and not meet(np.array(one), np.array(other)):
        yield f"    Never a candidate: they are of different kinds, {one.words} and {other.words}."
    elif place is None:
        yield "    Never a candidate: each of the two has others that are more like it, or they are too unlike."
        for entity in (source, target):
            for best in explanation.candidates(entity)[:1].tolist():
                yield f"    The best for {explanation.name(entity)} is {explanation.pair_name(best)}."
                yield f"      {explanation.reason(best)}"
    else:
        yield f"    {explanation.reason(place)}"
        if placing := explanation.placing(place):
            yield f"    {placing[1]}"
        if not explanation.accepted[place]:
            for rival in explanation.accepted_instead(place):
                yield f"    One of the two already has an accepted partner: {explanation.pair_name(rival)}."
    yield from _evidence(explanation, source, target, place)


def _evidence(explanation: Explanation, source: int, target: int, place: int | None) -> Iterator[str]:
    if matched := explanation.result.closest(Pairs(np.array([source]), np.array([target]))).texts()[0]:
        yield f"    Closest labels: “{matched[0]}” and “{matched[1]}”"
    if place is not None:
        scores = {name: column[place] for name, column in explanation.pairs.scores.items() if name != CONFIDENCE}
        if sentences := gist({name: x for name, x in scores.items() if not np.isnan(x)}, matched):
            yield f"    {sentences}"
        text = "  ".join(
            f"{name}={round(float(score), 2) + 0:g}" for name, score in scores.items() if not np.isnan(score)
        )
        yield from textwrap.wrap(text, 110, initial_indent="    Scores: ", subsequent_indent=" " * 12)
