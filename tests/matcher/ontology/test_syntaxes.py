"""One ontology gives one model, in every syntax and however it is packed."""

import codecs
import gzip
import lzma
import random
import re

import pyhornedowl
import pytest
import rdflib
from hypothesis import given, settings
from hypothesis import strategies as st

from alignment_format import InputError
from benchmarks.fuzz_readers import damaged
from matcher.ontology import LabelKind, read_ontology
from matcher.ontology.syntaxes import read_index
from matcher.ontology.vocabulary import BLANK, OWL, RDF, RDFS
from tests.matcher.ontology.samples import HEART, read, zipped
from tests.matcher.ontology.writers import OBO, SYNTAXES, Class, iri, write
from tests.support import disjoint, model, named


@st.composite
def ontologies(draw):
    size = draw(st.integers(1, 6))
    text = st.text("ab é\u03b1心\"'\\<>&#!{}()[],:@^=", min_size=1, max_size=12).map(str.strip).filter(bool)
    other = st.integers(0, size - 1)
    parts = {
        "label": text,
        "synonyms": st.lists(st.tuples(st.sampled_from(["Exact", "Related", "Narrow", "Broad"]), text), max_size=3),
        "definition": st.just("") | text,
        "xrefs": st.lists(st.sampled_from(["MESH:D1", "UMLS:C2"]), max_size=2),
        "parents": st.lists(other, max_size=2),
        "wholes": st.lists(other, max_size=2),
        "genus_and_whole": st.none() | st.tuples(other, other),
    }
    return [
        Class(n, obsolete=n > 0 and draw(st.integers(0, 5)) == 5, **draw(st.fixed_dictionaries(parts)))
        for n in range(size)
    ]


@settings(max_examples=30)
@given(ontologies())
def test_random_ontologies_are_read_back_from_every_syntax(tmp_path_factory, classes):
    kept = [c for c in classes if not c.obsolete]
    place = {c.number: i for i, c in enumerate(kept)}

    def edges(own, end):
        found = {(c.number, n) for c in kept for n in (*own(c), *(c.genus_and_whole or ())[end : end + 1])}
        return sorted([place[a], place[b]] for a, b in found if a != b and b in place)

    labels = [{(LabelKind[s.upper()], t, "") for s, t in [("Preferred", c.label), *c.synonyms]} for c in kept]
    expected = {
        "iri": f"{OBO}ex.owl",
        "entities": tuple(iri(c.number) for c in kept),
        "labels": tuple(tuple(sorted(own)) for own in labels),
        "definitions": tuple(c.definition for c in kept),
        "cross_references": tuple(tuple(sorted(set(c.xrefs))) for c in kept),
        "is_a": edges(lambda c: c.parents, 0),
        "part_of": edges(lambda c: c.wholes, 1),
    }
    for syntax in SYNTAXES:
        found = model(read(tmp_path_factory.getbasetemp(), write(classes, syntax)))
        assert {name: found[name] for name in expected} == expected, syntax


@pytest.mark.parametrize("syntax", SYNTAXES)
def test_packing_and_line_ends_change_nothing(tmp_path, syntax):
    plain = write(HEART, syntax).encode()
    windows = codecs.BOM_UTF8 + plain.replace(b"\n", b"\r\n")
    for content in (windows, b"\n \n" + plain, gzip.compress(plain), lzma.compress(plain), zipped(windows)):
        assert model(read(tmp_path, content)) == model(read(tmp_path, plain))


@pytest.mark.parametrize("syntax", SYNTAXES)
def test_damage_gives_a_model_or_our_own_error(tmp_path, syntax):
    rng, content, messages = random.Random(0), write(HEART, syntax).encode(), []
    for _ in range(60):
        try:
            read(tmp_path, damaged(content, rng))
        except InputError as error:
            messages.append(str(error))
    assert messages
    assert all("any name é.dat" in message and "\n" not in message for message in messages)


@pytest.mark.parametrize("syntax", SYNTAXES)
def test_a_file_cut_inside_a_text_is_refused_with_the_line(tmp_path, syntax):
    with pytest.raises(InputError, match=r"line \d+"):
        read(tmp_path, write(HEART, syntax).partition("pump")[0])


