"""Floors on the benchmark tasks."""

import numpy as np
import pytest

import synomap
from benchmarks.quality import calibration, orphans_mapped
from matcher.settings import PRESETS
from matcher.task import load_task
from oaei_wrapper.scoring import Score
from oaei_wrapper.track import Case, find_cases
from tests.support import APPROXIMATE

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(("task", "f1"), [("fma-snomed", 0.328), ("fma-snomed-plus", 0.805)])
def test_string_match_reproduces_the_paper(bio, task, f1):
    found = synomap.match(bio / task / "source.rdf", bio / task / "target.rdf", preset="string-match")
    assert synomap.evaluate(found, bio / task / "reference.rdf").f1 == pytest.approx(f1, abs=0.005)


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


def test_a_weak_model_costs_little_against_fast(bio, tiny_bert):
    source, target, reference = (bio / "anatomy" / f"{name}.rdf" for name in ("source", "target", "reference"))
    fast = synomap.evaluate(synomap.match(source, target, preset="fast"), reference)
    weak = synomap.evaluate(synomap.match(source, target, model=tiny_bert, max_steps=20), reference)
    assert weak.f1 > fast.f1 - 0.01


def test_approximate_search_costs_little_f1(bio):
    source, target, reference = (bio / "anatomy" / f"{name}.rdf" for name in ("source", "target", "reference"))
    exact, approximate = (synomap.match(source, target, preset="fast", config=each) for each in (None, APPROXIMATE))
    assert synomap.evaluate(approximate, reference).f1 > synomap.evaluate(exact, reference).f1 - 0.003


@pytest.mark.parametrize(
    ("name", "floor"),
    [
        ("doid-ordo", 0.876),
        ("ehdaa2-emapa", 0.841),
        ("fma-snomed", 0.907),
        ("fma-snomed-plus", 0.925),
        ("ncit-doid", 0.926),
    ],
)
def test_fast_reaches_the_floor(bio, name, floor):
    (case,) = find_cases(bio / name)
    assert case.reference().score(synomap.match(case.source, case.target, preset="fast")).f1 >= floor


@pytest.mark.parametrize("preset", ["fast", "default"])
def test_split_keeps_its_floors_and_its_confidences_are_probabilities(unpacked, preset):
    scores, right = [], {size: [] for size in ("small", "medium", "large")}
    for case in find_cases(unpacked("split")):
        found, reference = synomap.match(case.source, case.target, preset=preset), case.reference()
        scores.append(reference.score(found))
        right[case.name.partition("-")[0]] += [(c.cell in reference.expected, c.confidence > 0.9) for c in found]
    assert micro(scores).precision >= 0.95
    assert micro(scores).f1 >= 0.922
    for is_right, is_sure in (np.array(each).T for each in right.values()):
        assert is_right[is_sure].mean() >= 0.98
        assert is_sure[is_right].mean() >= 0.6


@pytest.mark.parametrize(("track", "floor"), [("conference", 0.67), ("dh", 0.64)])
def test_fast_reaches_the_floor_beyond_biomedicine(unpacked, track, floor):
    cases = find_cases(unpacked(track))
    assert micro([x.reference().score(synomap.match(x.source, x.target, preset="fast")) for x in cases]).f1 >= floor


def micro(scores):
    return Score(*(sum(getattr(each, name) for each in scores) for name in ("hits", "predicted", "expected")))


@pytest.mark.network
@pytest.mark.parametrize(("track", "floor"), [("conference", 0.67), ("dh", 0.60), ("multifarm", 0.48)])
def test_default_reaches_the_floor(unpacked, track, floor):
    cases = find_cases(unpacked(track))
    scores = [case.reference().score(synomap.match(case.source, case.target)) for case in cases]
    assert micro(scores).f1 >= floor


@pytest.mark.slow
def test_default_reaches_the_floors_where_individuals_count(unpacked):
    cases = (case for case in find_cases(unpacked("wider")) if case.name.startswith("diso"))
    f1 = {case.name: case.reference().score(synomap.match(case.source, case.target)).f1 for case in cases}
    assert f1.pop("diso-jc3iedm-mio") >= 0.9
    assert sum(f1.values()) / 2 >= 0.75
