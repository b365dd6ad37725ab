"""The presets `fast` and `default`."""

import os
import random
import subprocess
import sys

import pytest
import rdflib

import synomap
from alignment_format import Alignment, InputError, to_rdfxml
from tests.support import CLINIC, REFERENCE, REGISTRY, names, ontology, row
from tests.support import synomap as command


@pytest.fixture(params=["fast", "default"])
def options(request, tiny_bert):
    return {"preset": request.param, "model": tiny_bert}


def test_fast_never_imports_torch():
    code = f"import sys, synomap; synomap.match({str(CLINIC)!r}, {str(REGISTRY)!r}, preset='fast'); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert {"torch", "transformers", "huggingface_hub"}.isdisjoint(modules)


@pytest.mark.parametrize("preset", ["fast", pytest.param("default", marks=pytest.mark.network)])
def test_the_demo_finds_learned_synonyms_and_no_near_misses(preset):
    score = synomap.evaluate(synomap.match(CLINIC, REGISTRY, preset=preset), REFERENCE)
    assert score.precision == 1
    assert score.recall > 0.9


def test_default_stops_without_its_model_and_names_fast(tmp_path):
    with pytest.raises(InputError, match="--preset fast"):
        synomap.match(CLINIC, REGISTRY, model=tmp_path)


@pytest.mark.slow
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


def test_background_lends_its_synonyms(fast, tmp_path):
    background = ontology(tmp_path / "c.ttl", {"b": "heart attack|myocardial infarction"})
    pair = {"x": "heart attack", "l": "lung"}, {"x": "myocardial infarction", "l": "lung"}
    assert names(fast(*pair, background=background)) - names(fast(*pair)) == {("x", "x")}


def test_decisions_teach_the_encoder(fast):
    things = ["cyst", "artery", "vein", "capsule", "pelvis", "stone", "tumour", "abscess"]
    pair = ({thing: f"{word} {thing}" for thing in things} for word in ("kidney", "renal"))
    decisions = Alignment(row(thing, thing) for thing in things[1:])
    assert names(fast(*pair, input_alignment=decisions)) == {(thing, thing) for thing in things}
