import json
import logging
import random
from itertools import combinations

import pytest

import synomap
from alignment_format import Alignment, InputError, read_alignment, write_alignment
from benchmarks.coherence import unsatisfiable
from matcher.repair.cover import lightest_cover
from oaei_wrapper.protocol import follow
from oaei_wrapper.scoring import Reference
from synomap.api import prepare
from tests import support
from tests.support import names, row, turtle


def functional(path, axioms, classes="ABCDEFXY"):
    """Write an ontology whose own namespace is http://example.org/STEM#. All of them share the prefix `r`."""
    declared = " ".join(f"Declaration(Class(:{name}))" for name in classes)
    roles = " ".join(f"Declaration(ObjectProperty(r:{name}))" for name in "pqs")
    prefixes = f"Prefix(:=<http://example.org/{path.stem}#>) Prefix(r:=<http://example.org/roles#>)"
    owl = "Prefix(owl:=<http://www.w3.org/2002/07/owl#>)"
    path.write_text(f"{prefixes} {owl}\nOntology(<http://example.org/{path.stem}> {declared} {roles}\n{axioms})")
    return path


@pytest.fixture
def repair(tmp_path):
    def run(source, target, *rows):
        files = functional(tmp_path / "a.ofn", source), functional(tmp_path / "b.ofn", target)
        return synomap.repair(*files, Alignment(rows))

    return run


def local(*iris):
    return ["".join(iri.rpartition("/")[2].split("#")) for iri in iris]


def dropped(result):
    return names(each.mapping for each in result.dropped)


@pytest.mark.parametrize(
    "spelling",
    [
        "DisjointClasses(:A :B)",
        "DisjointClasses(:C :A :B)",
        "DisjointUnion(:C :A :B :D)",
        "SubClassOf(:A ObjectComplementOf(:B))",
        "SubClassOf(:A ObjectComplementOf(ObjectUnionOf(:B :C)))",
        "SubClassOf(ObjectIntersectionOf(:A :B) owl:Nothing)",
        "EquivalentClasses(owl:Nothing ObjectIntersectionOf(:A :B))",
    ],
)
def test_every_spelling_of_disjointness_gives_the_same_reason(repair, spelling):
    weak, strong = row("A", "X", confidence=0.6), row("B", "Y", confidence=0.9)
    result = repair(spelling, "SubClassOf(:X :Y)", weak, strong)
    (reason,) = result.dropped
    assert (reason.mapping, reason.others, list(result)) == (weak, (strong,), [strong])
    assert local(*reason.disjoint) == ["aA", "aB"]
    assert reason.unsatisfiable in result.unsatisfiable
    assert local(*result.unsatisfiable) == ["aA", "bX"]


def some(role, filler):
    return f"ObjectSomeValuesFrom(r:{role} {filler})"


@pytest.mark.parametrize(
    "axioms",
    [
        "SubClassOf(:X :C) SubClassOf(:X :D) EquivalentClasses(:Y ObjectIntersectionOf(:C :D))",
        f"SubClassOf(:X {some('p', ':C')}) SubClassOf(:C :D) EquivalentClasses(:Y {some('p', ':D')})",
        f"SubClassOf(:X {some('p', ':C')}) SubObjectPropertyOf(r:p r:q) ObjectPropertyDomain(r:q :Y)",
        f"SubClassOf(:C {some('p', ':X')}) ObjectPropertyRange(r:p :Y)",
        f"SubClassOf(:C {some('p', 'ObjectIntersectionOf(:X :Y)')})",
        f"SubClassOf(:X {some('p', ':C')}) SubClassOf(:C {some('p', ':D')}) SubClassOf({some('q', ':D')} :Y) "
        "TransitiveObjectProperty(r:p) SubObjectPropertyOf(r:p r:q)",
        "SubClassOf(:X ObjectHasValue(r:p :i)) SubClassOf(ObjectHasValue(r:p :i) :Y)",
        "SubClassOf(owl:Thing :Y)",
    ],
)
def test_conflicts_that_take_more_than_the_hierarchy_are_found(repair, axioms):
    result = repair("DisjointClasses(:A :B)", axioms, row("A", "X"), row("B", "Y", confidence=0.5))
    assert dropped(result) == {("B", "Y")}


