import json
import subprocess
import sys

import pytest

from alignment_format import Alignment, write_alignment
from tests.support import CLINIC, REFERENCE, REGISTRY, cells_as_melt_reads_them, row, synomap


def test_help_imports_nothing_slow():
    code = "import sys, synomap.cli.group; print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert {"torch", "transformers", "numpy", "scipy", "rdflib", "flask", "matplotlib"}.isdisjoint(modules)
    assert "benchmark" in synomap("--help").stdout


@pytest.mark.slow
def test_stdout_holds_only_the_alignment_and_equals_the_file(tmp_path, tiny_bert, monkeypatch):
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)  # A run must also repeat itself on all cores.
    arguments = ("match", CLINIC, REGISTRY.as_uri(), "--model", tiny_bert, "--max-steps", "5")
    printed = synomap(*arguments)
    assert len(cells_as_melt_reads_them(printed.stdout.encode())) >= 10
    assert synomap(*arguments, "-o", tmp_path / "out.rdf").stdout == ""
    assert (tmp_path / "out.rdf").read_text() == printed.stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["missing.owl", REGISTRY], "Cannot read missing.owl"),
        ([CLINIC, "empty.owl"], "empty.owl is empty"),
        ([CLINIC, "cut.owl"], "Cannot parse cut.owl"),
        ([CLINIC, "https://example.org/o.owl"], "Download it"),
        pytest.param(
            [CLINIC, REGISTRY, "--model", "./no-model"], "Cannot load the model './no-model'", marks=pytest.mark.slow
        ),
        pytest.param([CLINIC, REGISTRY, "--device", "abacus"], "'abacus' is not available", marks=pytest.mark.slow),
        ([CLINIC, REGISTRY, "--input-alignment", REGISTRY], "no Alignment element"),
        ([CLINIC, REGISTRY, "--config", "typo.toml"], "unknown field `treshold`"),
        ([CLINIC, REGISTRY, "--config", "cut.owl"], "not TOML"),
        ([CLINIC, REGISTRY, "--threshold", "nan"], "threshold"),
        ([CLINIC, REGISTRY, "-o", "nowhere/out.rdf"], "Cannot write nowhere/out.rdf"),
        ([CLINIC, REGISTRY, "-o", "."], "it is a folder"),
        ([CLINIC, "out.rdf"], "is also an input"),
        ([CLINIC, REGISTRY, "--input-alignment", "out.rdf"], "is also an input"),
        ([CLINIC, REGISTRY, "--report", "out.rdf"], "is also another output"),
        ([CLINIC, "cut.owl", "--export", "cut.owl"], "is also an input"),
        ([CLINIC, REGISTRY, "--report", "nowhere/out.html"], "Cannot write nowhere/out.html"),
        ([CLINIC, REGISTRY, "-o", "out.csv"], "ends in .rdf, .sssom.tsv, .tsv"),
        ([CLINIC, REGISTRY, "--config", "prefixed.toml"], "labels.exact[0]"),
    ],
)
def test_bad_input_gives_one_message_and_spares_the_output(tmp_path, arguments, message):
    files = {
        "out.rdf": "precious",
        "empty.owl": "",
        "cut.owl": REGISTRY.read_text()[:2000],
        "typo.toml": "treshold = 1",
        "prefixed.toml": 'labels.exact = ["skos:altLabel"]',
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    output = [] if "-o" in arguments else ["-o", "out.rdf"]
    done = synomap("match", *output, *arguments, cwd=tmp_path)
    assert (done.returncode, done.stdout, len(done.stderr.splitlines())) == (2, "", 1), done.stderr
    assert message in done.stderr
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == files


@pytest.mark.slow
def test_options_override_the_config_file(tmp_path, tiny_bert):
    (config := tmp_path / "my.toml").write_text("\ufeffthreshold = 0.0\r\n")
    arguments = ("match", CLINIC, REGISTRY, "--preset", "edit-similarity", "--model", tiny_bert, "--config", config)
    loose, strict = (synomap(*arguments, *more).stdout.encode() for more in ([], ["--threshold", "1"]))
    assert cells_as_melt_reads_them(strict) < cells_as_melt_reads_them(loose)


def test_evaluate_follows_melts_rules(tmp_path):
    reference = [row("a", "a"), row("b", "b"), row("c", "c"), row("d", "d"), row("u", "u", "?")]
    found = [row("a", "a", confidence=0.1), row("b", "b", "<"), row("u", "u", ">"), row("x", "y")]
    for name, rows in (("found.rdf", found), ("reference.rdf", reference)):
        write_alignment(Alignment(rows), tmp_path / name)
    score = json.loads(synomap("evaluate", "found.rdf", "reference.rdf", "--json", cwd=tmp_path).stdout)
    assert score == {"precision": 1 / 3, "recall": 1 / 4, "f1": 2 / 7, "hits": 1, "predicted": 3, "expected": 4}
    assert synomap("evaluate", REFERENCE, REFERENCE).stdout.startswith("P 1.000  R 1.000  F1 1.000")
