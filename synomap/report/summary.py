"""The figures, settings and checksums at the head of the page."""

import hashlib
import os
from collections.abc import Sequence
from importlib import metadata
from typing import Any

import msgspec
import numpy as np

from alignment_format.files import local_path
from alignment_format.model import TOOL
from matcher.curation.explanation import Explanation
from matcher.curation.summary import coverage
from matcher.run.questions import ANSWER_WORDS

_BINS = 20


def summary_data(explanation: Explanation, inputs: Sequence[tuple[str, object]]) -> dict[str, Any]:
    task, queue = explanation.task, explanation.queue
    missed = queue[~explanation.proposed[queue] & ~explanation.subsumed[queue]]
    obsolete = {**task.source.obsolete, **task.target.obsolete}
    files = [_describe(role, given) for role, given in inputs]
    sides = [
        {"name": file["name"] if file["sha256"] else ontology.iri or file["role"], "iri": ontology.iri, **own._asdict()}
        for file, ontology, own in zip(files, task.ontologies, coverage(explanation.result), strict=False)
    ]
    return {
        "version": metadata.version(TOOL),
        "sides": sides,
        "threshold": explanation.rounded(explanation.threshold),
        "histogram": [
            np.histogram(explanation.confidence[chosen], _BINS, (0, 1))[0].tolist()
            for chosen in (explanation.proposed, missed)
        ],
        "repaired": [
            (explanation.pair_name(place), explanation.reason(place)) for place in sorted(explanation.conflicts)
        ],
        "oracle": _answers(explanation),
        "vanished": [
            (*row.cell[:2], *row.names, row.columns.get("comment", ""), [obsolete.get(iri) for iri in row.cell[:2]])
            for row in task.known.vanished
        ],
        "inputs": files,
        "settings": msgspec.to_builtins(task.settings),
    }


def _answers(explanation: Explanation) -> dict[str, Any] | None:
    """What an oracle was asked, and what it said."""
    if not (consultation := explanation.result.consultation):
        return None
    names = (map(explanation.name, explanation.task.pair(*pair) or ()) for pair in consultation.answers)
    rows = [(*own, ANSWER_WORDS[answer]) for own, answer in zip(names, consultation.answers.values(), strict=True)]
    return {"name": consultation.oracle.name, "record": consultation.record(), "answers": rows}


def _describe(role: str, given: object) -> dict[str, str]:
    """By name alone: reports are passed around, and the folder is nobody else's business."""
    if not isinstance(given, str | os.PathLike) or not (path := local_path(given)).is_file():
        return {"role": role, "name": "(not a file)", "sha256": ""}
    with path.open("rb") as stream:
        return {"role": role, "name": path.name, "sha256": hashlib.file_digest(stream, "sha256").hexdigest()}
