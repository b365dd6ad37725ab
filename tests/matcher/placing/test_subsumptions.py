"""Broader classes for what has no partner."""

import random
import subprocess
import sys

import networkx
import pytest

import synomap
from alignment_format import Alignment, read_alignment
from alignment_format.bioml import Query
from benchmarks.coherence import unsatisfiable
from matcher.known.rows import is_decision
from matcher.ranking import rank
from synomap.api import prepare
from tests.support import ontology, row, rows_as_sssom_validates_them, table_rows, turtle

COMMON = {"bone": "bone", "tibia": "tibia", "artery": "artery", "aorta": "aorta"}
PARENTS = {"tibia": "bone", "aorta": "artery"}


@pytest.fixture
def limbs(tmp_path):
    source = ontology(tmp_path / "a.ttl", COMMON | {"left": "left tibia", "x": "stapes"}, PARENTS | {"x": "bone"})
    return source, ontology(tmp_path / "b.ttl", COMMON | {"renal": "renal artery"}, PARENTS | {"renal": "artery"})


def subsumptions(alignment):
    return {(c.source.split("#")[1], c.relation, c.target.split("#")[1]) for c in alignment if c.relation != "="}


def matched(*pair, **options):
    return synomap.match(*pair, preset="fast", subsumptions=True, **options)


def test_each_side_is_placed_by_its_labels_or_its_hierarchy(limbs):
    found = matched(*limbs)
    assert subsumptions(found) == {("left", "<", "tibia"), ("x", "<", "bone"), ("artery", ">", "renal")}
    assert subsumptions(matched(*limbs[::-1])) == {("tibia", ">", "left"), ("bone", ">", "x"), ("renal", "<", "artery")}
    (left,), (stapes,) = (found[f"http://example.org/a#{name}"] for name in ("left", "x"))
    assert "contains" in left.columns["proposal_reason"]
    assert "ancestor" in stapes.columns["proposal_reason"]
    assert found.filter(lambda c: c.relation == "=") == synomap.match(*limbs, preset="fast")


@pytest.mark.parametrize("name", ["out.sssom.tsv", "out.rdf", "out.tsv"])
def test_a_proposed_subsumption_does_not_read_back_as_a_decision(limbs, tmp_path, name):
    first = matched(*limbs, output=tmp_path / name)
    assert read_alignment(tmp_path / name).cells == first.cells
    assert not any(map(is_decision, read_alignment(tmp_path / name)))
    assert not subsumptions(synomap.match(*limbs, preset="fast", input_alignment=tmp_path / name))
    assert not subsumptions(synomap.match(*limbs[::-1], preset="fast", input_alignment=tmp_path / name))


@pytest.mark.parametrize(("predicate", "relation"), [("skos:exactMatch", "="), ("skos:narrowMatch", ">")])
def test_changing_its_predicate_is_a_decision(limbs, tmp_path, predicate, relation):
    matched(*limbs, export=(path := tmp_path / "out.sssom.tsv"))
    assert len(rows_as_sssom_validates_them(path)) == 7
    path.write_text(path.read_text().replace("left tibia\tskos:broadMatch", f"left tibia\t{predicate}"))
    found = matched(*limbs, input_alignment=path, export=path)
    assert [c.relation for c in found["http://example.org/a#left"] if c.target.endswith("tibia")] == [relation]
    assert sum(each["subject_id"] + each["object_id"] == "a:leftb:tibia" for each in table_rows(path.read_text())) == 1


def test_decisions_on_subsumptions_hold(limbs):
    given = Alignment([row("left", "tibia", "<", negated=True), row("x", "tibia", "<", curated=True)])
    found = subsumptions(matched(*limbs, input_alignment=given))
    assert {each for each in found if each[0] == "x"} == {("x", "<", "tibia")}
    assert ("left", "<", "tibia") not in found


def test_labels_that_clash_are_no_subsumption(tmp_path):
    source = ontology(tmp_path / "a.ttl", {"x": "CD4- T cell", "y": "acute hepatitis", "z": "gluten-free bread"})
    target = ontology(tmp_path / "b.ttl", {"x": "CD4 T cell", "y": "hepatitis", "z": "gluten bread"})
    assert subsumptions(matched(source, target)) == {("y", "<", "y")}


def test_repair_covers_subsumptions(tmp_path):
    labels = ':bone rdfs:label "bone" . :implant rdfs:label "implant" . :bone a owl:Class . :implant a owl:Class .'
    own = ':x rdfs:label "left bone" ; rdfs:subClassOf :implant .'
    files = (
        turtle(tmp_path / "a.ttl", labels + own),
        turtle(tmp_path / "b.ttl", labels + ":bone owl:disjointWith :implant ."),
    )
    given = Alignment([row("x", "implant", "<", negated=True)])
    assert unsatisfiable(*files, matched(*files, input_alignment=given, no_repair=True))
    assert not unsatisfiable(*files, matched(*files, input_alignment=given))


@pytest.mark.parametrize("seed", range(12))
def test_nothing_is_redundant_and_no_cycle_is_added(tmp_path, seed):
    rng, files, graph = random.Random(seed), [], networkx.DiGraph()
    labels = [
        " ".join([*rng.sample(["left", "upper", "deep", "small", "dorsal"], rng.randrange(3)), head])
        for head in ["vein", "nerve", "bone"] * 12
    ]
    for side in "ab":
        own = {f"c{i}": label for i, label in enumerate(dict.fromkeys(rng.sample(labels, 18)))}
        parents = {name: f"c{rng.randrange(i)}" for i, name in enumerate(own) if i and rng.random() < 0.8}
        files.append(ontology(tmp_path / f"{side}.ttl", own, parents))
        graph.add_nodes_from(f"http://example.org/{side}#{name}" for name in own)
        graph.add_edges_from([f"http://example.org/{side}#{name}" for name in edge] for edge in parents.items())
    found, hierarchy = matched(*files), graph.copy()
    placed = [c.cell[:2] if c.relation == "<" else c.cell[1::-1] for c in found if c.relation != "="]
    same = [c.cell[:2] for c in found if c.relation == "="]
    graph.add_edges_from([*placed, *same, *(pair[::-1] for pair in same)])
    assert placed
    for own, broader in placed:
        assert not any(own in pair for pair in same)
        assert not networkx.has_path(graph, broader, own)
        assert not any(one == own and other in networkx.descendants(hierarchy, broader) for one, other in placed)


def test_rank_puts_parents_first(limbs):
    pool = tuple(f"http://example.org/b#{name}" for name in ("aorta", "renal", "tibia", "bone"))
    queries = [Query(f"http://example.org/a#{name}", pool) for name in ("left", "x")]
    ranked = rank(prepare(*limbs, preset="fast", subsumptions=True), queries)
    assert [query.candidates[0] for query in ranked] == [pool[2], pool[3]]


@pytest.mark.slow
def test_the_floors_on_ncit_and_the_disease_ontology(shared, bio, unpacked, tmp_path):
    task, table = bio / "ncit-doid", unpacked("broader") / "ncit-doid.tsv"
    synomap.match(task / "source.rdf", task / "target.rdf", subsumptions=True, output=tmp_path / "out.rdf")
    scorer = [sys.executable, shared / "tools/score_broader.py", task, table, tmp_path / "out.rdf"]
    closest, true, _, equated = map(float, subprocess.check_output(scorer, text=True).split()[1::2])
    assert (closest >= 0.58, true >= 0.82, equated <= 0.12) == (True, True, True)
