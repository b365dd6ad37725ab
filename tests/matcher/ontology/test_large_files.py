"""Files that are read in many pieces."""

import gc
import io
import os
import threading

import pytest
import rdflib
from tqdm import tqdm

import synomap
from alignment_format import InputError
from matcher.ontology import read_ontology
from matcher.ontology.syntaxes.document import CHUNK
from matcher.ontology.syntaxes.nesting import MAX_DEPTH
from tests.matcher.ontology.writers import SYNTAXES, Class, write
from tests.support import CLINIC, REGISTRY, model, turtle

LINES = CHUNK // 4


@pytest.mark.parametrize("syntax", SYNTAXES)
def test_only_a_large_file_shows_progress(tmp_path, syntax):
    shown = io.StringIO()

    def read(classes):
        (path := tmp_path / "terms.dat").write_text(write(classes, syntax), "utf-8")
        return read_ontology(path, progress=lambda steps, name: tqdm(steps, name, file=shown))

    read([Class(1, "heart")])
    assert not shown.getvalue()
    large = read([Class(i, f"cœur {i}", [], "é" * 20_000) for i in range(1, 120)])
    assert set(large.definitions) == {"é" * 20_000}
    assert len(large) == 119
    assert "Reading terms.dat: 100%" in shown.getvalue()


@pytest.mark.parametrize("quotes", ['"""', "'''"])
def test_brackets_in_a_text_of_many_pieces_are_not_nesting(tmp_path, quotes):
    text = "[[( ' \" x\n" * LINES
    start = f":A a owl:Class ; rdfs:label {quotes}{text}{quotes} .\n"
    assert read_ontology(turtle(tmp_path / "a.ttl", start)).labels[0][0].text == text.strip()
    with pytest.raises(InputError, match=f"nested.* line {LINES + 7}"):
        read_ontology(turtle(tmp_path / "a.ttl", start + ":A :p " + "[ :p " * (MAX_DEPTH + 1)))


def test_nesting_adds_up_across_pieces(tmp_path):
    with pytest.raises(InputError, match="nested"):
        read_ontology(
            turtle(tmp_path / "a.ttl", ":A :p " + ("[ :p " * (MAX_DEPTH // 2 + 1) + "# filler\n" * LINES) * 2)
        )


def test_a_late_byte_that_is_not_text_is_located(tmp_path):
    (path := tmp_path / "a.nt").write_bytes(b"# filler\n" * LINES + b'<a:a> <a:b> "\xe9" .\n')
    with pytest.raises(InputError, match=f"line {LINES + 1} is not UTF-8"):
        read_ontology(path)


def test_late_n3_is_read_even_from_a_pipe(tmp_path):
    content = CLINIC.read_bytes() + b"# filler\n" * LINES + b"{ ?a ?b ?c } => { ?c ?b ?a } ."
    os.mkfifo(pipe := tmp_path / "pipe")
    threading.Thread(target=pipe.write_bytes, args=[content], daemon=True).start()
    assert model(read_ontology(pipe)) == model(read_ontology(CLINIC))


def test_axioms_in_rdf_xml_state_what_they_annotate_and_hold(tmp_path):
    (path := tmp_path / "a.rdf").write_text(
        f"""<!DOCTYPE r [<!ENTITY rdfs "{rdflib.RDFS}">]>
        <rdf:RDF xmlns:rdf="{rdflib.RDF}" xmlns:rdfs="&rdfs;" xmlns="{rdflib.OWL}" xml:base="http://example.org/a">
        <Axiom><annotatedSource rdf:resource="#A"/><annotatedProperty rdf:resource="&rdfs;label"/>
            <annotatedTarget xml:lang="FR">cœur</annotatedTarget><rdfs:label>not the class's</rdfs:label></Axiom>
        <Axiom><annotatedSource><Class rdf:about="#A"/></annotatedSource>
            <annotatedProperty rdf:resource="&rdfs;subClassOf"/><annotatedTarget rdf:resource="#Organ"/>
            <rdfs:seeAlso><Class rdf:about="#Pump"/></rdfs:seeAlso></Axiom>
        <Axiom><annotatedSource rdf:resource="#A"/></Axiom></rdf:RDF>""",
        "utf-8",
    )
    found = read_ontology(path)
    assert [[label.text for label in own] for own in found.labels] == [["cœur"], ["Organ"], ["Pump"]]
    assert model(found) == model(read_ontology(rdflib.Graph().parse(path)))


def test_a_match_leaves_the_callers_garbage_collection_as_it_was():
    before = gc.isenabled(), gc.get_threshold()
    synomap.match(CLINIC, REGISTRY, preset="string-match")
    assert (gc.isenabled(), gc.get_threshold()) == before