def test_subsumptions_count_in_their_direction_and_other_rows_pass(repair):
    given = "DisjointClasses(:A :B)", "SubClassOf(:X :Y)"
    assert dropped(repair(*given, row("A", "X", ">", 0.5), row("B", "Y", ">"))) == {("A", "X")}
    rows = row("A", "X", "<"), row("B", "Y", "<"), row("A", "Y", "?"), row("B", "X", negated=True)
    assert repair(*given, *rows).rows == rows


def test_one_confident_mapping_yields_to_several_that_weigh_more(repair):
    given = "DisjointClasses(:A :B) SubClassOf(:C :B) SubClassOf(:D :B)", "SubClassOf(:C :X) SubClassOf(:D :X)"
    for each, expected in ((0.6, {("A", "X")}), (0.4, {("C", "C"), ("D", "D")})):
        rows = row("A", "X", confidence=0.9), row("C", "C", confidence=each), row("D", "D", confidence=each)
        assert dropped(repair(*given, *rows)) == expected


@pytest.mark.parametrize(("low", "high"), ["XY", "YX", "CF", "FC"])
def test_in_a_tie_the_lower_mapping_goes(repair, low, high):
    result = repair("DisjointClasses(:A :B)", f"SubClassOf(:{low} :{high})", row("A", low), row("B", high))
    assert dropped(result) == {("A", low)}


def test_a_class_that_was_unsatisfiable_anyway_costs_only_a_mapping_that_spreads_it(repair):
    broken = "DisjointClasses(:A :B) SubClassOf(:C :A) SubClassOf(:C :B)"
    result = repair(broken, "", row("A", "A"), row("B", "B"))
    assert (result.dropped, result.unsatisfiable, local(*result.unsatisfiable_before)) == ([], [], ["aC"])
    (reason,) = repair(broken, "", row("A", "A"), row("C", "C")).dropped
    assert (reason.mapping, local(reason.unsatisfiable)) == (row("C", "C"), ["bC"])


def test_broader_is_not_subsumption(tmp_path):
    source = functional(tmp_path / "a.ofn", "DisjointClasses(:A :B)")
    target = turtle(tmp_path / "b.ttl", ":X <http://www.w3.org/2004/02/skos/core#broader> :Y .")
    assert not synomap.repair(source, target, Alignment([row("A", "X"), row("B", "Y")])).dropped


def random_ontology(rng, path):
    def expression(depth=2):
        if not depth or rng.random() < 0.6:
            return f":{rng.choice('ABCDEFXY')}"
        if rng.random() < 0.4:
            return f"ObjectIntersectionOf({expression(depth - 1)} {rng.choice([':A', some('s', ':B')])} :F)"
        return some(rng.choice("pqs"), expression(depth - 1))

    def classes(count):
        return " ".join(f":{name}" for name in sorted(rng.sample("ABCDEFXY", count)))

    rare = [
        f"DisjointClasses({classes(3)})",
        f"DisjointClasses({some('p', expression(0))} {classes(1)})",
        f"SubClassOf({classes(1)} ObjectComplementOf({expression(1)}))",
        f"SubClassOf(ObjectIntersectionOf({classes(3)}) owl:Nothing)",
        f"SubClassOf(ObjectUnionOf({classes(2)}) {classes(1)})",
        f"ObjectPropertyDomain(r:{rng.choice('pqs')} {classes(1)})",
        f"ObjectPropertyRange(r:{rng.choice('pqs')} {classes(1)})",
        f"TransitiveObjectProperty(r:{rng.choice('pq')})",
        "SubObjectPropertyOf(r:p r:q)",
    ]
    axioms = [
        f"DisjointClasses({classes(2)})",
        *(f"SubClassOf({classes(2)})" for _ in range(2)),
        *(f"SubClassOf({expression()} {expression()})" for _ in range(3)),
        f"EquivalentClasses({classes(1)} ObjectIntersectionOf({classes(1)} {some('q', expression(1))}))",
        *rng.sample(rare, 2),
    ]
    return functional(path, "\n".join(axioms))


