"""MELT's command-line route, its local tracks' parameters, and the results that it gets as URLs."""

import os
import re
import shutil
import tempfile
import time

import pytest

from alignment_format import Alignment, InputError, read_alignment, write_alignment
from alignment_format.files import local_path
from benchmarks.serving.harness import eventually, serving
from oaei_wrapper.results import Results
from tests.support import CLINIC, REFERENCE, REGISTRY, ROOT, cells_as_melt_reads_them, ontology, row, synomap

NO_CLASSES = "http://oaei.ontologymatching.org/matchingClasses: false"


def as_melt_fills_it(**files):
    """The documented template's arguments, with Java's one-slash URLs."""
    (template,) = re.findall(r"^synomap (melt \$.*)", (ROOT / "docs/oaei.md").read_text(), re.MULTILINE)
    for name, path in files.items():
        template = template.replace(f"${{{name}}}", path.as_uri().replace("///", "/"))
    return re.sub(r"\$\[(.*?)\]", lambda scope: "" if "${" in scope[1] else scope[1], template).split()


@pytest.mark.parametrize(
    ("given", "expected"), [([], "x"), (["inputAlignment"], "xy"), (["parameters"], ""), (["empty"], "x")]
)
def test_the_documented_template_prints_the_results_url(tmp_path, given, expected):
    (case := tmp_path / "my case").mkdir()
    source, target = (ontology(case / f"{side}.ttl", {"x": "heart", "y": side}) for side in "ab")
    write_alignment(Alignment([row("y", "y")]), case / "inputAlignment")
    (case / "parameters").write_text(NO_CLASSES)
    (case / "empty").touch()
    optional = {name: case / name for name in given}
    if "empty" in given:
        optional = dict.fromkeys(("inputAlignment", "parameters"), case / "empty")
    arguments = as_melt_fills_it(source=source, target=target, **optional)
    (url,) = synomap(*arguments, "--preset", "string-match", "--results-dir", case / "kept").stdout.splitlines()
    assert url.startswith(f"{case.as_uri()}/kept/")
    assert cells_as_melt_reads_them(local_path(url).read_bytes()) == {row(c, c).cell[:2] for c in expected}


def test_a_failed_command_prints_no_url(tmp_path):
    done = synomap("melt", CLINIC.as_uri(), (tmp_path / "missing").as_uri(), "--results-dir", tmp_path)
    assert (done.returncode, done.stdout, list(tmp_path.iterdir())) == (2, "", [])


def test_a_tracks_parameters_are_honoured(tmp_path):
    cases = {"bad": "threshold: high", "off": NO_CLASSES, "picked": '{"preset": "string-match"}'}
    for name, parameters in cases.items():
        (case := tmp_path / "track" / name).mkdir(parents=True)
        for file, path in {"source": CLINIC, "target": REGISTRY, "reference": REFERENCE}.items():
            shutil.copy(path, case / f"{file}.rdf")
        (case / "parameters.rdf").write_text(parameters)
    done = synomap("benchmark", tmp_path / "track", "--preset", "paper", "--model", "./no-model", "-o", tmp_path)
    assert re.search(r"bad +failed: In .*parameters.rdf.*`threshold`", done.stdout)
    assert len(read_alignment(tmp_path / "off.rdf")) == 0
    assert len(read_alignment(tmp_path / "picked.rdf")) >= 10


def test_the_server_deletes_its_results_after_a_day_and_nothing_else(tmp_path):
    old, young = (local_path(Results(tmp_path).keep(b"<a/>")) for _ in range(2))
    (foreign := tmp_path / "synomap-mine.rdf").touch()
    for path, hours in ((old, 24.1), (young, 23.9), (foreign, 99)):
        os.utime(path, (then := time.time() - hours * 3600, then))
    with serving("--results-dir", tmp_path):
        eventually(lambda: not old.exists())
    assert set(tmp_path.iterdir()) == {young, foreign}


def test_the_default_results_folder_must_be_our_own(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    Results().folder.symlink_to(tmp_path)
    with pytest.raises(InputError, match="--results-dir"):
        Results().keep(b"<a/>")
