"""From a file and its imports to the model."""

import os
from collections.abc import Collection

import numpy as np

from alignment_format.files import InputError, local_path
from matcher.ontology.annotations import cross_references_of, definitions_of, labels_of, predicates, with_defined_names
from matcher.ontology.entities import find_entities, imported_entities, named, not_for_alignment
from matcher.ontology.imports import Reach, read_imports
from matcher.ontology.index import Index
from matcher.ontology.logic import read_logic
from matcher.ontology.model import Kind, Ontology
from matcher.ontology.obsolete import REPLACEMENT_PREDICATES, find_obsolete, replacements_of
from matcher.ontology.signatures import numbered, read_facts, read_signatures
from matcher.ontology.syntaxes import OntologySource, name_of, read_index
from matcher.ontology.syntaxes.table import table_index
from matcher.ontology.tables import is_table, read_term_table
from matcher.ontology.vocabulary import NO_BASE
from matcher.runtime.memory import without_garbage_collection
from matcher.runtime.notices import warn
from matcher.runtime.progress import Progress, silent
from matcher.settings import Labels

_ALIGNMENT = "http://knowledgeweb.semanticweb.org/heterogeneity/alignment"


@without_garbage_collection()
def read_ontology(
    source: OntologySource,
    properties: Labels | None = None,
    reach: Reach | None = None,
    match_imports: bool = False,
    kinds: Collection[Kind] = (),
    progress: Progress = silent,
    side: str = "source",
) -> Ontology:
    """Read a path, a `file:` URL, an rdflib graph or a table, taking labels from the given properties.

    Imports are read from where `reach` allows, by default anywhere on this machine. Classes and concepts are always
    read, and other `kinds` of entity if they are listed. A table's terms get IRIs that are named after the `side`.
    """
    properties, reach = properties or Labels(), reach or Reach()
    index, name = _statements(
        source, properties, NO_BASE if reach.is_for_uploads else None, progress, side, Kind.INDIVIDUAL in kinds
    )
    iri, *versions = index.names() or [""]
    path = local_path(source) if isinstance(source, str | os.PathLike) else None
    imports = read_imports(index, path, reach, progress)
    context = set() if match_imports else imported_entities(index, imports, properties, kinds)
    for each in imports:
        index.update(each)
    context |= not_for_alignment(index)
    obsolete = find_obsolete(index)
    found = find_entities(index, kinds, obsolete)
    signatures = read_signatures(index, found)
    # Files of individuals seldom declare the types that they use.
    types = {each for iri, (own, _) in signatures.items() if found[iri] is Kind.INDIVIDUAL for each in own}
    if undeclared := {iri for iri in named(types) if iri not in found}:
        found = dict(sorted((found | dict.fromkeys(undeclared, Kind.CLASS)).items(), key=lambda each: each[::-1]))
        context |= undeclared
    entities, facts = tuple(found), read_facts(index, found)
    number = {entity: i for i, entity in enumerate(entities)}
    classes = {entity: i for entity, i in number.items() if found[entity] is Kind.CLASS} if signatures else number
    is_a, part_of, axioms = read_logic(index, classes, properties)
    definitions = definitions_of(index, entities, properties)
    ontology = Ontology(
        iri="" if iri.startswith(NO_BASE) else iri,
        version=next((each for each in versions if not each.startswith((NO_BASE, "file:"))), ""),
        entities=entities,
        labels=with_defined_names(labels_of(index, number, properties), definitions),
        definitions=definitions,
        cross_references=cross_references_of(index, number, properties),
        matchable=np.array([entity not in context for entity in entities], bool),
        imported=tuple(each.path for each in imports if each.path),
        obsolete=replacements_of(index, obsolete, number),
        prefixes={prefix: start for prefix, start in sorted(index.prefixes.items()) if not start.startswith(NO_BASE)},
        kinds=np.fromiter(found.values(), np.int8),
        signatures={
            number[x]: numbered(signatures[x], classes, *facts.get(x, ())) for x in entities if x in signatures
        },
        is_a=is_a,
        part_of=part_of,
        axioms=axioms,
    )
    _check(ontology, index, name)
    return ontology


def _statements(
    source: OntologySource, properties: Labels, base: str | None, progress: Progress, side: str, wants_facts: bool
) -> tuple[Index, str]:
    """The statements of one document, and what to call it in a message."""
    annotations = {*predicates(properties), *REPLACEMENT_PREDICATES}
    if not is_table(source):
        name = name_of(source)
        return read_index(source, annotations, base, progress, wants_facts), name
    table_index(table := read_term_table(source, properties.columns), side, properties, index := Index(annotations))
    return index, table.name


def _check(ontology: Ontology, index: Index, name: str) -> None:
    """Refuse an ontology that has nothing to match or has relative IRIs. Warn if most classes have no label."""
    if not len(ontology):
        if any(kind.startswith(_ALIGNMENT) for kind in index.types):
            raise InputError(f"{name} is an alignment, not an ontology. Give known mappings with --input-alignment.")
        remedy = ", or use --match-individuals" * bool(find_entities(index, [Kind.INDIVIDUAL], find_obsolete(index)))
        raise InputError(
            f"{name} declares no classes or concepts that are in use. Give an OWL, OBO or SKOS ontology{remedy}."
        )
    if relative := next((iri for iri in ontology.entities if iri.startswith(NO_BASE)), ""):
        raise InputError(
            f"{name} has relative IRIs, such as {relative.removeprefix(NO_BASE)!r:.80}, but no base and no lasting "
            "address to start them from. Write them in full, or declare a base: @base in Turtle and JSON-LD, "
            "xml:base in XML, or an 'ontology:' line in OBO."
        )
    if not ontology.matchable.any():
        raise InputError(
            f"{name} has only classes that are imported or marked as not for alignment. "
            "To match its imports, use --match-imports."
        )
    classes = np.count_nonzero(ontology.kinds == Kind.CLASS)
    if (nameless := ontology.labels[:classes].count(())) > classes / 2:
        warn(
            "%s: %d of %d classes have no label, and cannot be matched. "
            "List its label properties under [labels] in --config.",
            name,
            nameless,
            classes,
        )
