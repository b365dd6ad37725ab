"""Entities that are used without a declaration."""

import pyhornedowl
import pytest

from matcher.ontology import Kind, read_ontology
from tests.support import turtle

FUNCTIONAL = """Prefix(:=<http://example.org/o#>) Prefix(xsd:=<http://www.w3.org/2001/XMLSchema#>)
Ontology(<http://example.org/other>
EquivalentClasses(:Bike ObjectIntersectionOf(:Vehicle ObjectMinCardinality(2 :hasPart :Wheel)))
DisjointClasses(:Bike ObjectAllValuesFrom(ObjectInverseOf(:tows) ObjectComplementOf(:Boat)))
SubClassOf(:Bike DataSomeValuesFrom(:gears xsd:int))
SubClassOf(:Bike ObjectHasValue(:madeBy :acme))
SubClassOf(:Bike DataHasValue(:colour "red"))
ObjectPropertyRange(:rider :Person)
DataPropertyRange(:place :Coordinates)
ClassAssertion(:Tandem :daisy)
AnnotationPropertyDomain(:note :Anything)
AnnotationAssertion(:note :Bike :Page)
)"""
EXPECTED = {
    Kind.CLASS: "Bike Boat Person Tandem Vehicle Wheel",
    Kind.OBJECT_PROPERTY: "hasPart madeBy rider tows",
    Kind.DATA_PROPERTY: "colour gears place",
    Kind.INDIVIDUAL: "acme daisy",
}


def by_kind(path):
    ontology = read_ontology(path, kinds=tuple(Kind))
    names = [(kind, iri.rpartition("#")[2]) for kind, iri in zip(ontology.kinds, ontology.entities, strict=True)]
    return {kind: " ".join(name for each, name in names if each == kind) for kind, _ in names}


@pytest.mark.parametrize("syntax", ["ofn", "owx", "omn"])
def test_an_entitys_place_in_an_axiom_gives_its_kind(tmp_path, syntax):
    (path := tmp_path / "o").write_text(pyhornedowl.open_ontology_from_string(FUNCTIONAL, "ofn").save_to_string(syntax))
    assert by_kind(path) == EXPECTED


def test_a_declaration_outweighs_a_use(tmp_path):
    (path := tmp_path / "o").write_text(
        "Prefix: : <urn:o#> Class: Bike SubClassOf: size some Inches, gears min 1 "
        "Datatype: Inches DataProperty: size DataProperty: gears"
    )
    assert by_kind(path) == {Kind.CLASS: "Bike", Kind.DATA_PROPERTY: "gears size"}


def test_what_a_missing_import_may_define_is_not_the_files_own(tmp_path):
    (path := tmp_path / "o").write_text(
        """Ontology(<urn:o> Import(<urn:gone>) DisjointClasses(<urn:o#Bike> <urn:gone#Car> <urn:x#Ship>)
        AnnotationAssertion(rdfs:label <urn:x#Ship> "ship"))"""
    )
    assert by_kind(path) == {Kind.CLASS: "Bike Ship"}


def test_rdf_counts_the_undeclared_classes_that_are_its_own(tmp_path):
    statements = """<http://example.org/o> a owl:Ontology . <urn:x#Wheel> rdfs:label "wheel" .
        :Bike owl:equivalentClass <urn:x#Bicycle>,
            [ owl:intersectionOf ( :Vehicle [ owl:onProperty :hasPart ; owl:someValuesFrom <urn:x#Wheel> ] ) ] .
        :size rdfs:range :Inches . :Inches a rdfs:Datatype . :Page rdfs:label "not used as a class" ."""
    assert by_kind(turtle(tmp_path / "o.ttl", statements)) == {Kind.CLASS: "Bike Vehicle Wheel"}