@pytest.mark.parametrize("seed", range(25))
def test_random_ontologies_against_elk(tmp_path, seed):
    rng = random.Random(seed)
    files = [random_ontology(rng, tmp_path / name) for name in ("a.ofn", "b.ofn")]
    rows = [row(*rng.choices("ABCDEFXY", k=2), rng.choice("====<>"), rng.randint(1, 9) / 10) for _ in range(7)]
    result, before = synomap.repair(*files, Alignment(rows)), unsatisfiable(*files, ())
    assert set(result.unsatisfiable_before) == before
    assert set(result.unsatisfiable) == unsatisfiable(*files, rows) - before
    assert unsatisfiable(*files, result) == before
    for each in result.dropped:
        assert result.cells >= {other.cell for other in each.others}
        assert each.unsatisfiable in unsatisfiable(*files, [each.mapping, *each.others]) - before


@pytest.mark.parametrize("seed", range(25))
def test_the_way_for_large_ontologies_is_as_thorough(tmp_path, monkeypatch, seed):
    rng, shown = random.Random(seed), []
    files = [random_ontology(rng, tmp_path / name) for name in ("a.ofn", "b.ofn")]
    given = Alignment(row(*rng.choices("ABCDEFXY", k=2), rng.choice("====<>"), rng.random()) for _ in range(7))
    with monkeypatch.context() as patch:
        patch.setattr("matcher.repair.diagnosis._MOST_NODES_WITHOUT_PREVIEWS", 0)
        patch.setattr("matcher.repair.diagnosis._NODES_IN_PREVIEWS", (1, 3))
        result = synomap.repair(*files, given, progress=lambda steps, name: shown.append(name) or steps)
    assert "Repairing" in shown
    assert result.unsatisfiable == synomap.repair(*files, given).unsatisfiable
    assert not synomap.repair(*files, result).unsatisfiable
    for each in result.dropped:
        assert synomap.repair(*files, Alignment([*result, each.mapping])).unsatisfiable


@pytest.mark.parametrize("seed", range(30))
def test_a_small_cover_is_the_lightest_of_all(seed):
    rng = random.Random(seed)
    weights = [rng.randint(1, 100) for _ in range(10)]
    conflicts = [frozenset(rng.sample(range(10), rng.randint(2, 4))) for _ in range(18)]
    choices = (chosen for size in range(11) for chosen in combinations(range(10), size))
    least = min(sum(weights[i] for i in each) for each in choices if not any(c.isdisjoint(each) for c in conflicts))
    cover = lightest_cover(conflicts, weights.__getitem__)
    assert all(conflict & cover for conflict in conflicts)
    assert sum(weights[each] for each in cover) == least


@pytest.mark.slow
def test_a_deep_chain_and_a_wide_group(tmp_path):
    deep, wide = 20_000, 50_000
    chain = "".join(f":c{i + 1} rdfs:subClassOf :c{i} .\n" for i in range(deep))
    leaves = [f":k{i}" for i in range(wide)]
    star = "".join(f"{leaf} rdfs:subClassOf :c{deep} .\n" for leaf in leaves)
    group = f"[] a owl:AllDisjointClasses ; owl:members ({' '.join(leaves)}) ."
    source = turtle(tmp_path / "a.ttl", f"{chain}{star}{group} :c0 owl:disjointWith :B . :B a owl:Class .")
    target = turtle(tmp_path / "b.ttl", f"{chain} :X rdfs:subClassOf :c{deep} .")
    rows = [row(f"c{i}", f"c{i}", confidence=1e-5) for i in range(deep)]
    result = synomap.repair(source, target, Alignment([*rows, row("B", "X")]))
    assert (names(result), len(result.dropped)) == ({("B", "X")}, deep)


