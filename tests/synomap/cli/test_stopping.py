"""How the real command ends: on a signal, with nowhere to write, or when it would lose an input."""

import os
import signal
import subprocess
import sys

import psutil
import pytest

from benchmarks.serving.harness import eventually
from tests.support import CLINIC, REFERENCE, REGISTRY, started, synomap, turtle

FAST = ("match", CLINIC, REGISTRY, "--preset", "fast")


def stopped(process, number=signal.SIGINT):
    """Signal the whole group, as a terminal does, and return what was printed."""
    children = psutil.Process(process.pid).children(recursive=True)
    os.killpg(process.pid, number)
    printed, log = process.communicate(timeout=60)
    assert (process.returncode, "Traceback" in log, log.split()[-1]) == (1, False, "Stopped."), log
    eventually(lambda: all(not each.is_running() or each.status() == psutil.STATUS_ZOMBIE for each in children))
    return printed


@pytest.mark.skipif(sys.platform != "linux", reason="looks at the loaded libraries")
@pytest.mark.parametrize("library", ["msgspec", "libtorch"])
def test_ctrl_c_during_an_import(tmp_path, tiny_bert, library):
    with started("match", CLINIC, REGISTRY, "--model", tiny_bert, "-o", "out.rdf", cwd=tmp_path) as process:
        eventually(lambda: any(library in each.path for each in psutil.Process(process.pid).memory_maps()))
        assert (stopped(process), list(tmp_path.iterdir())) == ("", [])


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_in_a_long_native_call_ends_it_and_removes_the_draft(tmp_path, number):
    code = """if True:
        import hashlib, os
        from synomap.cli import main
        os.fsync = lambda _: print(flush=True) or hashlib.pbkdf2_hmac("sha256", b"", b"", 2**31 - 1)
        main()
    """
    (tmp_path / "out.rdf").write_text("precious")
    with started(*FAST, "-o", "out.rdf", program=["-c", code], cwd=tmp_path) as process:
        process.stdout.readline()
        assert len(list(tmp_path.iterdir())) == 2
        stopped(process, number)
    assert {each.name: each.read_text() for each in tmp_path.iterdir()} == {"out.rdf": "precious"}


def test_ctrl_c_ends_a_benchmarks_worker(tmp_path, tiny_bert):
    (task := tmp_path / "task").mkdir()
    for name, file in {"source": CLINIC, "target": REGISTRY, "reference": REFERENCE}.items():
        (task / f"{name}.rdf").write_bytes(file.read_bytes())
    with started("benchmark", task, "--model", tiny_bert, cwd=tmp_path) as process:
        next(line for line in process.stderr if line.startswith("Task"))
        children = psutil.Process(process.pid).children
        eventually(lambda: any("numpy" in each.path for child in children() for each in child.memory_maps()))
        stopped(process)
    assert not list((tmp_path / "results").iterdir())


@pytest.mark.skipif(not os.access("/dev/full", os.W_OK), reason="needs /dev/full")
@pytest.mark.parametrize(
    ("arguments", "redirection", "cause"),
    [
        (FAST, ">/dev/full", "No space left"),
        (FAST, "-o /dev/full", "No space left"),
        (FAST, ">&-", "stdout is closed"),
        (("evaluate", REFERENCE, REFERENCE), ">/dev/full", "No space left"),
        (("--help",), ">&-", "stdout is closed"),
    ],
)
def test_an_output_that_cannot_be_written_gives_one_message(arguments, redirection, cause):
    command = ["sh", "-c", f'"$@" {redirection}', "sh", sys.executable, "-m", "synomap", *arguments]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert (done.returncode, "Traceback" in done.stderr, "Wrote" in done.stderr) == (1, False, False)
    assert cause in done.stderr.splitlines()[-1]


def test_a_reader_that_has_gone_ends_the_command_quietly():
    with started(*FAST) as process:
        process.stdout.close()
        log = process.stderr.read()
        assert (process.wait(), "Error" in log, "Wrote" in log) == (1, False, False)


@pytest.mark.parametrize("command", ["match", "rank", "repair"])
def test_no_command_replaces_an_import(tmp_path, command):
    imported = turtle(tmp_path / "part.ttl", ":a a owl:Class .")
    source = turtle(tmp_path / "a.ttl", f":o a owl:Ontology ; owl:imports <{imported.as_uri()}> . :b a owl:Class .")
    (pools := tmp_path / "pools.tsv").write_text("SrcEntity\tTgtCandidates\nurn:a\t['urn:b']\n")
    before, third = imported.read_text(), {"match": [], "rank": [pools], "repair": [REFERENCE]}[command]
    done = synomap(command, source, REGISTRY, *third, "-o", imported)
    assert (done.returncode, "is also an input" in done.stderr, imported.read_text()) == (2, True, before)


def test_no_command_replaces_a_file_of_the_model(tiny_bert):
    done = synomap("match", CLINIC, REGISTRY, "--model", tiny_bert, "--report", tiny_bert / "config.json")
    assert (done.returncode, "is also an input" in done.stderr) == (2, True)
