"""The rest of a curator's job: the unmapped entities, the summary, and files for other tools."""

import logging

import pytest
import rdflib
from pyhornedowl import open_ontology
from rdflib.namespace import OWL, RDFS, SKOS

import synomap
from alignment_format import Alignment, Correspondence, read_alignment
from alignment_format.model import NO_TERM
from benchmarks.coherence import unsatisfiable
from tests.support import CLINIC, REGISTRY, names, ontology, row, rows_as_sssom_validates_them, table_rows, turtle
from tests.support import synomap as command


def test_each_unmapped_entity_has_its_reason_and_suggested_parent(tmp_path):
    own = {"left": "left tibia", "odd": "zygote", "no": "rib", "none": "patella", "rival": "femur bone|femur"}
    common = {"femur": "femur", "tibia": "tibia", "cell": "cell", "bone": "bone", "part": "part"}
    source = ontology(tmp_path / "a.ttl", common | own, {"part": "cell"})
    target = ontology(tmp_path / "b.ttl", common | {"no": "rib", "none": "patella"}, {"part": "bone"})
    target.write_text(target.read_text() + ":cell owl:disjointWith :bone .")
    alone = Correspondence("http://example.org/a#none", NO_TERM, curated=True)
    given = Alignment([row("no", "no", negated=True), alone, row("cell", "cell"), row("bone", "bone")])
    options = {"preset": "fast", "input_alignment": given, "one_to_one": True}
    found = synomap.match(source, target, unmapped=tmp_path / "out.tsv", **options)
    rows = {each["id"]: each for each in table_rows((tmp_path / "out.tsv").read_text())}
    assert {name: rows[f"a:{name}"]["reason"] for name in ("odd", "no", "none", "rival", "part")} == {
        "odd": "nothing close",
        "no": "rejected",
        "none": "rejected",
        "rival": "lost to a rival",
        "part": "dropped by repair",
    }
    assert len(rows) == 17 - 2 * len(found)
    assert (rows["a:left"]["parent_id"], rows["a:rival"]["candidate_id"]) == ("b:tibia", "b:femur")
    assert "disjoint" in rows["b:part"]["explanation"]
    assert ("part", "part") in names(synomap.match(source, target, no_repair=True, **options))


def test_one_to_one_and_new_only(tmp_path):
    pair = (
        ontology(tmp_path / "a.ttl", {"x": "cell", "y": "rib"}),
        ontology(tmp_path / "b.ttl", {"p": "cell", "q": "cell", "y": "rib"}),
    )
    assert len(synomap.match(*pair, preset="fast")) == 3
    assert len(synomap.match(*pair, preset="fast", one_to_one=True)) == 2
    options = {"preset": "fast", "one_to_one": True, "input_alignment": [row("x", "q")]}
    assert names(synomap.match(*pair, **options)) == {("x", "q"), ("y", "y")}
    assert names(synomap.match(*pair, new_only=True, **options)) == {("y", "y")}


def test_the_bridge_and_the_skos_file_load_in_other_libraries(tmp_path):
    shared = ":bone a owl:Class . :tibia a owl:Class . :hasPart a owl:ObjectProperty . :weight a owl:DatatypeProperty ."
    pair = (
        turtle(tmp_path / "a.ttl", shared + ":LeftTibia a owl:Class ."),
        turtle(tmp_path / "b.ttl", shared + ":FlatBone rdfs:subClassOf :bone ."),
    )
    found = synomap.match(*pair, preset="fast", subsumptions=True, output=tmp_path / "out.bridge.owl")
    found.write(tmp_path / "out.skos.ttl")
    a, b = (rdflib.Namespace(f"http://example.org/{name}#") for name in "ab")
    bridge = rdflib.Graph().parse(tmp_path / "out.bridge.owl", format="xml")
    assert {(a.LeftTibia, RDFS.subClassOf, b.tibia), (b.FlatBone, RDFS.subClassOf, a.bone)} <= set(bridge)
    assert {(a.bone, OWL.equivalentClass, b.bone), (a.weight, OWL.equivalentProperty, b.weight)} <= set(bridge)
    skos = rdflib.Graph().parse(tmp_path / "out.skos.ttl")
    assert len(skos) == len(found) == 6
    assert {(a.LeftTibia, SKOS.broadMatch, b.tibia), (a.bone, SKOS.narrowMatch, b.FlatBone)} <= set(skos)
    loaded = open_ontology(str(tmp_path / "out.bridge.owl"), "rdf")
    kinds = {type(each.component).__name__ for each in loaded.get_axioms()}
    assert {"EquivalentClasses", "SubClassOf", "EquivalentObjectProperties", "EquivalentDataProperties"} <= kinds


