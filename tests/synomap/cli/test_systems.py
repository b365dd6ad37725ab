"""The commands on a system that lacks Unix's calls, or memory, or the newest torch."""

import os
import subprocess
import sys

import pytest

from alignment_format import read_alignment
from alignment_format.files import local_path
from benchmarks.serving.harness import form, multipart, serving
from tests.oaei_wrapper.cases import example_case, table
from tests.support import CLINIC, REFERENCE, REGISTRY, ROOT, cells_as_melt_reads_them, synomap

FAST = (CLINIC, REGISTRY, "--preset", "fast")


@pytest.fixture
def without_unix(monkeypatch, tmp_path):
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join([str(ROOT / "tests/synomap/cli/without_unix"), str(ROOT)]))
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("code", ["import resource", "import os; os.getuid", "from signal import SIGKILL"])
def test_the_unix_names_are_hidden(without_unix, code):
    command = [sys.executable, "-c", f"exec({code!r}, {{'__name__': 'matcher.any'}})"]
    assert subprocess.run(command, capture_output=True, check=False).returncode == 1


@pytest.mark.slow
def test_commands_need_no_unix_call(without_unix, tmp_path, tiny_bert):
    pair = next(iter(read_alignment(REFERENCE)))
    (tmp_path / "pools.tsv").write_text(f"SrcEntity\tTgtCandidates\n{pair.source}\t{[pair.target]}\n")
    outputs = ("-o", "a.rdf", "--report", "a.html", "--export", "a.sssom.tsv", "--work-dir", "work")
    for command in [
        ("match", CLINIC, REGISTRY, "--model", tiny_bert, "--max-steps", "2", *outputs),
        ("evaluate", "a.rdf", REFERENCE),
        ("repair", CLINIC, REGISTRY, "a.rdf", "-o", "b.rdf"),
        ("rank", *FAST, "pools.tsv", "-o", "ranked.tsv"),
        ("benchmark", example_case(tmp_path / "case"), "--preset", "fast"),
        ("explain", *FAST, pair.source, pair.target),
        ("melt", *FAST),
    ]:
        done = synomap(*command)
        assert done.returncode == 0, done.stderr
    assert read_alignment(local_path(done.stdout.strip())) == read_alignment(tmp_path / "results/case.rdf")
    (result,) = table(tmp_path / "results/results.csv")
    assert int(result["peak_mb"]) > 10


def test_the_server_needs_no_unix_call(without_unix):
    with serving("--preset", "string-match", "--allow-dir", CLINIC.parent) as server:
        uploaded, named = (server.send(encode(source=CLINIC, target=REGISTRY)) for encode in (multipart, form))
        assert local_path(named.text).read_bytes() == uploaded.body
    assert len(cells_as_melt_reads_them(uploaded.body)) >= 10


@pytest.mark.parametrize(
    ("module", "name", "allocation", "arguments"),
    [
        ("os", "fsync", "bytearray(2**60)", ("match", *FAST, "-o", "out.rdf")),
        ("numpy", "argsort", "numpy.empty(2**60, bool)", ("melt", *FAST, "--results-dir", ".")),
        ("lxml.etree", "XMLPullParser", "bytearray(2**60)", ("evaluate", REFERENCE, REFERENCE)),
        ("torch", "manual_seed", "torch.empty(2**58)", ("match", CLINIC, REGISTRY, "--preset", "paper")),
    ],
)
def test_a_lack_of_memory_gives_one_message(tmp_path, module, name, allocation, arguments):
    code = f"import {module}, synomap.cli; {module}.{name} = lambda *_, **__: {allocation}; synomap.cli.main()"
    environment = os.environ | {"PYTHONPATH": str(ROOT)}
    done = subprocess.run(
        [sys.executable, "-c", code, *arguments], capture_output=True, text=True, cwd=tmp_path, env=environment
    )
    assert (done.returncode, "Traceback" in done.stderr, list(tmp_path.iterdir())) == (1, False, [])
    assert done.stderr.splitlines()[-1].startswith("Error: The command ran out of memory. Give it more")
