"""The package works when it is installed, away from the checkout."""

import os
import subprocess
import sys

import pytest

from tests.support import CLINIC, REGISTRY, ROOT, cells_as_melt_reads_them


def pip(*arguments):
    subprocess.run([sys.executable, "-m", "pip", "--quiet", *arguments, "--no-deps"], check=True)


@pytest.mark.network
@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="needs a git checkout")
@pytest.mark.parametrize("route", ["wheel", "git"])
def test_an_installed_copy_runs_a_match(tmp_path, route):
    package = f"git+{ROOT.as_uri()}"
    if route == "wheel":
        pip("wheel", package, "--wheel-dir", tmp_path)
        (package,) = tmp_path.glob("synomap-*.whl")
    pip("install", package, "--target", site := tmp_path / "site")
    environment = {**os.environ, "PYTHONPATH": str(site), "PYTHONVERBOSE": "1"}
    command = [site / "bin/synomap", "match", CLINIC, REGISTRY, "--device", "cpu"]
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, check=True)
    assert len(cells_as_melt_reads_them(done.stdout)) >= 10
    # The development install would supply any module that the package lacks.
    for name in ("synomap", "oaei_wrapper", "matcher", "alignment_format"):
        assert f"{ROOT / name}/".encode() not in done.stderr