@pytest.mark.parametrize(
    ("names", "count"),
    [
        ("pizza-dtd.owl", 99),
        ("food-dtd.owl", 63),
        ("family.owl family.owx family.ofn family.ttl", 20),
        ("bfo-core.owl bfo-core.ofn bfo-core.ttl", 36),
        ("tawny-pizza.omn tawny-pizza.owl tawny-pizza.ttl", 77),
        ("oeo-social.omn", 180),
        ("example.owl example.ttl example.nt example.jsonld", 3),
        ("nucleus.obo nucleus.json", 10),  # The JSON has an eleventh class, which is deprecated.
        ("skos-tadirah.rdf", 168),
        ("skosxl-skosmos.ttl", 1),
        ("skosxl-tdwg-names.ttl", 3),
        ("imports-cco/cco-modules/TimeOntology.ttl", 33),
        ("imports-small/import-property.owl", 2),
    ],
)
def test_real_files(shared, caplog, names, count):
    first, *rest = (read_ontology(shared / "samples" / name) for name in names.split())
    assert first.matchable.sum() == count
    assert [model(each) for each in rest] == [model(first)] * len(rest)
    assert "imports-" not in names or not caplog.text


def axioms(index):
    """The statements about named nodes, with each class expression spelt out."""
    names = "equivalentClass disjointWith complementOf inverseOf onProperty someValuesFrom allValuesFrom onClass"
    plain = [RDFS + name for name in ("subClassOf", "subPropertyOf", "domain", "range")] + [
        OWL + n for n in names.split()
    ]
    lists = [OWL + name for name in ("intersectionOf", "unionOf", "oneOf", "propertyChainAxiom", "members")]

    def facts(node):
        found = {(p, spelt(o)) for p in plain for o in index.links(p).get(node, ())}
        found |= {(p, frozenset(map(spelt, index.members([o])))) for p in lists for o in index.links(p).get(node, ())}
        return found | {(f"{RDF}type", spelt(kind)) for kind, nodes in index.types.items() if node in nodes}

    def spelt(node):
        return frozenset(f for f in facts(node) if f[0] != f"{RDF}type") if node.startswith(BLANK) else node

    subjects = {
        node
        for kind, nodes in index.types.items()
        for node in nodes
        if "/families/" in node and kind != f"{RDFS}Datatype"
    }
    symmetric = (f"{OWL}equivalentClass", f"{OWL}disjointWith", f"{OWL}inverseOf")
    return {(p, frozenset((s, o))) if p in symmetric else (s, p, o) for s in subjects for p, o in facts(s)}


def test_the_owl_syntaxes_give_the_statements_that_rdf_has(shared, tmp_path):
    family = shared / "samples/family.owx"
    (manchester := tmp_path / "o").write_text(pyhornedowl.open_ontology(str(family)).save_to_string("omn"))
    expected = axioms(read_index(family.with_suffix(".owl"), set()))
    assert len(expected) > 90
    for path in (family, family.with_suffix(".ofn"), manchester):
        assert axioms(read_index(path, set())) == expected, path


def test_obo_as_it_is_really_written(tmp_path):
    ontology = read(
        tmp_path,
        """! No header.
[Term]
id: X:A ! first
name: N-{2-[ethyl]} acid\\! {source="x"} ! note
exact_synonym: "old style" []
synonym: "no scope" []
xref: Wikipedia:Some page "its title"
property_value: skos:exactMatch http://example.org/b#A
is_a: X:B {gci_relation="part_of", gci_filler="NCBITaxon:9606"}
relationship: part_of X:B {cardinality="0"}
disjoint_from: X:B
[Term]
id: X:B
relationship: part_of X:A {source="x"}
""",
    )
    assert [label.text for label in ontology.labels[0]] == ["N-{2-[ethyl]} acid!", "old style", "no scope"]
    assert ontology.cross_references[0] == ("Wikipedia:Some page", "http://example.org/b#A")
    assert (ontology.is_a.tolist(), ontology.part_of.tolist(), disjoint(ontology)) == ([], [[1, 0]], {"X_AX_B"})


def test_n3s_rules_state_nothing(tmp_path):
    ontology = read(tmp_path, f"<#A> <{RDFS}subClassOf> <#B> ; = <#Z> . {{ ?x a <#A> }} => {{ <#C> a <{OWL}Class> }} .")
    assert (len(ontology), named(ontology, ontology.is_a)) == (2, {"AB"})