@pytest.fixture
def cavities(tmp_path):
    """To the source a cavity is no organ, and to the target it is one."""

    def labelled(*labels):
        return "".join(f':{label.split()[-1]} a owl:Class ; rdfs:label "{label}" .\n' for label in labels)

    common = labelled("organ", "pleural cavity", "heart", "lung") + ":heart rdfs:subClassOf :organ .\n"
    source = turtle(tmp_path / "a.ttl", f"{common} :cavity owl:disjointWith :organ . {labelled('femur')}")
    return source, turtle(tmp_path / "b.ttl", f"{common} :cavity rdfs:subClassOf :organ .")


BOTH = {("organ", "organ"), ("cavity", "cavity")}


@pytest.mark.parametrize("way", [1, -1])
def test_matching_repairs_unless_told_not_to(cavities, way):
    plain = names(synomap.match(*cavities[::way], preset="fast", config={"repair": False}))
    assert plain - names(synomap.match(*cavities[::way], preset="fast")) == {("cavity", "cavity")}
    assert plain >= BOTH


@pytest.mark.parametrize("way", [1, -1])
def test_decisions_stay_and_their_conflicts_are_named(cavities, way, caplog):
    def match(*decided):
        given = Alignment(row(name, name, curated=True) for name in decided)
        return names(synomap.match(*cavities[::way], preset="fast", input_alignment=given))

    caplog.set_level(logging.WARNING)
    assert match("cavity") & BOTH == {("cavity", "cavity")}
    assert not caplog.text
    assert match("cavity", "organ") >= {*BOTH, ("heart", "heart")}
    assert "Kept decisions that conflict: “pleural cavity” = “pleural cavity”, together with “organ” =" in caplog.text


def test_explain_and_the_report_show_a_repair(cavities, tmp_path):
    shown = support.synomap("explain", *cavities, "http://example.org/a#cavity", "--preset", "fast").stdout
    assert "Lost to a conflict. Together with “organ” = “organ”, it puts “pleural cavity”" in " ".join(shown.split())
    synomap.match(*cavities, preset="fast", report=tmp_path / "report.html")
    assert "Lost to a conflict" in (tmp_path / "report.html").read_text("utf-8")


def test_the_papers_protocol_repairs_what_it_chose(cavities):
    reference = Reference.of(Alignment(row(name, name) for name in ("organ", "cavity", "heart", "lung")))
    outcome = follow("unsupervised", prepare(*cavities, preset="fast"), reference)
    assert names(outcome.alignment) == {(name, name) for name in ("organ", "heart", "lung")}


def test_the_command_pins_no_row_and_says_what_it_found(cavities, tmp_path):
    given, output = tmp_path / "given.rdf", tmp_path / "repaired.tsv"
    write_alignment(Alignment([row("cavity", "cavity", curated=True), row("organ", "organ")]), given)
    lines = support.synomap("repair", *cavities, given, "-o", output).stdout.splitlines()
    assert lines[0].startswith("Dropped (1.000): “pleural cavity” = “pleural cavity”, together with “organ” = “organ”")
    assert lines[1] == "Classes that the alignment made unsatisfiable: 2. Dropped 1 of 2 mappings."
    assert names(read_alignment(output)) == {("organ", "organ")}
    (found,) = json.loads(support.synomap("repair", *cavities, given, "-o", output, "--json").stdout)["dropped"]
    assert local(*found["disjoint"], found["others"][0]["target"]) == ["acavity", "aorgan", "borgan"]
    refused = support.synomap("repair", *cavities, given, "-o", given)
    assert (refused.returncode, len(read_alignment(given))) == (2, 2)


def test_an_alignment_of_other_ontologies_is_refused(cavities):
    with pytest.raises(InputError, match="No mapping joins"):
        synomap.repair(*cavities, Alignment([row("x", "y")]))


def test_mappings_of_properties_pass_through(tmp_path, caplog):
    pair = [turtle(tmp_path / name, ":p a owl:ObjectProperty .") for name in ("a.ttl", "b.ttl")]
    assert names(synomap.repair(*pair, Alignment([row("p", "p")]))) == {("p", "p")}
    assert not caplog.text
