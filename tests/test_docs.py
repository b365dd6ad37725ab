"""The manual's examples run, and its links lead somewhere."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from benchmarks import figures
from tests.support import CLINIC, REGISTRY, ROOT

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE)


def without_decimals(text):
    """Processors round differently, so a confidence may differ from the manual's."""
    return re.sub(r"\b[01]\.\d+", "0.5", text)


@pytest.mark.parametrize("page", [x for x in PAGES if blocks(x, "console") + blocks(x, "python")], ids=lambda x: x.name)
def test_the_examples_run_and_print_what_is_shown(page, tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    for example, name in ((CLINIC, "doid.obo"), (REGISTRY, "ordo.owl")):
        shutil.copy(example, tmp_path / name)
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    steps = [each.splitlines() for block in blocks(page, "console") for each in re.split(r"(?m)^\$ ", block)[1:]]
    runs = [(["bash", "-o", "pipefail", "-c", command], shown) for command, *shown in steps]
    for arguments, shown in (*runs, *(([sys.executable, "-c", code], []) for code in blocks(page, "python"))):
        done = subprocess.run(arguments, cwd=tmp_path, env=environment, capture_output=True, encoding="utf-8")
        assert done.returncode == 0, done.stderr
        printed = without_decimals(done.stdout + done.stderr).splitlines()
        assert [line for line in shown if without_decimals(line) not in printed] == [], arguments[-1]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_a_file_and_a_heading(page):
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        path = page.parent / name if name else page
        assert path.exists(), name
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", path.read_text("utf-8"))
            assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings], name


def test_a_commands_tables_take_the_place_of_the_old_ones():
    page = figures.PAGE.read_text("utf-8")
    remade = figures.with_tables(page, "repair", "Reading...\n| new |\n|---|\nDone.\n")
    assert "```\n\n| new |\n|---|\n\n<!-- end -->" in remade
    assert figures.commands(remade) == figures.commands(page)
    assert figures.with_tables(remade, "repair", "") == figures.with_tables(page, "repair", "")
