"""A run's outputs: their names, and replacing them together."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

import synomap
from alignment_format import InputError
from alignment_format.files import write_together
from tests.support import CLINIC, REGISTRY

NAMES = {"output": "out.rdf", "export": "out.sssom.tsv", "report": "out.html"}
MATCH = [sys.executable, "-m", "synomap", "match", CLINIC, REGISTRY, "--preset", "fast"]


def contents(folder):
    return {path.name: path.read_text() for path in folder.iterdir()}


@pytest.mark.parametrize(
    ("option", "name"),
    [
        *(("output", f"x.{suffix}") for suffix in ("ttl", "json", "sssom.tsv.gz", "rdf.zip", "HTML")),
        ("export", "x.rdf"),
        ("export", "x.csv"),
        ("report", "x.tsv"),
    ],
)
def test_a_name_that_promises_another_format_is_refused(tmp_path, option, name):
    with pytest.raises(InputError, match="Give a name that ends in"):
        synomap.match(CLINIC, REGISTRY, preset="fast", **{option: tmp_path / name})
    assert not contents(tmp_path)


@pytest.mark.parametrize("call", ["fsync", "replace"])
@pytest.mark.parametrize("failing", [0, 1, 2])
@pytest.mark.parametrize("error", [OSError(28, "No space left on device"), KeyboardInterrupt()])
def test_if_one_output_fails_all_stay_as_they_were(tmp_path, monkeypatch, call, failing, error):
    for name in list(NAMES.values())[::2]:
        (tmp_path / name).write_text("old")
    before, real, calls = contents(tmp_path), getattr(os, call), iter(range(99))

    def faulty(*arguments):
        if next(calls) == failing:
            raise error
        return real(*arguments)

    monkeypatch.setattr(os, call, faulty)
    with pytest.raises((InputError, KeyboardInterrupt)):
        synomap.match(CLINIC, REGISTRY, preset="fast", **{option: tmp_path / name for option, name in NAMES.items()})
    assert contents(tmp_path) == before


def test_a_folder_is_one_of_the_outputs(tmp_path):
    with pytest.raises(OSError, match="No space left"):
        write_together([(tmp_path / "model", Path.mkdir), (Path("/dev/full"), b"x")])
    assert not contents(tmp_path)


def test_a_full_stdout_leaves_the_other_outputs_alone(tmp_path):
    with Path("/dev/full").open("wb") as full:
        done = subprocess.run(
            [*MATCH, "--export", tmp_path / "x.tsv"], stdout=full, stderr=subprocess.PIPE, check=False
        )
    assert (done.returncode, b"No space left" in done.stderr, contents(tmp_path)) == (1, True, {})


def test_dev_stdout_appends_to_a_log(tmp_path):
    (log := tmp_path / "log").write_text("before\n")
    with log.open("ab") as stream:
        subprocess.run([*MATCH, "-o", "/dev/stdout"], stdout=stream, check=True)
    assert log.read_text().startswith("before\n<?xml")


@pytest.mark.parametrize("option", ["output", "report", "export"])
def test_a_loop_of_links_gives_a_message(tmp_path, option):
    (loop := tmp_path / "loop").symlink_to(loop)
    with pytest.raises(InputError, match="Too many levels of symbolic links"):
        synomap.match(CLINIC, REGISTRY, preset="fast", **{option: loop})
