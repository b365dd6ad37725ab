"""The pairs and entities that the page shows."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from alignment_format.model import NO_TERM
from alignment_format.prefixes import Prefixes
from matcher.curation.explanation import RUNNERS_UP, Explanation
from matcher.curation.unmapped import unmapped, why_in_words
from matcher.ontology import Kind, LabelKind
from matcher.runtime.arrays import Ints, expand
from synomap.report.packing import BLOCK, packed
from synomap.report.rows import RELATIONS, Rows

_MOST_NEIGHBOURS = 12


def queue_data(explanation: Explanation, scores: bool) -> tuple[dict[str, Any], list[bytes]]:
    """The index, which the page reads at once, and the packed records, which it reads as they are needed."""
    task, pairs, queue, lone = explanation.task, explanation.pairs, explanation.queue, unmapped(explanation)
    decided = np.flatnonzero(explanation.accepted | pairs.among(task.known.refused))
    listed = np.concatenate([queue, decided])
    leads = np.array([place for each in lone for place in (each.candidate, each.parent) if place is not None], np.int64)
    others = np.concatenate([_runners_up(explanation, listed), _commented(explanation), leads])
    places = np.concatenate([listed, np.setdiff1d(others, listed)])
    number: dict[int | None, int] = {place: i for i, place in enumerate(places.tolist())}

    # An entity that has no partner is listed as a pair with NO_TERM, which comes after the entities of both inputs.
    entities, alone = range(task.sides[1].stop), np.array([each.entity for each in lone], np.int64)
    is_source = alone < len(task.source)
    ends = [
        [*pairs.source[places].tolist(), *np.where(is_source, alone, len(entities)).tolist()],
        [*pairs.target[places].tolist(), *np.where(is_source, len(entities), alone).tolist()],
    ]
    iris = (*task.iris[: len(entities)], NO_TERM)
    keys = [(iris[one], iris[other]) for one, other in zip(*ends, strict=True)]
    rows = Rows(explanation, places, keys, range(len(queue), len(listed)), scores)
    prefixes, progress = rows.sheet.prefixes, explanation.result.progress
    records, of_rows = packed("rows", range(len(rows)), rows.record, progress), rows.index()
    is_placed = (explanation.placed_confidence[places] > 0) & ~explanation.refused[places]
    is_placed[: len(queue)] &= explanation.subsumed[queue]
    relations = {
        i: placing[0] for i in np.flatnonzero(is_placed).tolist() if (placing := explanation.placing(places.item(i)))
    }
    confidence = np.where(is_placed, explanation.placed_confidence[places], explanation.confidence[places])
    index = {
        **of_rows,
        "block": BLOCK,
        "queued": len(queue),
        "listed": len(listed),
        "lone": len(places),
        "runnersUp": RUNNERS_UP,
        "digits": explanation.digits,
        "pairs": {
            "source": ends[0],
            "target": ends[1],
            "confidence": confidence.round(explanation.digits).tolist(),
            "outcome": [*map(explanation.outcome, places.tolist()), *(each.why for each in lone)],
            "relation": {i: RELATIONS[relation] for i, relation in relations.items()},
        },
        "unmapped": {
            "candidate": [number.get(each.candidate) for each in lone],
            "parent": [number.get(each.parent) for each in lone],
        },
        "names": [*map(explanation.label, entities), ""],
        "namesakes": list(filter(explanation.has_namesake, entities)),
        "curies": list(map(prefixes.curie, iris)),
        "namespaces": sorted(prefixes.used.items()),
    }
    describe, by_entity = _describer(explanation, prefixes), {each.entity: each for each in lone}

    def record(entity: int) -> dict[str, Any]:
        return describe(entity) | ({"why": why_in_words(explanation, by_entity[entity])} if entity in by_entity else {})

    return index, records + packed("entities", entities, record, progress)


def _commented(explanation: Explanation) -> Ints:
    """The open pairs on which the input alignment has a comment."""
    task = explanation.task
    pairs = (task.pair(row.source, row.target) for row in task.known.given.rows if row.columns.get("comment"))
    found = (explanation.find(*pair) for pair in pairs if pair)
    return np.array([place for place in found if place is not None and explanation.is_open[place]], np.int64)


def _runners_up(explanation: Explanation, listed: Ints) -> Ints:
    """The best few pairs of each entity that a listed pair has."""
    found = []
    for entities in (explanation.pairs.source, explanation.pairs.target):
        places = np.flatnonzero(np.isin(entities, entities[listed]) & explanation.is_open & ~explanation.is_only_placed)
        places = places[np.lexsort((-explanation.confidence[places], entities[places]))]
        found.append(places[expand(np.unique(entities[places], return_counts=True)[1])[1] <= RUNNERS_UP])
    return np.concatenate(found)


def _describer(explanation: Explanation, prefixes: Prefixes) -> Callable[[int], dict[str, Any]]:
    classes = explanation.task.entities

    def names(graph: Any, entity: int) -> list[str]:
        return named(graph.indices[graph.indptr[entity] : graph.indptr[entity + 1]][:_MOST_NEIGHBOURS].tolist())

    def named(near: Sequence[int]) -> list[str]:
        return [explanation.label(each) or prefixes.curie(classes.entities[each]) for each in near]

    def signature(entity: int) -> dict[str, Any]:
        if (own := classes.signatures.get(entity)) is None:
            return {}
        kind, domain = Kind(classes.kinds[entity]), named(own.domain[:_MOST_NEIGHBOURS])
        values = named(own.range[:_MOST_NEIGHBOURS]) + [own.datatype] * bool(own.datatype)
        return {"kind": kind.words, "types" if kind is Kind.INDIVIDUAL else "domain": domain, "range": values}

    parents, wholes = classes.graph(classes.is_a), classes.graph(classes.part_of)
    children = parents.T.tocsr()
    return lambda entity: {
        "labels": [(label.text, _kind(label.kind), label.language) for label in classes.labels[entity]],
        "definition": classes.definitions[entity],
        "parents": names(parents, entity),
        "wholes": names(wholes, entity),
        "children": names(children, entity),
        "childCount": int(children.indptr[entity + 1] - children.indptr[entity]),
        **signature(entity),
    }


def _kind(kind: LabelKind) -> str:
    return "" if kind <= LabelKind.EXACT else kind.name.lower()
