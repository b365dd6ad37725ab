"""The published method and its baselines, with a real small BERT."""

import numpy as np
import pytest

import synomap
from alignment_format import InputError
from matcher.bert.training import Schedule
from matcher.bertmap import baselines, classifier
from matcher.run.state import Run
from matcher.runtime.arrays import sigmoid
from matcher.settings import PRESETS
from matcher.task import load_task
from tests.support import CLINIC, REFERENCE, REGISTRY, after_stages, names, ontology


def test_the_paper_preset_has_the_papers_values():
    paper = PRESETS["paper"]
    assert Schedule.of(32_000, paper.training) == Schedule(3000, 100, None)
    assert (paper.prediction.candidates, paper.threshold, paper.bert.max_tokens) == (200, 0.999, 128)
    assert paper.bert.model == "emilyalsentzer/Bio_ClinicalBERT"


def test_score_is_the_mean_over_label_pairs(tmp_path, tiny_bert):
    source = ontology(tmp_path / "a.ttl", {"x": "heart failure|cardiac failure", "y": "lung"})
    target = ontology(tmp_path / "b.ttl", {"z": "renal failure|kidney failure|failure"})
    settings = PRESETS["paper"].changed({"bert": {"model": str(tiny_bert), "precision": "float32"}})
    run = Run(load_task(source, target, settings))
    (score,) = after_stages(run, "subword-index", "classifier")["classifier"]
    margins = [
        run.bert.network(**run.bert.tokenizer(a, b, return_tensors="pt")).logits.diff().item()
        for a in ("heart failure", "cardiac failure")
        for b in ("renal failure", "kidney failure", "failure")
    ]
    assert score == pytest.approx(sigmoid(np.array(margins)).mean(), abs=1e-6)


@pytest.mark.parametrize(("preset", "stage"), [("paper", "classifier"), ("edit-similarity",) * 2, ("mean-embeds",) * 2])
def test_scoring_in_blocks_changes_no_score(tiny_bert, monkeypatch, preset, stage):
    changes = {"bert": {"model": str(tiny_bert), "precision": "float32"}, "training": {"max_steps": 1}}
    settings = PRESETS[preset].changed(changes | {"prediction": {"candidates": 2}})
    whole = after_stages(Run(load_task(CLINIC, REGISTRY, settings)), "subword-index", stage)
    for module, name in (
        (classifier, "_LABEL_PAIRS_IN_A_BLOCK"),
        (baselines, "_LABEL_PAIRS_IN_A_BLOCK"),
        (baselines, "_TEXTS_IN_A_BLOCK"),
    ):
        monkeypatch.setattr(module, name, 20)
    in_blocks = after_stages(Run(load_task(CLINIC, REGISTRY, settings)), "subword-index", stage)
    assert in_blocks["confidence"] == pytest.approx(whole["confidence"], abs=1e-5)


@pytest.mark.slow
@pytest.mark.network
def test_fine_tuning_learns_and_the_saved_model_gives_the_same_mappings(tmp_path):
    options = {"preset": "paper", "threshold": 0.5, "candidates": 5}
    config = {"training": {"epochs": 6, "learning_rate": 2e-4}}
    minilm = PRESETS["default"].bert.model
    tuned = synomap.match(CLINIC, REGISTRY, model=minilm, config=config, save_model=tmp_path / "tuned", **options)
    strings = synomap.match(CLINIC, REGISTRY, preset="string-match")
    assert synomap.evaluate(tuned, REFERENCE).f1 > synomap.evaluate(strings, REFERENCE).f1 + 0.1
    assert synomap.match(CLINIC, REGISTRY, model=tmp_path / "tuned", max_steps=0, **options) == tuned


def test_an_untuned_model_cannot_skip_training(tiny_bert):
    with pytest.raises(InputError, match="must be tuned already"):
        synomap.match(CLINIC, REGISTRY, preset="paper", model=tiny_bert, max_steps=0)


def test_saving_never_replaces_a_folder(tmp_path, tiny_bert):
    (tmp_path / "thesis.txt").touch()
    with pytest.raises(InputError, match="already holds something"):
        synomap.match(CLINIC, REGISTRY, preset="paper", model=tiny_bert, save_model=tmp_path)


@pytest.mark.parametrize(
    ("mapping_set", "expected"),
    [("src2tgt", {"ax", "bx"}), ("tgt2src", {"ax", "ay"}), ("combined", {"ax", "bx", "ay"})],
)
def test_mapping_sets(tmp_path, tiny_bert, mapping_set, expected):
    source = ontology(tmp_path / "a.ttl", {"a": "renal cyst", "b": "renal calculus"})
    target = ontology(tmp_path / "b.ttl", {"x": "renal cyst", "y": "acute renal cyst"})
    config = {"threshold": 0, "prediction": {"mapping_set": mapping_set}}
    found = synomap.match(source, target, preset="edit-similarity", model=tiny_bert, config=config)
    assert set(map("".join, names(found))) == expected
    similarity = {"ax": 1, "ay": 1 - 6 / 16, "bx": 1 - 7 / 14}
    assert [c.confidence for c in found] == [similarity[pair] for pair in sorted(expected)]


@pytest.mark.parametrize("shortcut", [True, False])
def test_the_string_match_shortcut_is_optional(tmp_path, tiny_bert, shortcut):
    source, target = (ontology(tmp_path / name, {"x": "Heart_Attack", "y": "lung"}) for name in ("a.ttl", "b.ttl"))
    config = {"threshold": 0, "prediction": {"string_match": shortcut}}
    found = synomap.match(source, target, preset="paper", model=tiny_bert, config=config)
    assert [(c.confidence == 1, "classifier" in c.scores) for c in found] == [(shortcut, not shortcut)] * 2


@pytest.mark.network
@pytest.mark.parametrize("preset", ["mean-embeds", "cls-embeds"])
def test_embedding_baselines_find_synonyms_that_share_no_label(preset):
    found = synomap.match(CLINIC, REGISTRY, preset=preset, threshold=0.8)
    assert ("C109", "R527") in names(found)  # chronic kidney failure, chronic renal failure


def test_with_nothing_to_train_on_shared_labels_still_match(tmp_path, tiny_bert):
    source = ontology(tmp_path / "a.ttl", {"x": "heart", "y": "renal cyst"})
    target = ontology(tmp_path / "b.ttl", {"x": "Heart", "y": "liver cyst"})
    found = synomap.match(
        source, target, preset="paper", model=tiny_bert, threshold=0.1, config={"corpora": {"ids": False}}
    )
    assert names(found) == {("x", "x")}
