import codecs

import pytest
import rdflib

from matcher.ontology import Label, LabelKind, read_ontology
from matcher.ontology.model import name_of
from matcher.settings import Labels
from tests.support import CLINIC, REGISTRY, disjoint, model, named, turtle


@pytest.mark.parametrize("syntax", ["xml", "pretty-xml", "turtle", "nt"])
def test_syntax_is_told_by_content(tmp_path, syntax):
    graph = rdflib.Graph().parse(CLINIC)
    graph.serialize(path := tmp_path / "my café.rdf", syntax, encoding="utf-8")
    assert model(read_ontology(path.as_uri())) == model(read_ontology(graph)) == model(read_ontology(CLINIC))


@pytest.mark.parametrize("encoding", ["UTF-8-sig", "UTF-16", "ISO-8859-1"])
def test_xml_encodings(tmp_path, encoding):
    text = REGISTRY.read_text().replace("Meniere", "Ménière").replace("UTF-8", encoding.removesuffix("-sig"))
    (path := tmp_path / "o.rdf").write_text(text, encoding, newline="\r\n")
    assert read_ontology(path).labels[-1] == (Label(LabelKind.PREFERRED, "Ménière disease"),)


def test_turtle_with_a_byte_order_mark(tmp_path):
    (path := tmp_path / "o.rdf").write_bytes(codecs.BOM_UTF8 + CLINIC.read_bytes())
    assert model(read_ontology(path)) == model(read_ontology(CLINIC))


def test_a_long_file_keeps_blank_nodes_and_base_across_its_pieces(tmp_path):
    filler = "".join(f'<owl:Class rdf:ID="Filler{i}"/>\n' for i in range(30_000))
    (path := tmp_path / "o.rdf").write_text(f"""<rdf:RDF xml:base="http://example.org/o" xmlns:rdf="{rdflib.RDF}"
        xmlns:rdfs="{rdflib.RDFS}" xmlns:owl="{rdflib.OWL}">
        <owl:Class rdf:ID="A"><rdfs:subClassOf rdf:nodeID="r"/></owl:Class>{filler}<owl:Class rdf:ID="B"/>
        <owl:Restriction rdf:nodeID="r">
          <owl:onProperty rdf:resource="#partOf"/><owl:someValuesFrom rdf:resource="#B"/>
        </owl:Restriction></rdf:RDF>""")
    ontology = read_ontology(path)
    assert (len(ontology), ontology.entities[1], named(ontology, ontology.part_of)) == (
        30_002,
        "http://example.org/o#B",
        {"AB"},
    )


def test_labels_keep_their_kind_and_properties_are_a_setting(tmp_path):
    path = turtle(
        tmp_path / "o.ttl",
        """:A a owl:Class ; rdfs:label "heart"@en ; oio:hasExactSynonym "cor"@la ; oio:hasBroadSynonym "organ" ;
           oio:hasRelatedSynonym :node ; :nickname "ticker" . :node rdfs:label "pump" .""",
    )
    assert read_ontology(path).labels[0] == (
        (LabelKind.PREFERRED, "heart", "en"),
        (LabelKind.EXACT, "cor", "la"),
        (LabelKind.RELATED, "pump", ""),
        (LabelKind.BROAD, "organ", ""),
    )
    own = Labels(exact=("http://example.org/o#nickname",), related=(), broad=())
    assert [label.text for label in read_ontology(path, own).labels[0]] == ["heart", "ticker"]


def test_a_class_without_a_label_is_named_by_its_iri_unless_that_is_a_code(tmp_path):
    path = turtle(tmp_path / "o.ttl", ":C1 a owl:Class . :HeartValve a owl:Class . :X_0000123 a owl:Class .")
    assert [[label.text for label in labels] for labels in read_ontology(path).labels] == [[], ["Heart Valve"], []]


def test_hierarchy_and_disjointness(tmp_path):
    statements = """
        :A rdfs:subClassOf :B, owl:Thing, [ owl:onProperty :p ; owl:someValuesFrom :C ],
            [ owl:onProperty :near ; owl:someValuesFrom :D ] .
        :p rdfs:label "Part of" .
        :C a owl:Class ; owl:disjointWith :B .
        :D a owl:Class ; owl:equivalentClass [ owl:intersectionOf (
            :B [ owl:onProperty <http://purl.obolibrary.org/obo/BFO_0000050> ; owl:someValuesFrom :A ] ) ] .
        :Old a owl:Class ; owl:deprecated true .
        [] a owl:AllDisjointClasses ; owl:members (:D :A :C) ."""
    ontology = read_ontology(turtle(tmp_path / "o.ttl", statements))
    assert len(ontology) == 4
    assert named(ontology, ontology.is_a) == {"AB", "DB"}
    assert named(ontology, ontology.part_of) == {"AC", "DA"}
    assert disjoint(ontology) == {"BC", "ACD"}


def texts(ontology):
    return {
        iri.rpartition("#")[2]: [x.text for x in own]
        for iri, own in zip(ontology.entities, ontology.labels, strict=True)
    }