def test_a_reasoner_draws_conclusions_from_the_bridge(tmp_path):
    classes = ":bone a owl:Class . :tibia rdfs:subClassOf :bone . :tibia a owl:Class ."
    pair = turtle(tmp_path / "a.ttl", classes + ":LeftTibia a owl:Class ."), turtle(tmp_path / "b.ttl", classes)
    synomap.match(*pair, preset="fast", subsumptions=True, output=tmp_path / "out.bridge.owl")
    denial = "<http://example.org/a#LeftTibia> a owl:Class ; owl:disjointWith :bone ."
    turtle(pair[1], classes + denial)
    assert unsatisfiable(tmp_path / "out.bridge.owl", pair[1], ()) == {"http://example.org/a#LeftTibia"}


def test_odd_iris_cannot_break_out_of_those_files(tmp_path):
    found = Alignment([Correspondence('http://a.example/x> <y> "z" .\n', "http://b.example/<&>")])
    for name, syntax in (("out.skos.ttl", "turtle"), ("out.bridge.owl", "xml")):
        found.write(tmp_path / name)
        graph = rdflib.Graph().parse(tmp_path / name, format=syntax)
        assert len([*graph[: SKOS.exactMatch :], *graph[: OWL.equivalentClass :]]) == 1


def test_a_new_release_changes_only_the_version_and_the_new_rows(tmp_path):
    def release(version, more=""):
        header = (
            f"\n<http://example.org/clinic> a owl:Ontology ; owl:versionIRI <http://example.org/clinic/{version}> .\n"
        )
        (source := tmp_path / "clinic.ttl").write_text(CLINIC.read_text("utf-8") + header + more, "utf-8")
        given = [path] * path.exists()
        synomap.match(source, REGISTRY, preset="fast", input_alignment=given, export=path)
        return path.read_text("utf-8").splitlines()

    path = tmp_path / "mappings.sssom.tsv"
    first = release(1)
    second = release(
        2, "".join(f'<http://example.org/clinic#N{i}> a owl:Class ; rdfs:label "zoo {i}" .' for i in range(9))
    )
    assert set(first) ^ set(second) == {f"#subject_source_version: http://example.org/clinic/{n}" for n in (1, 2)}
    assert max(map(len, second)) < 250
    assert rows_as_sssom_validates_them(path)


def test_scores_are_written_on_request_and_then_kept(bones, tmp_path):
    synomap.match(*bones, preset="fast", output=tmp_path / "out.sssom.tsv", scores=True)
    read_alignment(tmp_path / "out.sssom.tsv").write(tmp_path / "again.sssom.tsv")
    assert all("similarity" in c.scores for c in read_alignment(tmp_path / "again.sssom.tsv"))


def test_a_run_says_how_it_went(bones, conflicting, caplog):
    with caplog.at_level(logging.INFO, "synomap"):
        synomap.match(*bones, preset="fast", **conflicting)
    for text in ("3 of 4 (75%) in the source, 3 of 5 (60%)", "threshold of 0.4", "doubtful", "conflict logically: 1."):
        assert text in caplog.text


def test_the_help_has_groups_presets_and_an_example():
    said = command("match", "--help").stdout
    assert [each for each in ("Outputs:", "Inputs:", "Presets:", "Example:") if each not in said] == []


@pytest.mark.parametrize(
    ("one", "other", "sentence"),
    [
        ("left tibia", "tibia", "differ by “left”, which usually means narrower"),
        (
            "diabetes type 1",
            "diabetes type 2",
            "clash in a number, a sign, their order or an opposite (“1” against “2”)",
        ),
        ("tibia", "Tibia", "They have the same name."),
    ],
)
def test_evidence_leads_with_a_sentence(tmp_path, one, other, sentence):
    pair = ontology(tmp_path / "a.ttl", {"x": one}), ontology(tmp_path / "b.ttl", {"x": other})
    assert sentence in synomap.explain(*pair, "a:x", "b:x", preset="fast")


def test_its_own_earlier_proposal_does_not_vouch_for_a_pair(tmp_path):
    pair = ontology(tmp_path / "a.ttl", {"x": "renal vein"}), ontology(tmp_path / "b.ttl", {"x": "renal artery"})
    assert not synomap.match(*pair, preset="fast", input_alignment=[row("x", "x", confidence=0.6, tool="synomap")])
