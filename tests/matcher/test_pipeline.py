"""The loop over stages: its checks, its independence of earlier runs, and a user's own stage."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import synomap
from alignment_format import InputError, to_rdfxml
from matcher.curation.alignment import align
from matcher.pairs import CONFIDENCE
from matcher.pipeline import STAGES, plan, run_stages
from matcher.run.stage import Role
from matcher.run.state import Model
from matcher.runtime.notices import warn
from matcher.runtime.work import Work
from matcher.settings import PRESETS
from matcher.task import load_task
from oaei_wrapper import protocol
from oaei_wrapper.scoring import Reference
from tests.support import CLINIC, REGISTRY, ROOT, ontology, row

WITHOUT_BERT = [name for name, each in STAGES.items() if set(each.models) <= {Model.ENCODER}]


def staged(*names):
    return PRESETS["fast"].changed({"stages": names})


def test_a_task_gives_the_same_bytes_however_often_it_runs():
    task = load_task(CLINIC, REGISTRY, PRESETS["fast"])
    assert to_rdfxml(align(task)) == to_rdfxml(align(task))


@pytest.mark.parametrize("preset", PRESETS)
def test_every_preset_passes_the_check(preset):
    assert [each.name for each in plan(PRESETS[preset])] == list(PRESETS[preset].stages)


@pytest.mark.parametrize(
    ("stages", "message"),
    [
        ("nearest labels structure extension scorer threshold", "scorer needs .* the pairs that extension adds"),
        ("nearest structure extension labels scorer threshold", "scorer needs the score 'ancestors'"),
        ("labels scorer", "labels needs the score 'similarity', which no earlier stage gives"),
        ("nearest labels scorer self-training threshold", "threshold needs the score 'confidence'"),
        ("nearest labels", "the alignment needs"),
        ("nearest lables", "there is no 'lables'"),
    ],
)
def test_a_bad_order_is_refused_before_any_input_is_read(stages, message):
    with pytest.raises(InputError, match=message):
        synomap.match("missing.owl", "missing.owl", config={"stages": stages.split()})


@pytest.fixture(scope="module")
def examples():
    return load_task(CLINIC, REGISTRY, PRESETS["fast"])


@settings(max_examples=150)
@given(st.lists(st.tuples(st.integers(0, 5), st.sampled_from(WITHOUT_BERT)), max_size=3))
@example([(4, "nearest"), (5, "shared-labels")])
def test_no_order_that_passes_the_check_leaves_a_pair_without_a_confidence(examples, insertions):
    names = ["nearest", "labels", "structure", "scorer", "threshold"]
    for place, name in insertions:
        names.insert(place, name)
    try:
        stages = plan(staged(*names))
    except InputError:
        return
    for _, table in run_stages(examples, stages).history():
        assert not np.isnan(table[CONFIDENCE]).any(), names


def test_the_docs_example_of_a_stage_runs_and_is_weighed(monkeypatch, capsys):
    (code,) = re.findall(r"```python\n(.*?)```", (ROOT / "docs/architecture.md").read_text("utf-8"), re.DOTALL)
    monkeypatch.chdir(ROOT)
    exec(code, names := {})
    plain = {c.cell: c.confidence for c in synomap.match(CLINIC, REGISTRY, preset="fast")}
    change = {0: [], 1: []}
    for c in names["alignment"]:
        change[c.scores["same_length"]].append(c.confidence - plain[c.cell])
    assert max(change[0]) < 0 < min(change[1])
    assert capsys.readouterr().out.count("\n") == len(plain)


def test_an_own_score_decides_between_rivals(tmp_path):
    source = ontology(tmp_path / "a.ttl", {f"c{i}": f"organ {i}" for i in range(250)})
    target = ontology(tmp_path / "b.ttl", {f"{side}{i}": f"organ {i}" for i in range(250) for side in "xy"})

    @synomap.stage("prefers-x", evidence={"is_x": synomap.Evidence(1, 0.5)})
    def prefers_x(run, pairs):
        is_x = np.array(["#x" in iri for iri in run.task.iris])
        return pairs.scored(is_x=1.0 * (is_x[pairs.source] | is_x[pairs.target]))

    found = synomap.match(source, target, preset="fast", threshold=0, extra_stages=[prefers_x])
    confidence = {c.cell[:2]: c.confidence for c in found}
    assert all(confidence[row(f"c{i}", f"x{i}").cell[:2]] > confidence[row(f"c{i}", f"y{i}").cell[:2]] for i in (1, 99))


def test_an_own_stage_runs_where_it_is_named_and_is_never_resumed(tmp_path):
    calls = []
    counting = synomap.stage("counting", Role.PREPARE)(lambda run, pairs: calls.append(len(pairs)) or pairs)
    config = {"stages": ["counting", *PRESETS["fast"].stages]}
    for _ in range(2):
        synomap.match(CLINIC, REGISTRY, preset="fast", config=config, extra_stages=counting, work_dir=tmp_path)
    assert calls == [0, 0]


@pytest.mark.parametrize(
    ("extra", "preset", "message"),
    [
        (len, "fast", "no stage"),
        (synomap.stage("idle", evidence={"x": synomap.Evidence()})(lambda run, pairs: pairs), "fast", "declares"),
        (synomap.stage("idle")(lambda run, pairs: pairs), "string-match", "weighs no scores"),
    ],
)
def test_a_faulty_own_stage_is_named(extra, preset, message):
    with pytest.raises(InputError, match=message):
        synomap.match(CLINIC, REGISTRY, preset=preset, extra_stages=[extra])


def test_saving_the_model_changes_no_mapping(tmp_path, tiny_bert):
    options = {"model": tiny_bert, "max_steps": 3}
    saved = synomap.match(CLINIC, REGISTRY, save_model=tmp_path / "model", **options)
    assert to_rdfxml(saved) == to_rdfxml(synomap.match(CLINIC, REGISTRY, **options))
    assert len(synomap.match(CLINIC, REGISTRY, model=tmp_path / "model", max_steps=0)) > 15


def test_a_resumed_run_repeats_its_warnings(tmp_path, monkeypatch, caplog):
    labels, calls = STAGES["labels"], []

    def warning(run, pairs):
        calls.append(warn("Something is odd."))
        return labels.apply(run, pairs)

    monkeypatch.setitem(STAGES, "labels", replace(labels, apply=warning))
    for _ in range(2):
        caplog.clear()
        synomap.match(CLINIC, REGISTRY, preset="fast", work_dir=tmp_path)
        assert ("Something is odd." in caplog.text, len(calls)) == (True, 1)


def test_the_semi_supervised_protocol_keeps_shared_classes_as_anchors(tmp_path, monkeypatch):
    pair = [ontology(tmp_path / name, {f"c{i}": f"organ {i}" for i in range(10)}) for name in ("a.ttl", "b.ttl")]
    for path in pair:
        path.write_text(path.read_text() + '<http://example.org/top> a owl:Class ; rdfs:label "thing" .')
    task, seen = load_task(*pair, PRESETS["fast"]), []
    nearest = STAGES["nearest"]

    def watched(run, pairs):
        seen.append({run.task.iris[each] for each in run.task.known.accepted.source})
        return nearest.apply(run, pairs)

    monkeypatch.setitem(STAGES, "nearest", replace(nearest, apply=watched))
    protocol.follow("semi-supervised", task, Reference.of([row(f"c{i}", f"c{i}") for i in range(10)]))
    assert (len(seen[0]), "http://example.org/top" in seen[0]) == (3, True)


def test_a_change_to_any_of_the_cores_code_starts_the_work_anew(tmp_path, monkeypatch):
    before, read = Work(tmp_path).checkpoint("step").path, Path.read_bytes
    monkeypatch.setattr(Path, "read_bytes", lambda file: read(file) + b"#" * (file.name == "weights.json"))
    assert Work(tmp_path).checkpoint("step").path != before
