"""The pairs, entities and SSSOM rows of the page. The script only shows them and changes the cells of a decision."""

import base64
import gzip
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import msgspec
import numpy as np

from alignment_format.model import EQUIVALENT, Correspondence
from alignment_format.prefixes import Prefixes
from alignment_format.sssom import Sheet, decision_cells
from alignment_format.tables import FORMULA, safe_cell
from matcher.arrays import Ints, expand
from matcher.decisions import is_decision, is_rejection
from matcher.explanation import RUNNERS_UP, Explanation, Outcome
from matcher.ontology import Kind, LabelKind, Ontology
from matcher.output import name_of, with_header
from matcher.progress import Progress, blocks
from matcher.review import Row, review_rows

_MOST_NEIGHBOURS = 12
# The page unpacks a block of records when it needs one, so that it opens quickly at any size.
_BLOCK = 500
_DECISIONS = {
    "accept": decision_cells(EQUIVALENT),
    "reject": decision_cells(EQUIVALENT, negated=True),
    "broader": decision_cells("<"),
    "narrower": decision_cells(">"),
}


def queue_data(explanation: Explanation) -> tuple[dict[str, Any], list[bytes]]:
    """The index, which the page reads at once, and the packed records, which it reads as they are needed."""
    task, pairs, queue = explanation.run.task, explanation.pairs, explanation.queue
    decided = np.flatnonzero(explanation.accepted | np.isin(pairs.keys, task.known.refused.keys))
    listed = np.concatenate([queue, decided])
    places = np.concatenate([listed, np.setdiff1d(_runners_up(explanation, listed), listed)])
    number: dict[int | None, int] = {place: i for i, place in enumerate(places.tolist())}
    entities, ends = np.unique([pairs.source[places], pairs.target[places]], return_inverse=True)

    rows = review_rows(explanation, places)
    sheet = Sheet(with_header(task, ()), (row.correspondence for row in rows))
    prefixes = sheet.prefixes
    # Of several rows about one pair, the page shows a decision if there is one, and a "yes" rather than a "no".
    shown = {row.place: i for i, row in sorted(enumerate(rows), key=lambda each: _precedence(each[1]))}
    own = [rows[shown[place]].correspondence for place in number]

    def record(i: int) -> dict[str, Any]:
        row = rows[i]
        return {
            "cells": [cell and safe_cell(cell) for cell in sheet.line(row.correspondence)],
            "pair": number.get(row.place),
            "exported": row.is_exported,
            "shown": shown[row.place] == i,
            "reason": "" if row.place is None else explanation.reason(row.place),
            "matched": row.correspondence.matched,
        }

    records = list(_packed("rows", range(len(rows)), record, task.progress))
    header = sheet.header()
    records += _packed("entities", entities.tolist(), _describer(task.classes, prefixes), task.progress)
    index = {
        "block": _BLOCK,
        "queued": len(queue),
        "listed": len(listed),
        "runnersUp": RUNNERS_UP,
        "digits": explanation.digits,
        "pairs": {
            "source": ends.reshape(2, -1)[0].tolist(),
            "target": ends.reshape(2, -1)[1].tolist(),
            "confidence": explanation.confidence[places].round(explanation.digits).tolist(),
            "outcome": [explanation.outcome(place) for place in places.tolist()],
            "row": [shown[place] for place in number],
        },
        "earlier": {i: _decision(explanation.outcome(places[i]), own[i]) for i in range(len(queue), len(listed))},
        "comments": {i: c.columns["comment"] for i, c in enumerate(own) if "comment" in c.columns},
        "names": [name_of(task.classes.labels[entity]) for entity in entities.tolist()],
        "curies": [prefixes.curie(task.classes.entities[entity]) for entity in entities.tolist()],
        "sssom": {
            "header": header,
            "columns": sheet.columns,
            "rows": len(rows),
            "decisions": _DECISIONS,
            "formula": FORMULA,
        },
    }
    return index, records


def _packed(kind: str, items: Sequence[int], record: Callable[[int], object], progress: Progress) -> Iterator[bytes]:
    """Elements of the page, each with a block of records."""
    for number, block in enumerate(blocks(len(items), _BLOCK, progress, f"Writing the report's {kind}")):
        packed = gzip.compress(msgspec.json.encode(list(map(record, items[block]))), 3, mtime=0)
        yield f'<script type="text/plain" id="{kind}-{number}">{base64.b64encode(packed).decode()}</script>\n'.encode()


def _runners_up(explanation: Explanation, listed: Ints) -> Ints:
    """The best few pairs of each entity that a listed pair has."""
    found = []
    for entities in (explanation.pairs.source, explanation.pairs.target):
        places = np.flatnonzero(np.isin(entities, entities[listed]) & explanation.is_open)
        places = places[np.lexsort((-explanation.confidence[places], entities[places]))]
        found.append(places[expand(np.unique(entities[places], return_counts=True)[1])[1] <= RUNNERS_UP])
    return np.concatenate(found)


def _precedence(row: Row) -> tuple[bool, bool, bool]:
    c = row.correspondence
    return is_decision(c), not c.negated, c.relation == EQUIVALENT


def _decision(outcome: Outcome, row: Correspondence) -> str:
    if outcome == Outcome.ACCEPTED:
        return "accept"
    return "reject" if is_rejection(row) else {"<": "broader", ">": "narrower"}.get(row.relation, "related")


def _describer(classes: Ontology, prefixes: Prefixes) -> Callable[[int], dict[str, Any]]:
    def names(graph: Any, entity: int) -> list[str]:
        return named(graph.indices[graph.indptr[entity] : graph.indptr[entity + 1]][:_MOST_NEIGHBOURS].tolist())

    def named(near: Sequence[int]) -> list[str]:
        return [name_of(classes.labels[each]) or prefixes.curie(classes.entities[each]) for each in near]

    def signature(entity: int) -> dict[str, Any]:
        if (own := classes.signatures.get(entity)) is None:
            return {}
        kind, domain = Kind(classes.kinds[entity]), named(own.domain[:_MOST_NEIGHBOURS])
        values = named(own.range[:_MOST_NEIGHBOURS]) + [own.datatype] * bool(own.datatype)
        return {"kind": kind.words, "types" if kind is Kind.INDIVIDUAL else "domain": domain, "range": values}

    parents, wholes = classes.graph(classes.is_a), classes.graph(classes.part_of)
    children = parents.T.tocsr()
    return lambda entity: {
        "iri": classes.entities[entity],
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