@pytest.mark.parametrize(
    ("local", "name"),
    [
        ("Chromosome_101", "Chromosome 101"),
        ("heart_valve", "heart valve"),
        ("M%C3%A9ni%C3%A8re%20disease", "Ménière disease"),
        ("HTTPServer", "HTTP Server"),
        ("CD4", "CD4"),
        ("Vitamin_B12", "Vitamin B12"),
        *((code, None) for code in ("C0001", "fma7088", "NCI_C12727", "Concept_12", "c-1234567-7654321", "80891009")),
        ("f92c1382-408b-5790-abc3-f158178be286", None),
    ],
)
def test_names_from_iris(tmp_path, local, name):
    assert texts(read_ontology(turtle(tmp_path / "o.ttl", f":{local} a owl:Class ."))) == {local: [name] * bool(name)}


def test_a_long_numbered_series_and_labels_that_repeat_a_code_are_no_names(tmp_path):
    series = "".join(f":Orphanet_{n} a owl:Class . " for n in range(1, 300))
    assert not any(
        read_ontology(turtle(tmp_path / "o.ttl", f'{series} :X_0001 a owl:Class ; rdfs:label "X:0001" .')).labels
    )


def test_skos_and_skos_xl(tmp_path):
    statements = """@prefix s: <http://www.w3.org/2004/02/skos/core#> .
        @prefix xl: <http://www.w3.org/2008/05/skos-xl#> .
        :S a s:ConceptScheme ; s:prefLabel "scheme" .
        :A a s:Concept ; s:prefLabel "pot" ; s:narrower :B ; s:definition "Ein Topf."@de, "A vessel."@en ;
           rdfs:comment "!" .
        :B xl:prefLabel [ xl:literalForm "jug" ] ; xl:altLabel :l . :l a xl:Label ; xl:literalForm "ewer" .
        :C a s:Concept ; s:broader :A ; s:prefLabel "urn" ; rdfs:comment "For ashes." ."""
    ontology = read_ontology(turtle(tmp_path / "o.ttl", statements))
    assert texts(ontology) == {"A": ["pot"], "B": ["jug", "ewer"], "C": ["urn"]}
    assert named(ontology, ontology.is_a) == {"BA", "CA"}
    assert ontology.definitions == ("A vessel.", "", "For ashes.")
    assert ontology.prefixes["xl"] == "http://www.w3.org/2008/05/skos-xl#"


def test_reified_synonyms_and_those_of_ncit_fma_and_efo(tmp_path):
    statements = """@prefix n: <http://ncicb.nci.nih.gov/xml/owl/EVS/Thesaurus.owl#> .
        :A a rdfs:Class ; n:P108 "a" ; n:P90 "b" ; <http://purl.org/sig/ont/fma/synonym> "c" ;
           <http://www.ebi.ac.uk/efo/alternative_term> "d" ;
           n:FULL_SYN "<n:ComplexTerm><n:term-name>e &amp; f</n:term-name><n:source>A</n:source></n:ComplexTerm>" .
        [] a owl:Axiom ; owl:annotatedSource :A ; owl:annotatedProperty oio:hasExactSynonym ; owl:annotatedTarget "g" ;
           oio:hasDbXref "PMID:1" ; rdfs:label "not a label of A" ."""
    ontology = read_ontology(turtle(tmp_path / "o.ttl", statements))
    assert (texts(ontology), ontology.cross_references) == ({"A": ["a", "b", "c", "d", "e & f", "g"]}, ((),))


def test_obsolete_classes_are_left_out(tmp_path):
    statements = """:A a owl:DeprecatedClass, owl:Class . :B rdfs:subClassOf oio:ObsoleteClass .
        :X_0001 a owl:Class ; rdfs:label "obsolete heart" . :ObsoleteTool a owl:Class ; rdfs:label "obsolete tool" ."""
    assert list(texts(read_ontology(turtle(tmp_path / "o.ttl", statements)))) == ["ObsoleteTool"]


def test_all_graphs_of_a_dataset_are_read_and_odd_iris_are_kept():
    dataset, odd = rdflib.Dataset(), rdflib.URIRef("http://example.org/o#left lung")
    dataset.add((odd, rdflib.RDF.type, rdflib.OWL.Class))
    dataset.graph("http://example.org/labels").add((odd, rdflib.RDFS.label, rdflib.Literal("Lunge", "DE")))
    ontology = read_ontology(dataset)
    assert (ontology.entities, ontology.labels) == ((str(odd),), (((LabelKind.PREFERRED, "Lunge", "de"),),))


def test_a_relative_file_url(monkeypatch):
    monkeypatch.chdir(CLINIC.parent)
    for url in ("file:clinic.ttl", "file:../examples/clinic.ttl"):
        assert model(read_ontology(url)) == model(read_ontology(CLINIC))


@pytest.mark.parametrize(
    ("texts", "iri", "expected"),
    [
        (["Cor", "Heart"], "http://example.org/a#Heart", "Heart"),
        (["Chest", "Thoracic Cavity", "chest"], "http://example.org/ThoracicCavity", "Thoracic Cavity"),
        (["A7 VOICE BOX", "Larynx", "Larynx proper", "Whole larynx"], "http://example.org/C12", "Larynx"),
        (["LUNG", "Lung"], "", "Lung"),
        (["+", "-"], "", "+"),
    ],
)
def test_of_several_preferred_labels_the_most_telling_is_shown(texts, iri, expected):
    labels = (Label(LabelKind.PREFERRED, "Herz", "de"), *(Label(LabelKind.PREFERRED, text, "en") for text in texts))
    assert name_of(labels, iri) == expected
