"""Approximate search for the nearest labels."""

import random

import numpy as np
import pytest

import synomap
from matcher.encoder.neighbours import exact_search
from matcher.encoder.shortlist import search_by_landmarks
from matcher.run.state import Run
from matcher.runtime.arrays import unit
from matcher.runtime.progress import silent
from matcher.settings import PRESETS
from matcher.task import load_task
from tests.support import APPROXIMATE, CLINIC, REGISTRY, nonsense, ontology


@pytest.mark.parametrize("preset", ["fast", pytest.param("default", marks=pytest.mark.network)])
def test_approximate_search_finds_the_examples(preset):
    exact = synomap.match(CLINIC, REGISTRY, preset=preset)
    assert synomap.match(CLINIC, REGISTRY, preset=preset, config=APPROXIMATE).cells == exact.cells


@pytest.mark.parametrize("labels", [("a", "a"), ("heart", "lung"), ("-", "heart")])
def test_approximate_search_of_one_class(tmp_path, labels):
    files = (ontology(tmp_path / f"{name}.ttl", {"c": label}) for name, label in zip("ab", labels, strict=True))
    assert len(synomap.match(*files, preset="fast", config=APPROXIMATE)) == (labels[0] == labels[1])


def test_labels_made_of_common_words_alone_find_each_other(tmp_path):
    draw, words = random.Random(0), nonsense(40, 0)
    labels = {f"c{i}": " ".join(draw.sample(words, 5)) for i in range(6000)}
    longer = {name: f"{label} structure" for name, label in labels.items()}
    files = ontology(tmp_path / "a.ttl", labels), ontology(tmp_path / "b.ttl", longer)
    task = load_task(*files, PRESETS["fast"].changed(APPROXIMATE))
    found = Run(task).encoder.neighbours(6, task.entities.kinds, silent)
    assert (found.target - found.source == len(labels)).sum() > 0.97 * len(labels)


def test_landmarks_find_the_nearest_vector():
    rng = np.random.default_rng(0)
    vectors = unit(np.tile(rng.standard_normal((8000, 64)), (2, 1)) + 0.4 * rng.standard_normal((16000, 64)))
    queries, keys = np.arange(8000), np.arange(8000, 16000)
    searches = exact_search(vectors, 0.25), search_by_landmarks(vectors, 0.25, rng, silent)
    nearest, found = (
        {*zip(*search(queries, keys, n), strict=True)} for search, n in zip(searches, (1, 6), strict=True)
    )
    assert len(nearest & found) > 0.97 * len(nearest)