@pytest.mark.parametrize("syntax", SYNTAXES)
def test_a_malformed_iri_leaves_the_rest_whole(tmp_path, caplog, syntax):
    text = re.sub(r"\w*:EX_3", f"<{iri(3)}>", write(HEART, syntax))
    ontology = read(tmp_path, re.sub("EX[_:]3", r"\g<0> |%z", text))
    assert (ontology.entities[2], ontology.is_a.tolist()) == (f"{OBO}EX_3 |%z", [[2, 1]])
    assert not caplog.text


def test_rdfxml_with_identifiers_that_are_no_xml_names(tmp_path):
    start = f'<rdf:RDF xmlns:rdf="{RDF}" xmlns:s="{RDFS}" xml:base="http://example.org/o">\n<s:Class rdf:ID="B"/>\n'
    ontology = read(tmp_path, f'{start}<s:Class rdf:ID="5A"><s:subClassOf rdf:resource="#B"/></s:Class></rdf:RDF>')
    assert (ontology.entities[0], ontology.is_a.tolist()) == ("http://example.org/o#5A", [[0, 1]])
    with pytest.raises(InputError, match=r"2 nodes.* line 3"):
        read(tmp_path, f"{start}<s:Class><s:subClassOf><s:Class/><s:Class/></s:subClassOf></s:Class></rdf:RDF>")


def test_rdfxmls_abbreviations_as_rdflib_reads_them(tmp_path):
    document = f"""<rdf:RDF xmlns:rdf="{RDF}" xmlns:s="{RDFS}" xmlns="{OWL}"
      xml:base="http://example.org/a/o#" xml:lang="de">
    <Ontology rdf:about=""/>
    <rdf:Description rdf:about="../x#A" rdf:type="{OWL}Class" s:label="a">
      <s:label xml:lang="">b</s:label><s:label xml:lang="EN-gb">c &amp; <![CDATA[<d>]]></s:label>
      <s:label rdf:datatype="http://www.w3.org/2001/XMLSchema#string">e</s:label>
      <s:subClassOf rdf:ID="said" rdf:resource="#B" s:label="f"/>
      <s:subClassOf rdf:parseType="Resource"><onProperty rdf:resource="partOf"/>
        <someValuesFrom rdf:resource="#B"/></s:subClassOf>
      <equivalentClass rdf:nodeID="n"/>
    </rdf:Description>
    <Class rdf:nodeID="n" xml:base="/other/" xml:lang="fr"><intersectionOf rdf:parseType="Collection">
      <Class rdf:ID="C"><s:label>g</s:label></Class>
      <rdf:Description rdf:about="D"><rdf:type rdf:resource="{OWL}Class"/></rdf:Description>
    </intersectionOf></Class></rdf:RDF>"""
    ontology = read(tmp_path, document)
    assert (len(ontology), len(ontology.is_a), len(ontology.part_of)) == (4, 3, 1)
    assert model(ontology) == model(read_ontology(rdflib.Graph().parse(data=document, format="xml")))


@pytest.mark.parametrize("name", ["pizza-dtd.owl", "food-dtd.owl", "skos-tadirah.rdf"])
def test_real_rdfxml_as_rdflib_reads_it(shared, name):
    path = shared / "samples" / name
    assert model(read_ontology(path)) == model(read_ontology(rdflib.Graph().parse(path, format="xml")))


def test_an_archive_of_several_ontologies_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"2 files .*'other.obo'"):
        read(tmp_path, zipped(write(HEART, "xml"), "other.obo"))


def test_obographs_never_drops_a_node_for_its_type_in_silence(tmp_path):
    text = write(HEART, "obographs")
    assert model(read(tmp_path, text.replace('"CLASS"', '"class "'))) == model(read(tmp_path, text))
    with pytest.raises(InputError, match=r"EX_1.*unknown type 'TERM'"):
        read(tmp_path, text.replace('"CLASS"', '"TERM"'))


def test_decomposed_accents_are_read_as_composed(tmp_path):
    assert read(tmp_path, write([Class(1, "cafe\u0301")], "obo")).labels[0][0].text == "caf\xe9"
