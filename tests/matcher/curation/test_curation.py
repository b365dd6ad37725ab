"""Evidence, `explain`, the queue and the next run."""

import json
from dataclasses import replace

import numpy as np
import pytest

import synomap
from alignment_format import Alignment, Correspondence, InputError, read_alignment, write_alignment
from alignment_format.model import NO_TERM
from benchmarks.report import large_run
from matcher.curation.explanation import Explanation, Outcome
from matcher.pairs import Conflict
from matcher.pipeline import STAGES, plan, run_stages
from synomap import api
from tests.support import CLINIC, REGISTRY, names, ontology, row, rows_as_sssom_validates_them, table_rows
from tests.support import synomap as command


def explain(pair, *entities, **options):
    return api.explain(*pair, *entities, **{"preset": "fast", **options})


def queued(pair, **options):
    task = api.prepare(*pair, preset="fast", **options)
    explanation = Explanation(run_stages(task, plan(task.settings, options.get("extra_stages", ()))))
    iris, pairs = explanation.task.iris, explanation.pairs
    return {
        tuple(iris[each[place]].partition("#")[2] for each in (pairs.source, pairs.target)): explanation.outcome(place)
        for place in explanation.queue
    }


@pytest.mark.parametrize("preset", ["fast", "string-match", "edit-similarity"])
@pytest.mark.parametrize("way", [1, -1])
def test_every_mapping_carries_its_labels_and_scores(tmp_path, tiny_bert, preset, way):
    write_alignment(synomap.match(*(CLINIC, REGISTRY)[::way], preset=preset, model=tiny_bert), tmp_path / "out.rdf")
    found = read_alignment(tmp_path / "out.rdf")
    assert all(c.matched and c.scores for c in found)
    assert ("heart attack", "Heart attack")[::way] in [c.matched for c in found]


@pytest.mark.parametrize("name", ["http://example.org/a#talus", "a:talus", "Ankle  Bone", "talus"])
def test_explain_finds_an_entity_by_any_name(bones, name):
    assert "a:talus talus  (source)\n\n 1. b:talus talus\n    Kept: " in explain(bones, name)


def test_explain_gives_each_kind_of_reason(bones):
    assert "Lost to a rival: “left femur” = “left femur”" in explain(bones, "a:left", "b:femur")
    assert "is below the threshold of 1.0000" in explain(bones, "a:vein", "b:vein", threshold=1)
    assert "Never a candidate" in explain(bones, "b:left", "a:talus")
    decisions = Alignment([row("talus", "talus", negated=True), row("left", "femur"), row("vein", "vein", "<")])
    assert "the curator rejected it" in explain(bones, "a:talus", input_alignment=decisions)
    assert "the curator decided that the target is broader" in explain(bones, "a:vein", input_alignment=decisions)
    text = explain(bones, "a:left", input_alignment=decisions)
    assert "the curator accepted it" in text
    assert "already has an accepted partner: “left femur” = “femur”" in text


def test_explain_checks_names_before_matching(bones):
    done = command("explain", *bones, "left femor")
    assert (done.returncode, done.stdout, len(done.stderr.splitlines())) == (2, "", 1)
    assert "Did you mean 'left femur'" in done.stderr
    assert "Closest labels: “talus” and “talus”" in command("explain", *bones, "talus", "--preset", "fast").stdout
    with pytest.raises(InputError, match="same ontology"):
        explain(bones, "a:left", "a:talus")


@pytest.mark.parametrize("way", [1, -1])
def test_a_conflict_is_explained_and_queued_whichever_way_the_stages_ran(bones, conflicting, monkeypatch, way):
    with monkeypatch.context() as patch:  # `explain` is only a command, so it takes no stages of a user's.
        (drop,) = conflicting["extra_stages"]
        patch.setitem(STAGES, drop.name, drop)
        text = explain(bones[::way], "a:talus", "b:talus", config=conflicting["config"])
    assert "Lost to a conflict. Together with “femur” = “femur”, it puts “left femur” under both “talus” and" in text
    assert queued(bones[::way], **conflicting)["talus", "talus"] == Outcome.CONFLICT
    assert ("talus", "talus") not in names(synomap.match(*bones[::way], preset="fast", **conflicting))


def test_the_queue_has_near_misses_and_starts_at_the_threshold():
    explanation = Explanation(run_stages(api.prepare(CLINIC, REGISTRY, preset="fast", threshold=0.98)))
    queue = explanation.queue
    kept, missed = (explanation.confidence[queue[explanation.proposed[queue] == side]] for side in (True, False))
    assert len(kept) == explanation.proposed.sum()
    assert len(missed) > 0
    assert (list(kept), list(missed)) == (sorted(kept), sorted(missed, reverse=True))


