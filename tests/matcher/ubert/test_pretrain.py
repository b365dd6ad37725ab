"""Pretraining real models, and using them."""

import csv
import json
import signal
import subprocess
import sys
import time

import pytest
import torch
import transformers
from safetensors.torch import load_file

import synomap
from matcher.curation.outputs import Outputs
from matcher.runtime.arrays import sigmoid
from tests import support
from tests.matcher.ubert.terminologies import write_mrconso
from tests.support import CLINIC, REFERENCE, REGISTRY

SETTINGS = """
variant = "mlm-sp"
max_steps = 12
batch_size = 5
test_terms = 20
checkpoint_seconds = 0
dropout = {dropout}
[bert]
precision = "float32"
device = "cpu"
"""


@pytest.fixture(scope="module")
def mrconso(tmp_path_factory):
    return write_mrconso(tmp_path_factory.mktemp("umls") / "MRCONSO.RRF")


@pytest.fixture(scope="module")
def model(mrconso):
    config = {"siamese": False, "batch_size": 8, "test_terms": 200, "held_out_share": 0.2}
    synomap.pretrain(mrconso, folder := mrconso.with_name("model"), max_steps=250, config=config)
    return folder


def settings(tmp_path, dropout):
    (tmp_path / "settings.toml").write_text(SETTINGS.format(dropout=dropout))
    return tmp_path / "settings.toml"


@pytest.mark.slow
def test_the_model_learns_and_beats_spelling(model):
    report = json.loads((model / "metrics.json").read_text())
    ours, spelling = report["pairs"]["UBERT"], report["pairs"]["trigram TF-IDF"]
    assert ours["all"]["auc"] > spelling["all"]["auc"] + 0.05
    assert ours["all"]["negatives"] == 2 * ours["close"]["negatives"] == 2 * ours["random"]["positives"]
    assert sum(report["concepts"].values()) == 168
    assert report["placing"]["UBERT"]["new_terms"] == report["placing"]["UBERT"]["terms"] // 5
    assert f"{ours['close']['auc']:.3f}" in (model / "README.md").read_text()


@pytest.mark.slow
def test_the_folder_is_an_ordinary_one_that_transformers_loads(model):
    files = {"README.md", "config.json", "metrics.json", "model.safetensors", "tokenizer.json", "tokenizer_config.json"}
    assert {each.name for each in model.iterdir()} == files
    network = transformers.AutoModelForSequenceClassification.from_pretrained(model)
    pair = ["Acute renal cyst", "acute kidney sac"]
    inputs = transformers.AutoTokenizer.from_pretrained(model)(pair, pair[::-1], return_tensors="pt")
    expected = sigmoid(network(**inputs).logits.diff().mean().item())
    assert network.config.id2label[1] == "synonym"
    assert synomap.score_synonyms(model, [pair, pair[::-1]]) == pytest.approx([expected] * 2, abs=0.02)


@pytest.mark.slow
def test_match_starts_from_the_model_and_its_head(model, tmp_path):
    found = synomap.match(CLINIC, REGISTRY, model=model, max_steps=0, save_model=tmp_path / "kept")
    assert synomap.evaluate(found, REFERENCE).f1 > 0.6
    before, after = (load_file(folder / "model.safetensors") for folder in (model, tmp_path / "kept"))
    assert torch.equal(before["classifier.weight"], after["classifier.weight"])


@pytest.mark.slow
def test_synonyms_scores_a_file_of_pairs(model, tmp_path):
    (tmp_path / "pairs.csv").write_text("=acute lung pain,acute pulmonary pain\nacute lung pain,chronic eye cyst\n")
    done = support.synomap("synonyms", model, tmp_path / "pairs.csv")
    same, different = csv.DictReader(done.stdout.splitlines(), delimiter="\t")
    assert same["term_1"] == "'=acute lung pain"
    assert float(same["probability"]) > 0.5 > float(different["probability"])


