"""One ontology in every syntax. rdflib and py-horned-owl write most of them, so the readers meet others' output."""

import json
from dataclasses import dataclass, field

import pyhornedowl
import rdflib

OBO = "http://purl.obolibrary.org/obo/"
OIO = "http://www.geneontology.org/formats/oboInOwl#"
SYNTAXES = ["xml", "turtle", "n3", "nt", "json-ld", "owx", "ofn", "omn", "obo", "obographs"]


@dataclass
class Class:
    """Classes are known by numbers: 3 is the identifier EX:3."""

    number: int
    label: str
    synonyms: list[tuple[str, str]] = field(default_factory=list)
    """Scope, such as "Exact", and text."""
    definition: str = ""
    xrefs: list[str] = field(default_factory=list)
    parents: list[int] = field(default_factory=list)
    wholes: list[int] = field(default_factory=list)
    genus_and_whole: tuple[int, int] | None = None
    obsolete: bool = False
    replaced_by: list[int] = field(default_factory=list)


def iri(number):
    return f"{OBO}EX_{number}"


def write(classes, syntax):
    if syntax in ("obo", "obographs"):
        return (_obo if syntax == "obo" else _obographs)(classes)
    if syntax == "ofn":
        return _functional(classes)
    if syntax in ("owx", "omn"):
        return pyhornedowl.open_ontology_from_string(_functional(classes), "ofn").save_to_string(syntax)
    document = pyhornedowl.open_ontology_from_string(_functional(classes), "ofn").save_to_string("rdf")
    return rdflib.Graph().parse(data=document, format="xml").serialize(format=syntax)


def _quoted(text):
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'


def _functional(classes):
    lines = [f"Declaration(ObjectProperty(<{OBO}BFO_0000050>))"]
    for c in classes:
        me, part_of = f"<{iri(c.number)}>", f"ObjectSomeValuesFrom(<{OBO}BFO_0000050> <{{}}>)".format
        texts = [
            (rdflib.RDFS.label, c.label),
            (f"{OBO}IAO_0000115", c.definition),
            (rdflib.OWL.deprecated, "true" * c.obsolete),
            *((f"{OIO}has{scope}Synonym", text) for scope, text in c.synonyms),
            *((f"{OIO}hasDbXref", xref) for xref in c.xrefs),
            *((f"{OBO}IAO_0100001", f"EX:{new}") for new in c.replaced_by),
        ]
        lines += [
            f"Declaration(Class({me}))",
            *(f"AnnotationAssertion(<{p}> {me} {_quoted(t)})" for p, t in texts if t),
        ]
        lines += [f"SubClassOf({me} <{iri(parent)}>)" for parent in c.parents]
        lines += [f"SubClassOf({me} {part_of(iri(whole))})" for whole in c.wholes]
        if c.genus_and_whole:
            genus, whole = map(iri, c.genus_and_whole)
            lines.append(f"EquivalentClasses({me} ObjectIntersectionOf(<{genus}> {part_of(whole)}))")
    return f"Ontology(<{OBO}ex.owl>\n" + "\n".join(lines) + "\n)\n"


def _obo(classes):
    lines = ["format-version: 1.2", "ontology: ex"]
    for c in classes:
        name = "".join("\\" * (letter in '\\!{}"') + letter for letter in c.label)
        lines += ["", "[Term]", f"id: EX:{c.number}", f"name: {name}", *["is_obsolete: true"] * c.obsolete]
        lines += [f"def: {_quoted(c.definition)} [PMID:1]"] * bool(c.definition)
        lines += [f"synonym: {_quoted(text)} {scope.upper()} []" for scope, text in c.synonyms]
        lines += [f'xref: {xref} {{source="x"}}' for xref in c.xrefs]
        lines += [f"replaced_by: EX:{new} ! another" for new in c.replaced_by]
        lines += [f"is_a: EX:{parent} ! a parent" for parent in c.parents]
        lines += [f"relationship: part_of EX:{whole}" for whole in c.wholes]
        if c.genus_and_whole:
            lines.append("intersection_of: EX:{}\nintersection_of: part_of EX:{}".format(*c.genus_and_whole))
    return "\n".join([*lines, "", "[Typedef]", "id: part_of", "xref: BFO:0000050", ""])


def _obographs(classes):
    nodes, edges, definitions, part_of = [], [], [], f"{OBO}BFO_0000050"
    for c in classes:
        meta = {
            "definition": {"val": c.definition},
            "synonyms": [{"pred": f"has{scope}Synonym", "val": text} for scope, text in c.synonyms],
            "xrefs": [{"val": xref} for xref in c.xrefs],
            "deprecated": c.obsolete,
            "basicPropertyValues": [{"pred": f"{OBO}IAO_0100001", "val": iri(new)} for new in c.replaced_by],
        }
        nodes.append({"id": (me := iri(c.number)), "lbl": c.label, "type": "CLASS", "meta": meta})
        edges += [{"sub": me, "pred": "is_a", "obj": iri(parent)} for parent in c.parents]
        edges += [{"sub": me, "pred": part_of, "obj": iri(whole)} for whole in c.wholes]
        if c.genus_and_whole:
            genus, whole = map(iri, c.genus_and_whole)
            restrictions = [{"propertyId": part_of, "fillerId": whole}]
            definitions.append({"definedClassId": me, "genusIds": [genus], "restrictions": restrictions})
    graph = {"id": f"{OBO}ex.owl", "nodes": nodes, "edges": edges, "logicalDefinitionAxioms": definitions}
    return json.dumps({"graphs": [graph]}, indent=1)