def test_context_is_explained_but_never_queued(bones):
    assert set(queued(bones, source_filter=["http://example.org/a#talus"])) == {("talus", "talus")}
    assert "is only context" in explain(bones, "a:femur", "b:femur", source_filter=["http://example.org/a#talus"])


def test_the_next_run_keeps_every_decision_and_note(bones, tmp_path, caplog):
    notes = {"comment": "=seen, twice", "author_id": "orcid:0000-0000-0000-0000", "ticket": "T-1"}
    backwards = Correspondence("http://example.org/b#vein", "http://example.org/a#vein", "<", curated=True)
    rows = [
        row("left", "femur", curated=True, columns=notes),
        row("talus", "talus", curated=True, negated=True, columns=notes),
        row("gone", "talus", curated=True, names=("old name", ""), columns=notes),
        row("femur", "femur", confidence=0.9, tool="synomap", columns=notes),
        row("talus", "vein", confidence=0.1, tool="synomap", columns=notes),
        row("femur", "vein", confidence=0.1, tool="synomap"),
        replace(backwards, columns={**notes, "subject_category": "vessel"}),
    ]
    metadata = {"license": "https://example.org/mine", "mapping_set_version": "1.10"}
    write_alignment(Alignment(rows, metadata=metadata), first := tmp_path / "1.sssom.tsv")
    found = synomap.match(*bones, preset="fast", input_alignment=first, export=(second := tmp_path / "2.sssom.tsv"))
    assert "1 of them decisions" in caplog.text
    assert names(found) >= {("left", "femur"), ("femur", "femur")}
    assert names(Alignment(found.rows)).isdisjoint({("talus", "talus"), ("gone", "talus"), ("femur", "vein")})
    assert all(c.is_mapping for c in found.rows)
    assert queued(bones, input_alignment=first).keys().isdisjoint({("left", "femur"), ("talus", "talus")})

    synomap.match(*bones, preset="fast", input_alignment=second, export=(third := tmp_path / "3.sssom.tsv"))
    for path in (second, third):
        export = read_alignment(path)
        noted = {(c.cell, c.negated, c.curated) for c in export.rows if notes.items() <= c.columns.items()}
        assert noted == {(c.cell, c.negated, c.curated) for c in [*rows[:5], row("vein", "vein", ">", curated=True)]}
        assert len(export.rows) == len({c.cell for c in export.rows})
        assert metadata.items() <= export.metadata.items()
    cells = {each["subject_id"]: each for each in table_rows(third.read_text("utf-8"))}
    assert (cells["a:gone"]["subject_label"], cells["a:vein"]["object_category"]) == ("old name", "vessel")
    assert len(rows_as_sssom_validates_them(third)) == len(export.rows)


def test_rejections_teach_which_differences_matter(tmp_path):
    organs = ["heart", "liver", "kidney", "spleen", "stomach", "bladder", "pancreas", "uterus"]
    pair = [
        ontology(tmp_path / name, {organ: f"outer wall of upper {organ}{suffix}" for organ in organs})
        for name, suffix in (("a.ttl", ""), ("b.ttl", " region"))
    ]

    def confidence(rows):
        found = synomap.match(*pair, preset="fast", threshold=0, input_alignment=Alignment(rows))
        assert found.cells.isdisjoint(c.cell for c in rows if c.negated)
        return next(c.confidence for c in found if c.cell == row("heart", "heart").cell)

    rejected, accepted = ([row(organ, organ, negated=no) for organ in organs[1:4]] for no in (True, False))
    assert confidence(rejected) < confidence([]) - 0.05 < confidence(accepted)


def test_denying_another_relation_leaves_equivalence_open(bones):
    denial = Alignment([row("talus", "talus", "<", negated=True)])
    assert row("talus", "talus").cell in synomap.match(*bones, preset="fast", input_alignment=denial).cells


@pytest.mark.parametrize("way", [1, -1])
@pytest.mark.parametrize("side", ["source", "target"])
def test_an_entity_that_was_decided_to_have_no_partner_gets_none(bones, side, way):
    decision = Alignment([replace(row("talus", "talus"), **{side: NO_TERM})])
    found = synomap.match(*bones[::way], preset="fast", input_alignment=decision)
    assert names(synomap.match(*bones[::way], preset="fast")) - names(found) == {("talus", "talus")}


def test_accepting_and_rejecting_one_pair_is_refused(bones):
    both = Alignment([row("talus", "talus"), row("talus", "talus", negated=True)])
    with pytest.raises(InputError, match="both maps and refuses"):
        synomap.match(*bones, preset="fast", input_alignment=both)


