"""The pairs and entities that the page shows."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from alignment_format.prefixes import Prefixes
from matcher.curation.explanation import RUNNERS_UP, Explanation
from matcher.ontology import Kind, LabelKind
from matcher.runtime.arrays import Ints, expand
from synomap.report.packing import BLOCK, packed
from synomap.report.rows import Rows

_MOST_NEIGHBOURS = 12


def queue_data(explanation: Explanation) -> tuple[dict[str, Any], list[bytes]]:
    """The index, which the page reads at once, and the packed records, which it reads as they are needed."""
    task, pairs, queue = explanation.task, explanation.pairs, explanation.queue
    decided = np.flatnonzero(explanation.accepted | pairs.among(task.known.refused))
    listed = np.concatenate([queue, decided])
    others = np.union1d(_runners_up(explanation, listed), _commented(explanation))
    places = np.concatenate([listed, np.setdiff1d(others, listed)])
    numbers, ends = np.unique([pairs.source[places], pairs.target[places]], return_inverse=True)
    entities, confidences = numbers.tolist(), explanation.confidence[places].tolist()

    rows = Rows(explanation, places, range(len(queue), len(listed)))
    prefixes = rows.sheet.prefixes
    records = packed("rows", range(len(rows)), rows.record, explanation.result.progress)
    curies = [prefixes.curie(task.iris[entity]) for entity in entities]
    index = {
        **rows.index(),
        "block": BLOCK,
        "queued": len(queue),
        "listed": len(listed),
        "runnersUp": RUNNERS_UP,
        "digits": explanation.digits,
        "pairs": {
            "source": ends.reshape(2, -1)[0].tolist(),
            "target": ends.reshape(2, -1)[1].tolist(),
            "confidence": [float(explanation.rounded(each)) for each in confidences],
            "outcome": [explanation.outcome(place) for place in places.tolist()],
        },
        "names": [explanation.label(entity) for entity in entities],
        "namesakes": [i for i, entity in enumerate(entities) if explanation.has_namesake(entity)],
        "curies": curies,
    }
    return index, records + packed("entities", entities, _describer(explanation, prefixes), explanation.result.progress)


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
        places = np.flatnonzero(np.isin(entities, entities[listed]) & explanation.is_open)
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
