"""The work folder: a resumed run repeats an unbroken one, and nothing stale or damaged is reused."""

import logging
import shutil
import signal
from dataclasses import replace

import pytest
from safetensors.numpy import load_file, save_file

import synomap
from alignment_format import Alignment
from benchmarks.serving.harness import eventually
from matcher.pipeline import STAGES
from matcher.runtime.work import Checkpoint
from matcher.settings import PRESETS
from tests.support import CLINIC, REGISTRY, ontology, row, started, turtle

# Small batches make several rounds of scoring, and the examples are too few for `default` to tune by itself.
CONFIG = {
    "bert": {"batch_tokens": 12},
    "training": {"batch_size": 1, "epochs": 20},
    "combiner": {"least_examples": 0},
    "prediction": {"candidates": 2},
}


class Stop(BaseException):
    pass


@pytest.fixture(autouse=True)
def logs(caplog):
    caplog.set_level(logging.INFO, "matcher")


@pytest.fixture
def always_due(monkeypatch):
    monkeypatch.setattr(Checkpoint, "is_due", True)


def stopping(description, after):
    def progress(steps, name):
        for number, step in enumerate(steps):
            if (name, number) == (description, after):
                raise Stop
            yield step

    return progress


def written(folder, **options):
    """All the files of a run, by name."""
    folder.mkdir(exist_ok=True)
    names = {"output": "out.sssom.tsv", "report": "report.html", "export": "export.sssom.tsv"}
    options |= {option: folder / name for option, name in names.items()}
    if "max_steps" in options:
        options["save_model"] = folder / "model"
    synomap.match(REGISTRY, CLINIC, config=CONFIG, **options)
    return {str(file.relative_to(folder)): file.read_bytes() for file in folder.rglob("*") if file.is_file()}


@pytest.mark.parametrize("preset", ["default", pytest.param("paper", marks=pytest.mark.slow)])
def test_a_run_stopped_in_tuning_and_in_scoring_ends_as_an_unbroken_one(
    tmp_path, tiny_bert, caplog, always_due, preset
):
    options = {"preset": preset, "model": tiny_bert, "max_steps": 22, "threshold": 0.1}
    whole = written(tmp_path / "whole", **options)
    options["work_dir"] = tmp_path / "work"
    in_scoring = 17 if preset == "paper" else 0
    for stop in (stopping("Fine-tuning", 13), stopping("Scoring label pairs", in_scoring)):
        with pytest.raises(Stop):
            written(tmp_path / "resumed", progress=stop, **options)
        assert not list((tmp_path / "resumed").iterdir())
    assert written(tmp_path / "resumed", **options) == whole
    assert "Fine-tuning: resuming after step 13 of" in caplog.text
    assert "Fine-tuning: reusing all" in caplog.text
    assert ("Scoring label pairs: reusing" in caplog.text) == bool(in_scoring)

    files = sorted((tmp_path / "work").rglob("*"))
    caplog.clear()
    assert written(tmp_path / "again", **options) == whole
    assert ("Reusing the first" in caplog.text, "Fine-tuning" in caplog.text) == (True, False)
    assert sorted((tmp_path / "work").rglob("*")) == files

    next((tmp_path / "work").rglob("tuning-*")).unlink()
    assert written(tmp_path / "retuned", **options) == whole


def test_embedding_resumes(tmp_path, tiny_bert, caplog, always_due):
    options = {"preset": "mean-embeds", "model": tiny_bert}
    with pytest.raises(Stop):
        written(tmp_path / "a", work_dir=tmp_path, progress=stopping("Embedding labels", 17), **options)
    assert written(tmp_path / "a", work_dir=tmp_path, **options) == written(tmp_path / "b", **options)
    assert "Embedding labels: reusing" in caplog.text


