"""What relative IRIs start from."""

import os
import threading

import pytest
import rdflib

from alignment_format import InputError
from matcher.ontology import Reach, read_ontology
from matcher.ontology.vocabulary import OWL, RDF
from tests.matcher.ontology.samples import read

UPLOAD = Reach(folders=())
RELATIVE = {
    "turtle": f"@prefix : <#> . :Heart a <{OWL}Class> .",
    "xml": f'<rdf:RDF xmlns:rdf="{RDF}" xmlns="{OWL}"><Class rdf:ID="Heart"/></rdf:RDF>',
    "json-ld": f'{{"@id": "#Heart", "@type": "{OWL}Class"}}',
    "owx": f'<Ontology xmlns="{OWL}"><Declaration><Class IRI="#Heart"/></Declaration></Ontology>',
    "ofn": "Prefix(:=<#>) Ontology(Declaration(Class(:Heart)))",
    "omn": "Prefix: : <#> Class: Heart",
    "obo": "[Term]\nid: Heart\n",
}


@pytest.mark.parametrize(
    ("base", "written", "iri"),
    [
        ("http://example.org/cardio", "/C_1", "http://example.org/cardio/C_1"),
        ("http://example.org/cardio#", "Aorta", "http://example.org/cardio#Aorta"),
        ("http://example.org/cardio", "_1", "http://example.org/cardio_1"),
        ("urn:cardio:", "aorta", "urn:cardio:aorta"),
        ("http://example.org/cardio", "#Aorta", "http://example.org/cardio#Aorta"),
        ("http://example.org/cardio#", "#Aorta", "http://example.org/cardio#Aorta"),
        ("http://example.org/a/cardio", "../Aorta", "http://example.org/Aorta"),
    ],
)
def test_owl_xml_joins_the_base_as_the_owl_api_does(tmp_path, base, written, iri):
    axioms = f"""><Class IRI="{written}"/></Declaration><AnnotationAssertion xml:base="{base}">
        <AnnotationProperty abbreviatedIRI="rdfs:label"/><IRI>{written}</IRI><Literal>main artery</Literal>
        </AnnotationAssertion></Ontology>"""
    for start in (f'xml:base="{base}"><Declaration', f'><Declaration xml:base="{base}"'):
        ontology = read(tmp_path, f'<Ontology xmlns="{OWL}" {start}{axioms}')
        assert (ontology.entities, ontology.labels[0][0].text) == ((iri,), "main artery")


@pytest.mark.parametrize("syntax", RELATIVE)
def test_only_a_file_that_stays_is_a_base(tmp_path, syntax):
    (path := tmp_path / "o").write_text(RELATIVE[syntax])
    assert read_ontology(path).entities == (f"{path.as_uri()}#Heart",)
    with pytest.raises(InputError, match=r"such as '#Heart'.*declare a base"):
        read_ontology(path, reach=UPLOAD)


def test_a_pipe_and_a_graph_are_no_base(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    threading.Thread(target=pipe.write_text, args=[RELATIVE["turtle"]], daemon=True).start()
    for source in (pipe, rdflib.Graph().add((rdflib.URIRef("Heart"), rdflib.RDF.type, rdflib.OWL.Class))):
        with pytest.raises(InputError, match="declare a base"):
            read_ontology(source)


def test_an_upload_needs_a_base_only_for_its_entities(tmp_path):
    (path := tmp_path / "o").write_text(f"@prefix : <#> . <> a <{OWL}Ontology> . <urn:x:Heart> a <{OWL}Class> .")
    ontology = read_ontology(path, reach=UPLOAD)
    assert (ontology.iri, ontology.entities, ontology.prefixes) == ("", ("urn:x:Heart",), {})
