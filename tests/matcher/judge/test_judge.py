"""The shipped judge, with and without torch."""

import os
import subprocess
import sys

import numpy as np
import pytest

import synomap
from matcher.judge.folder import FOLDER
from matcher.judge.network import Judge
from matcher.runtime.progress import silent
from matcher.settings import PRESETS
from tests.support import CLINIC, REGISTRY

TEXTS = ["renal cyst", "cyst of kidney", "renal artery", "left kidney", "β-thalassémie 2", "", "very " * 200]
LEFT, RIGHT = np.array([0, 0, 3, 4, 5, 6]), np.array([1, 2, 0, 4, 0, 6])


def test_it_tells_synonyms_from_near_misses():
    log_odds = Judge(128).judge(TEXTS, LEFT, RIGHT)
    assert log_odds[0] > 0 > log_odds[1:3].max()


def test_numpy_agrees_with_transformers():
    from matcher.bert.model import Bert

    bert = Bert(PRESETS["default"].bert.changed({"precision": "float32", "device": "cpu"}), 0)
    assert Judge(128).judge(TEXTS, LEFT, RIGHT) == pytest.approx(bert.judge(TEXTS, LEFT, RIGHT, silent), abs=0.02)


def test_default_in_english_needs_no_torch_and_no_download(tmp_path):
    code = (
        f"import sys, synomap; found = synomap.match({str(CLINIC)!r}, {str(REGISTRY)!r}, threshold=0, device='cpu');"
        "print(any('bert' in each.scores for each in found), *sys.modules)"
    )
    offline = os.environ | {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path)}
    judged, *modules = subprocess.check_output([sys.executable, "-c", code], text=True, env=offline).split()
    assert judged == "True"
    assert {"torch", "transformers", "huggingface_hub"}.isdisjoint(modules)


@pytest.mark.slow
def test_it_is_tuned_when_asked_and_the_saved_model_judges_alike(tmp_path):
    def opinions(**options):
        found = synomap.match(CLINIC, REGISTRY, threshold=0, **options)
        return {each.cell: each.scores["bert"] for each in found if "bert" in each.scores}

    tuned = opinions(max_steps=2, save_model=tmp_path / "model")
    assert tuned != pytest.approx(opinions(), abs=0.02)
    assert tuned == opinions(model=tmp_path / "model")


def test_it_is_under_25_megabytes_and_has_a_card():
    assert sum(file.stat().st_size for file in FOLDER.iterdir()) < 25_000_000
    assert "WordNet" in (FOLDER / "README.md").read_text("utf-8")


@pytest.mark.network
def test_the_embedder_agrees_with_the_model_that_it_was_packed_from():
    from matcher.bert.model import Bert
    from matcher.runtime.arrays import unit

    original = unit(Bert(PRESETS["fast"].bert.changed({"precision": "float32"}), 0).embed(TEXTS[:5], "mean", silent))
    assert (Judge(128).embed(TEXTS[:5]) * original).sum(axis=1).min() > 0.97