def test_evaluate_lists_gains_and_losses(tmp_path):
    write_alignment(Alignment([row("a", "a"), row("b", "b")]), tmp_path / "old.rdf")
    new = [row("a", "a"), row("b", "b", negated=True), row("c", "c", names=("sea", "see"))]
    write_alignment(Alignment(new), tmp_path / "new.sssom.tsv")
    arguments = ("evaluate", "new.sssom.tsv", "old.rdf", "--changes")
    assert [line.split("\t") for line in command(*arguments, cwd=tmp_path).stdout.splitlines()[1:]] == [
        ["gained", *row("c", "c").cell[:2], "equivalent", "sea", "see"],
        ["lost", *row("b", "b").cell[:2], "equivalent", "", ""],
    ]
    figures = json.loads(command(*arguments, "--json", cwd=tmp_path).stdout)
    assert (figures["f1"], [each["source"][-1] for each in figures["gained"] + figures["lost"]]) == (0.5, ["c", "b"])


def test_unreviewed_proposals_do_not_confirm_themselves(tmp_path):
    first = synomap.match(CLINIC, REGISTRY, preset="fast", threshold=0.1, export=tmp_path / "0.sssom.tsv")
    options = {"preset": "fast", "threshold": 0.1, "input_alignment": tmp_path / "0.sssom.tsv"}
    again = synomap.match(CLINIC, REGISTRY, **options)
    assert {c.cell: c.confidence for c in again} == pytest.approx({c.cell: c.confidence for c in first}, abs=0.03)


@pytest.fixture
def hearts(tmp_path):
    return [ontology(tmp_path / name, {"x": "heart", "y": "lung"}) for name in ("a.ttl", "b.ttl")]


def test_an_accepted_pair_is_written_once(hearts):
    found = synomap.match(*hearts, preset="fast", input_alignment=Alignment([row("x", "x")]))
    assert [(c.source[-1], c.tool == "synomap") for c in found.rows] == [("x", False), ("y", True)]


def test_the_export_keeps_unreviewed_rows_of_other_relations(hearts, tmp_path):
    given = Alignment([row("x", "y", "<", 0.9)])
    found = synomap.match(*hearts, preset="fast", input_alignment=given, export=tmp_path / "out.sssom.tsv")
    assert read_alignment(tmp_path / "out.sssom.tsv").cells == found.cells | given.cells
    assert not given.cells & found.cells


def test_an_entity_without_a_partner_is_no_rival(tmp_path):
    source = ontology(tmp_path / "a.ttl", {"x": "renal cyst", "y": "kidney cyst|renal cyst"})
    pair = source, ontology(tmp_path / "b.ttl", {"z": "renal cyst"})
    rows = (row("x", "z", negated=True), replace(row("x", "z"), target=NO_TERM))
    rejected, alone = (synomap.match(*pair, preset="fast", input_alignment=Alignment([each])) for each in rows)
    assert [c.confidence for c in alone] == pytest.approx([c.confidence for c in rejected], abs=0.1)


def test_a_shared_iri_is_not_called_a_decision(hearts):
    for path in hearts:
        path.write_text(path.read_text() + '<http://example.org/top> a owl:Class ; rdfs:label "thing" .')
    assert "only context" in explain(hearts, "http://example.org/top")


def test_a_vanished_row_is_turned_with_the_rest(hearts, tmp_path):
    given = Alignment([row("x", "x"), row("gone", "lost")])
    synomap.match(*hearts[::-1], preset="fast", input_alignment=given, export=tmp_path / "out.sssom.tsv")
    assert ("lost", "gone") in names(read_alignment(tmp_path / "out.sssom.tsv"))


def test_an_output_never_replaces_an_import(hearts, tmp_path):
    before = ontology(imported := tmp_path / "c.ttl", {"z": "liver"}).read_text()
    hearts[0].write_text(hearts[0].read_text() + "<http://example.org/a> a owl:Ontology ; owl:imports <c.ttl> .")
    with pytest.raises(InputError, match="also an input"):
        synomap.match(*hearts, preset="fast", output=imported)
    assert imported.read_text() == before


def test_conflicts_are_queued_by_their_distance_from_the_threshold():
    run = large_run(40)
    ends = zip(run.kept.source.tolist(), run.kept.target.tolist(), strict=True)
    iris = run.task.iris
    conflicts = [Conflict(Correspondence(iris[source], iris[target]), iris[0], iris[1:3]) for source, target in ends]
    explanation = Explanation(replace(run, conflicts=conflicts))
    confidences = [explanation.confidence[place] for place in explanation.queue if place in explanation.conflicts]
    assert len(confidences) == 40
    assert (np.diff(np.minimum(confidences, 1 - 2e-7)) >= 0).all()
