"""Matching only one prefix or one branch of an ontology, or only some kinds of entity."""

from collections.abc import Sequence
from dataclasses import replace
from typing import get_args

import numpy as np

from alignment_format.files import InputError
from matcher.ontology.identifiers import identifier_keys
from matcher.ontology.model import Kind, Ontology
from matcher.ontology.names import local_name
from matcher.runtime.arrays import Mask
from matcher.settings import Inputs, KindName


def wanted_kinds(inputs: Inputs) -> set[Kind]:
    """The kinds of entity that the settings ask to match."""
    return {kind for kind, name in zip(Kind, get_args(KindName), strict=True) if name in inputs.kinds}


def of_kinds(ontology: Ontology, inputs: Inputs) -> Ontology:
    """The ontology with the kinds, and the types of individual, that are not asked for turned into context."""
    chosen = np.isin(ontology.kinds, list(wanted_kinds(inputs)))
    if inputs.individual_types or inputs.excluded_individual_types:
        allowed = _below(ontology, inputs.individual_types)
        excluded = _below(ontology, inputs.excluded_individual_types)
        for entity in np.flatnonzero(ontology.kinds == Kind.INDIVIDUAL).tolist():
            types = list(ontology.signatures[entity].domain)
            chosen[entity] = (allowed[types].any() or not inputs.individual_types) and not excluded[types].any()
    return replace(ontology, matchable=ontology.matchable & chosen)


def without_individuals(ontology: Ontology) -> Ontology:
    """The ontology less its individuals, which are its last entities, unless it has nothing else to match."""
    size = int(np.count_nonzero(ontology.kinds != Kind.INDIVIDUAL))
    if size == len(ontology) or not ontology.matchable[:size].any():
        return ontology
    columns = ("entities", "labels", "definitions", "cross_references", "matchable", "kinds")
    signatures = {entity: own for entity, own in ontology.signatures.items() if entity < size}
    return replace(ontology, signatures=signatures, **{name: vars(ontology)[name][:size] for name in columns})


def _below(ontology: Ontology, iris: Sequence[str]) -> Mask:
    """A mask of these classes and their descendants. Unknown IRIs are skipped, as one list serves both inputs."""
    roots = [i for i, iri in enumerate(ontology.entities) if iri in iris]
    return _branches(ontology, roots) if roots else np.zeros(len(ontology), bool)


def filtered(ontology: Ontology, filters: Sequence[str], side: str) -> Ontology:
    """The ontology with all that no filter selects turned into context."""
    if not filters:
        return ontology
    chosen = np.zeros(len(ontology), bool)
    for text in filters:
        selected = _select(ontology, text.strip().removeprefix("<").removesuffix(">"))
        if not (selected & ontology.matchable).any():
            advice = f"Give the start of an IRI, a prefix, or an entity such as {ontology.entities[-1]}."
            remedy = "It selects only context; for imports, use --match-imports." if selected.any() else advice
            raise InputError(f"The {side} filter {text!r} leaves nothing to match. {remedy}")
        chosen |= selected
    return replace(ontology, matchable=ontology.matchable & chosen)


def _select(ontology: Ontology, text: str) -> Mask:
    """The branch under the entity that the text names, or else the entities that have it as their prefix."""
    prefix, _, local = text.partition(":")
    iri = ontology.prefixes[prefix] + local if prefix in ontology.prefixes and not local.startswith("//") else text
    if iri in ontology.entities:
        return _branches(ontology, [ontology.entities.index(iri)])
    keys = [identifier_keys(entity)[-1:] for entity in ontology.entities]
    key = identifier_keys(text) if "/" not in text else []
    roots = [i for i, entity in enumerate(ontology.entities) if local_name(entity) == text or (key and key == keys[i])]
    if roots:
        return _branches(ontology, roots)
    short = identifier_keys(f"{text.rstrip(':_')}:0") if not local else []
    start = tuple(each.removesuffix("0") for each in short)
    by_key = [any(each.startswith(start) for each in own) for own in keys]
    # A whole identifier that is not there must not select the longer ones that start like it.
    is_start = ":" in iri and not iri[-1].isdigit()
    return np.logical_or(by_key, [is_start and entity.startswith(iri) for entity in ontology.entities]).astype(bool)


def _branches(ontology: Ontology, roots: list[int]) -> Mask:
    """A mask of the roots and all their descendants."""
    from scipy.sparse.csgraph import dijkstra  # Slow to import.

    steps = dijkstra(ontology.graph(ontology.is_a).T, indices=roots, unweighted=True, min_only=True)
    reached: Mask = np.isfinite(steps)
    return reached