def test_no_finished_stage_runs_twice_wherever_the_run_is_stopped(tmp_path, monkeypatch, always_due):
    whole, finished, allowed = written(tmp_path / "whole", preset="fast"), [], []

    def one_for_each_run(name, stage):
        def limited(run, pairs):
            if name not in ("threshold", "repair"):
                if not allowed:
                    raise Stop
                finished.append(allowed.pop() and name)
            return stage.apply(run, pairs)

        return replace(stage, apply=limited)

    for name, stage in STAGES.items():
        monkeypatch.setitem(STAGES, name, one_for_each_run(name, stage))
    stages = list(PRESETS["fast"].stages[:-2])
    for _ in stages[:-1]:
        allowed.append(True)
        with pytest.raises(Stop):
            written(tmp_path / "resumed", preset="fast", work_dir=tmp_path / "work")
    allowed.append(True)
    assert written(tmp_path / "resumed", preset="fast", work_dir=tmp_path / "work") == whole
    assert (finished, len(list((tmp_path / "work").rglob("*.zip")))) == (stages, 1)


@pytest.mark.slow
def test_a_killed_command_resumes(tmp_path, tiny_bert, caplog):
    (config := tmp_path / "long.toml").write_text(
        "training = {epochs = 100, max_steps = 30}\nprediction.candidates = 2"
    )
    options = {"preset": "paper", "model": tiny_bert, "config": config, "threshold": 0, "work_dir": tmp_path / "work"}
    arguments = [f"--{name.replace('_', '-')}={value}" for name, value in options.items()]
    with started("match", CLINIC, REGISTRY, *arguments) as process:
        eventually(lambda: list(tmp_path.glob("work/*/tuning-*")))
        process.kill()
    assert process.returncode == -signal.SIGKILL
    assert synomap.match(CLINIC, REGISTRY, **options) == synomap.match(CLINIC, REGISTRY, **options | {"work_dir": None})
    assert "Fine-tuning: re" in caplog.text
    assert not list(tmp_path.rglob(".synomap-*"))


def test_content_decides_what_is_reused(tmp_path, bones, caplog):
    source, target = bones
    part, lender = (ontology(tmp_path / name, {"p": "patella"}) for name in ("part.ttl", "lender.ttl"))
    source.write_text(f"{source.read_text()} :o a owl:Ontology ; owl:imports <{part.as_uri()}> .")

    def is_reused(source=source, **options):
        caplog.clear()
        synomap.match(source, target, preset="fast", background=lender, work_dir=tmp_path / "work", **options)
        return "Reusing" in caplog.text

    assert [is_reused(), is_reused(), is_reused(shutil.copy(source, tmp_path / "moved.ttl"))] == [False, True, True]
    assert not is_reused(seed=1)
    for confidence in (1, 0.7):
        assert not is_reused(input_alignment=Alignment([row("vein", "x", confidence=confidence)]))
    for file in (part, lender):
        file.write_text(file.read_text().replace("patella", "kneecap"))
        assert not is_reused()


def test_an_edit_to_the_axioms_alone_changes_the_repair(tmp_path):
    source = ontology(tmp_path / "a.ttl", {"x": "femur", "y": "lung"}, {"x": "y"})
    classes = ':x a owl:Class ; rdfs:label "femur" . :y a owl:Class ; rdfs:label "lung" .'
    sizes = []
    for axiom in ("", ":x rdfs:subClassOf [ owl:complementOf :y ] ."):
        target = turtle(tmp_path / "b.ttl", classes + axiom)
        sizes.append(len(synomap.match(source, target, preset="fast", work_dir=tmp_path)))
    assert sizes == [2, 1]


@pytest.mark.parametrize("preset", ["paper", "cls-embeds"])
def test_a_model_is_known_by_its_weights(tmp_path, tiny_bert, caplog, preset):
    def log_of(model, **options):
        caplog.clear()
        synomap.match(CLINIC, REGISTRY, preset=preset, model=model, max_steps=1, work_dir=tmp_path, **options)
        return caplog.text

    log_of(tiny_bert)
    copy = shutil.copytree(tiny_bert, tmp_path / "copy")
    assert "Reusing the first" in log_of(copy)
    assert ": reusing" in log_of(copy, threshold=0.5)
    weights = load_file(copy / "model.safetensors")
    weights["embeddings.LayerNorm.bias"] = weights["embeddings.LayerNorm.bias"] + 1
    save_file(weights, copy / "model.safetensors")
    assert "reusing" not in log_of(copy).lower()
