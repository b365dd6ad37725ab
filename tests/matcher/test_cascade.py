"""The presets `fast` and `default`."""

import os
import random
import subprocess
import sys

import numpy as np
import pytest
import rdflib

import synomap
from alignment_format import Alignment, InputError, to_rdfxml
from benchmarks.quality import calibration, orphans_mapped
from matcher.decision.threshold import best_threshold
from matcher.pipeline import run_stages
from matcher.run.state import Run
from matcher.settings import PRESETS
from matcher.task import load_task
from oaei_wrapper.track import Case
from tests.support import CLINIC, REFERENCE, REGISTRY, after_stages, names, ontology, row
from tests.support import synomap as command


@pytest.fixture
def fast(tmp_path):
    def match(source, target, source_parents=None, target_parents=None, **options):
        pair = (
            ontology(tmp_path / "a.ttl", source, source_parents),
            ontology(tmp_path / "b.ttl", target, target_parents),
        )
        return synomap.match(*pair, preset="fast", **options)

    return match


@pytest.fixture(params=["fast", "default"])
def options(request, tiny_bert):
    return {"preset": request.param, "model": tiny_bert}


@pytest.mark.parametrize(("name", "floor"), [("anatomy", 0.929), ("fma-nci", 0.941)])
def test_fast_keeps_its_floor_and_its_confidences_are_probabilities(bio, name, floor):
    case = Case(bio / name)
    found, reference = synomap.match(case.source, case.target, preset="fast"), case.reference()
    assert reference.score(found).f1 >= floor
    for confidence, precision in calibration(
        (c.confidence, c.cell in reference.expected) for c in found if reference.counts(c)
    ):
        assert precision == pytest.approx(confidence, abs=0.1)


def test_default_keeps_its_floor_on_anatomy(bio):
    case = Case(bio / "anatomy")
    found = synomap.match(case.source, case.target)
    assert case.reference().score(found).f1 >= 0.926
    assert sum("bert" in c.scores for c in found) > 20


def test_most_classes_that_lose_their_partner_stay_unmapped(bio):
    case = Case(bio / "anatomy")
    assert orphans_mapped(load_task(case.source, case.target, PRESETS["fast"]), case.reference()) < 0.15


def test_fast_never_imports_torch():
    code = f"import sys, synomap; synomap.match({str(CLINIC)!r}, {str(REGISTRY)!r}, preset='fast'); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert {"torch", "transformers", "huggingface_hub"}.isdisjoint(modules)


@pytest.mark.parametrize("preset", ["fast", "default"])
def test_the_demo_finds_learned_synonyms_and_no_near_misses(preset):
    score = synomap.evaluate(synomap.match(CLINIC, REGISTRY, preset=preset), REFERENCE)
    assert score.precision == 1
    assert score.recall > 0.9


def test_default_stops_without_its_model_and_names_fast(tmp_path):
    with pytest.raises(InputError, match="--preset fast"):
        synomap.match(CLINIC, REGISTRY, model=tmp_path)


def test_bytes_depend_on_neither_statement_order_nor_hash_seed(tmp_path, options):
    lines = rdflib.Graph().parse(CLINIC).serialize(format="nt").splitlines(keepends=True)
    random.Random(0).shuffle(lines)
    (shuffled := tmp_path / "shuffled.nt").write_text("".join(lines), encoding="utf-8")
    flags = ("--preset", options["preset"], "--model", options["model"])
    done = command("match", shuffled, REGISTRY, *flags, env={**os.environ, "PYTHONHASHSEED": "123"})
    assert done.stdout.encode() == to_rdfxml(synomap.match(CLINIC, REGISTRY, **options))


def test_swapping_the_inputs_mirrors_the_result(options):
    forward, backward = synomap.match(CLINIC, REGISTRY, **options), synomap.match(REGISTRY, CLINIC, **options)
    assert {(c.source, c.target, c.confidence) for c in forward} == {
        (c.target, c.source, c.confidence) for c in backward
    }


def test_bert_is_asked_about_no_more_pairs_than_its_budget(tiny_bert):
    changes = {"bert": {"model": str(tiny_bert)}, "judge": {"max_pairs": 1}, "combiner": {"least_examples": 0}}
    settings = PRESETS["default"].changed(changes)
    assert np.isfinite(run_stages(load_task(CLINIC, REGISTRY, settings)).scored["bert"]).sum() == 1


