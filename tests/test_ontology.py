import codecs

import pytest
import rdflib

from alignment_format import InputError
from matcher.ontology import Label, LabelKind, read_ontology
from matcher.settings import Labels
from tests.support import CLINIC, REFERENCE, REGISTRY, turtle


def model(ontology):
    return ontology.entities, ontology.labels, ontology.is_a.tolist(), ontology.part_of.tolist(), ontology.disjoint


def named(ontology, groups):
    return {"".join(ontology.entities[c].rpartition("#")[2] for c in group) for group in groups}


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
    assert named(ontology, ontology.disjoint) == {"BC", "ACD"}


@pytest.mark.parametrize(
    ("name", "classes"),
    [("pizza-dtd.owl", 99), ("bfo-core.owl", 36), ("bfo-core.ttl", 36), ("example.nt", 3), ("family.owl", 20)],
)
def test_real_files(shared, name, classes):
    graph = rdflib.Graph().parse(shared / "samples" / name)
    declared = {str(c) for c in graph.subjects(rdflib.RDF.type, rdflib.OWL.Class) if isinstance(c, rdflib.URIRef)}
    assert len(declared & set(read_ontology(shared / "samples" / name).entities)) == classes


BOMB = "".join(f'<!ENTITY e{i + 1} "{f"&e{i};" * 10}">' for i in range(10))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (b" \n", "declares no classes"),
        (REGISTRY.read_bytes()[:3000], "Cannot parse .* line"),
        (REGISTRY.read_bytes().replace(b"</rdf:RDF>", b""), "Cannot parse"),
        (CLINIC.read_bytes()[:-12], "Cannot parse .* line"),
        (b"<!DOCTYPE html><html><body>Not found</body></html>", "HTML page"),
        (REFERENCE.read_bytes(), "is an alignment"),
        (b"\x89PNG\r\n\x1a\n\xff\xfe", "Cannot parse"),
        (f'<!DOCTYPE r [<!ENTITY e0 "ha">{BOMB}]><r>&e10;</r>'.encode(), "Cannot parse"),
    ],
    ids=["empty", "blank", "cut-xml", "unclosed-xml", "cut-turtle", "html", "alignment", "binary", "bomb"],
)
def test_bad_files_are_refused_by_name(tmp_path, content, message):
    (path := tmp_path / "bad.rdf").write_bytes(content)
    with pytest.raises(InputError, match=message) as caught:
        read_ontology(path)
    assert "bad.rdf" in str(caught.value)


def test_external_entities_are_not_read(tmp_path):
    (other := tmp_path / "other.txt").write_text("private")
    text = REGISTRY.read_text().replace("]>", f'<!ENTITY x SYSTEM "{other.as_uri()}">]>').replace("Tumor", "&x;")
    (path := tmp_path / "o.rdf").write_text(text)
    with pytest.raises(InputError, match="Entity 'x'"):
        read_ontology(path)
