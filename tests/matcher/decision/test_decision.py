"""From scores to mappings: the prior, rivals and the threshold."""

import numpy as np
import pytest

from alignment_format import Alignment
from matcher.decision.threshold import best_threshold
from matcher.features.overlap import overlap_around
from matcher.pairs import Pairs
from matcher.run.state import Run
from matcher.settings import PRESETS
from matcher.task import load_task
from tests.support import names, nonsense, ontology, row


def test_a_class_can_have_two_partners_when_both_fit(fast):
    found = fast({"x": "talus", "k": "kidney"}, {"t": "talus", "a": "Talus|ankle bone", "k": "kidney"})
    assert names(found) == {("x", "t"), ("x", "a"), ("k", "k")}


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


def test_a_field_without_partners_does_not_lower_the_prior_of_another(tmp_path):
    def side(name, seed):
        classes = {f"a{i:04}": word for i, word in enumerate(nonsense(1000, 0))}
        classes |= {f"b{i:04}": word for i, word in enumerate(nonsense(9000, seed))}
        parents = {each: f"{each[0]}{int(each[1:]) // 10:04}" for each in classes if int(each[1:])}
        return ontology(tmp_path / name, classes, parents)

    task, rows = load_task(side("a.ttl", 1), side("b.ttl", 2), PRESETS["fast"]), np.arange(1500)
    pairs = Pairs(rows, rows + len(task.source), {"similarity": np.ones(len(rows))})
    (share,) = overlap_around(Run(task), pairs, rows < 1000)
    assert share[:1000].min() > 0.9
    assert share[1000:].max() < 0.01
