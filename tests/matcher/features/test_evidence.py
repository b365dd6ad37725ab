"""What the hierarchy, the differing words and BERT say of a pair."""

import random

import numpy as np
import pytest

from matcher.pipeline import run_stages
from matcher.settings import PRESETS
from matcher.task import load_task
from tests.support import CLINIC, REGISTRY, names


def test_bert_is_asked_about_no_more_pairs_than_its_budget(tiny_bert):
    changes = {"bert": {"model": str(tiny_bert)}, "judge": {"max_pairs": 1}}
    settings = PRESETS["default"].changed(changes)
    assert np.isfinite(run_stages(load_task(CLINIC, REGISTRY, settings)).scored["bert"]).sum() == 1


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