@pytest.mark.slow
def test_synonyms_places_new_terms(model, mrconso, tmp_path):
    (tmp_path / "new.txt").write_text("Term\nKidney cyst, acute\nACUTE RENAL CYST\nxylophone\n???\n")
    done = support.synomap("synonyms", model, "new.txt", "--terminology", mrconso, "-o", "out.tsv", cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    rows = list(csv.DictReader((tmp_path / "out.tsv").read_text().splitlines(), delimiter="\t"))
    assert [row["concept"] for row in rows] == ["C0000000", "C0000000", "new concept", "new concept"]
    assert (rows[1]["nearest_name"], rows[1]["confidence"]) == ("Acute kidney cyst", "1.000")


@pytest.mark.slow
def test_synonyms_never_replaces_what_the_terminology_imports(model, tmp_path):
    part = support.ontology(tmp_path / "part.ttl", {"k": "kidney"})
    whole = support.turtle(
        tmp_path / "whole.ttl", f":o a owl:Ontology ; owl:imports <{part.as_uri()}> . :l a owl:Class ."
    )
    with pytest.raises(synomap.InputError, match="is also an input"):
        synomap.place_terms(model, ["ren"], whole, outputs=Outputs([part]))


def test_a_model_without_a_synonymy_head_is_refused(tiny_bert):
    with pytest.raises(synomap.InputError, match="not been trained on synonymy"):
        synomap.score_synonyms(tiny_bert, [("a", "b")])


def test_literature_and_init(mrconso, tiny_bert, tmp_path):
    (text := tmp_path / "notes.txt").write_text("The kidney filters blood. A cyst is a sac.")
    options = {"variant": "literature-mlm-sp", "literature": text, "max_steps": 4, "config": {"test_terms": 10}}
    report = synomap.pretrain([mrconso, CLINIC], tmp_path / "out", init=tiny_bert, **options)
    assert (report.passages, report.steps) == (2, {"mlm": 2, "sp": 4, "siamese": 4})
    assert list(report.pairs) == ["UBERT", "Siamese", "trigram TF-IDF", "edit similarity"]
    vocabularies = [
        transformers.AutoTokenizer.from_pretrained(each).get_vocab() for each in (tiny_bert, tmp_path / "out")
    ]
    assert vocabularies[0] == vocabularies[1]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"variant": "literature-mlm-sp"}, "go together"),
        ({"literature": CLINIC}, "go together"),
        ({"init": "x", "size": "base"}, "keeps its size"),
        ({"init": "/no/such/model"}, "Cannot load the model"),
        ({"config": {"epoch": 2}}, "unknown field `epoch`"),
    ],
)
def test_bad_options_leave_nothing_behind(mrconso, tmp_path, options, message):
    with pytest.raises(synomap.InputError, match=message):
        synomap.pretrain(mrconso, tmp_path / "out", **options)
    assert not list(tmp_path.iterdir())


@pytest.mark.slow
def test_a_folder_that_holds_something_else_is_never_overwritten(mrconso, model, tmp_path):
    (tmp_path / "README.md").write_text("mine")
    for folder in (tmp_path, model):
        with pytest.raises(synomap.InputError, match="already holds something"):
            synomap.pretrain(mrconso, folder)
    assert (tmp_path / "README.md").read_text() == "mine"


def test_an_input_in_the_folder_of_an_unfinished_run_is_refused(tmp_path):
    (tmp_path / "unfinished-pretraining.json").touch()
    with pytest.raises(synomap.InputError, match="is an input"):
        synomap.pretrain(write_mrconso(tmp_path / "README.md"), tmp_path)


@pytest.mark.slow
def test_a_killed_run_ends_where_an_unbroken_one_does(mrconso, tmp_path, caplog):
    config, broken = settings(tmp_path, dropout=0.1), tmp_path / "broken"
    command = [sys.executable, "-m", "synomap", "pretrain", mrconso, "-o", broken, "--config", config]
    with subprocess.Popen(command) as process:
        while not (broken / "checkpoints/sp.zip").exists() and process.poll() is None:
            time.sleep(0.005)
        process.kill()
    assert process.returncode == -signal.SIGKILL
    with pytest.raises(synomap.InputError, match="other data or settings"):
        synomap.pretrain(mrconso, broken, config=config, seed=1)
    with caplog.at_level("INFO", "matcher"):
        synomap.pretrain(mrconso, broken, config=config)
    assert "Synonymy prediction: resuming after step" in caplog.text
    synomap.pretrain(mrconso, tmp_path / "whole", config=config)
    resumed, whole = ({f.name: f.read_bytes() for f in (tmp_path / name).iterdir()} for name in ("broken", "whole"))
    assert resumed == whole


@pytest.mark.slow
def test_two_processes_agree_with_one(mrconso, tmp_path):
    config = settings(tmp_path, dropout=0.0)
    launcher = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2", "--rdzv-backend=c10d"]
    launcher += ["--rdzv-endpoint=127.0.0.1:0", "--local-addr=127.0.0.1", "-m", "synomap"]
    subprocess.run(
        [*launcher, "pretrain", mrconso, "-o", tmp_path / "two", "--config", config], check=True, timeout=600
    )
    synomap.pretrain(mrconso, tmp_path / "one", config=config)
    one, two = (load_file(tmp_path / name / "model.safetensors") for name in ("one", "two"))
    # Attention ignores a key's bias, so its gradient is rounding noise, which Adam blows up.
    assert max((one[name] - two[name]).abs().max() for name in one if not name.endswith("key.bias")) < 2e-4
