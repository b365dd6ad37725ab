"""Benchmark tasks and their results."""

import csv
import shutil

from tests.support import CLINIC, REFERENCE, REGISTRY


def example_case(folder):
    folder.mkdir(parents=True)
    for path, name in ((CLINIC, "source"), (REGISTRY, "target"), (REFERENCE, "reference")):
        shutil.copy(path, folder / f"{name}.rdf")
    return folder


def table(path):
    return list(csv.DictReader(path.read_text().splitlines()))