def test_extension_proposes_neighbours_with_no_word_in_common(tmp_path):
    parents = {"x": "p", "c": "x"}
    source = ontology(tmp_path / "a.ttl", {"p": "organ", "x": "kidney", "c": "left nephron"}, parents)
    target = ontology(tmp_path / "b.ttl", {"p": "organ", "x": "ren", "c": "left nephron"}, parents)
    task = load_task(source, target, PRESETS["fast"])
    before, after = (set(after_stages(Run(task), *stages).keys) for stages in (["nearest"], ["nearest", "extension"]))
    assert [[task.iris[c][-1] for c in divmod(key, 1 << 32)] for key in after - before] == [["x", "x"]]


def test_structure_tells_namesakes_apart(fast):
    source = {"e": "ear", "h": "heart", "x": "auricle", "y": "auricle"}
    found = fast(source, source, {"x": "e", "y": "h"}, {"y": "e", "x": "h"})
    assert names(found) == {("e", "e"), ("h", "h"), ("x", "y"), ("y", "x")}


@pytest.mark.parametrize("size", [5, 60])
def test_a_label_that_many_classes_have_maps_by_position_or_not_at_all(fast, size):
    rng = random.Random(0)
    groups = {f"p{i}": "".join(rng.choices("bcdfghklmnprt", k=9)) for i in range(size)}
    others, parents = {f"o{i}": "other" for i in range(size)}, {f"o{i}": f"p{i}" for i in range(size)}
    assert names(fast(groups | others, groups | others, parents, parents)) == {(c, c) for c in groups | others}
    assert names(fast(groups | others, groups | others)) == {(c, c) for c in groups}


def test_a_class_can_have_two_partners_when_both_fit(fast):
    found = fast({"x": "talus", "k": "kidney"}, {"t": "talus", "a": "Talus|ankle bone", "k": "kidney"})
    assert names(found) == {("x", "t"), ("x", "a"), ("k", "k")}


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("diabetes mellitus type 2", "diabetes mellitus type 3"),
        ("hepatitis A", "hepatitis C"),
        ("phalanx 1 of digit 2", "phalanx 2 of digit 1"),
        ("left kidney", "right kidney"),
        ("CD4+ T cell", "CD4- T cell"),
        ("blood group A+", "blood group A-"),
        ("age < 18", "age > 18"),
        ("left to right shunt", "right to left shunt"),
        ("small cell carcinoma", "non-small cell carcinoma"),
        ("multiple sclerosis|MS", "mitral stenosis|MS"),
    ],
)
def test_a_near_miss_stays_unmapped_with_no_rival(fast, one, other):
    common = {"h": "heart", "l": "lung"}
    assert names(fast({"x": one, **common}, {"x": other, **common})) == {("h", "h"), ("l", "l")}


def test_background_lends_its_synonyms(fast, tmp_path):
    background = ontology(tmp_path / "c.ttl", {"b": "heart attack|myocardial infarction"})
    pair = {"x": "heart attack", "l": "lung"}, {"x": "myocardial infarction", "l": "lung"}
    assert names(fast(*pair, background=background)) - names(fast(*pair)) == {("x", "x")}


def test_decisions_teach_the_encoder(fast):
    things = ["cyst", "artery", "vein", "capsule", "pelvis", "stone", "tumour", "abscess"]
    pair = ({thing: f"{word} {thing}" for thing in things} for word in ("kidney", "renal"))
    decisions = Alignment(row(thing, thing) for thing in things[1:])
    assert names(fast(*pair, input_alignment=decisions)) == {(thing, thing) for thing in things}


def test_a_hint_raises_confidence(fast):
    pair = {"x": "small saphenous vein", "l": "lung"}, {"x": "short saphenous vein", "l": "lung"}
    plain, hinted = (
        {c.cell: c.confidence for c in fast(*pair, threshold=0, input_alignment=Alignment(rows))}[row("x", "x").cell]
        for rows in ([], [row("x", "x", confidence=0.9)])
    )
    assert plain < hinted < 1


def test_the_threshold_is_half_the_best_expected_f1():
    # Keeping the ten sure pairs of an expected eleven gives F1 = 20/21.
    assert best_threshold(np.array([1.0] * 10 + [0.25] * 4)) == pytest.approx(10 / 21)
