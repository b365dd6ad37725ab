"""How well terms are looked up and, beside text2term, how fast.

TRACK has a folder for each task, with ontology.rdf and answers.tsv. Every second term was in the fit of the weights, so
the other half is also scored alone.
"""

import csv
import logging
import random
import shutil
import statistics
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

import click
import numpy as np

import synomap
from benchmarks.measuring import SYNOMAP, cost_of
from matcher.ontology import read_ontology

_PRESETS = ("fast", "default")
_SURE = 0.9
_TEXT2TERM = """
import os, sys, text2term
terms, ontology, folder, step = sys.argv[1:]
os.chdir(folder)
if step == "cache":
    text2term.cache_ontology(ontology, "O")
else:
    warm = step == "warm"
    lines = open(terms, encoding="utf-8").read().splitlines()
    text2term.map_terms(lines, "O" if warm else ontology, use_cache=warm, max_mappings=5).to_csv("answers.csv")
"""


def answers_of(task: Path) -> dict[str, list[str]]:
    rows = csv.DictReader((task / "answers.tsv").read_text("utf-8").splitlines(), delimiter="\t")
    return {row["term"]: row["answers"].split("|") for row in rows}


def accuracy(task: Path, preset: str) -> str:
    """A row of the table."""
    answers, index = answers_of(task), synomap.Index(task / "ontology.rdf", preset=preset)
    terms, is_right, confidence = list(answers), np.zeros((len(answers), 5), bool), np.zeros(len(answers))
    for hit in index.lookup(terms):
        is_right[hit.row, hit.rank - 1] = hit.iri in answers[terms[hit.row]]
        confidence[hit.row] = max(confidence[hit.row], hit.confidence)
    first, is_sure, seconds = is_right[:, 0], confidence > _SURE, []
    for term in terms[:200]:
        started = time.perf_counter()
        index.lookup([term])
        seconds.append(time.perf_counter() - started)
    shares = first, first[1::2], is_right.any(axis=1), first[is_sure], is_sure[first]
    times = f"{1000 * statistics.median(seconds):.0f}; {1000 * np.quantile(seconds, 0.95):.0f}"
    return f"| {task.name} | `{preset}` | {' | '.join(f'{each.mean():.3f}' for each in shares)} | {times} |"


def distinct_terms(tasks: Sequence[Path], count: int) -> list[str]:
    """The tasks' own terms, and then the labels of their ontologies, some with a word left out."""
    rng, terms = random.Random(0), [term for task in tasks for term in answers_of(task)]
    labels = [each.text for task in tasks for own in read_ontology(task / "ontology.rdf").labels for each in own]
    for each in (terms, labels):
        rng.shuffle(each)
    shortened = (
        " ".join(words[: len(words) - (len(words) > 2 and rng.random() < 0.5)]) for words in map(str.split, labels)
    )
    return list(dict.fromkeys(["term", *terms, *shortened]))[1 : count + 1]


def speeds(tasks: Sequence[Path], sizes: Sequence[int], python: Path, folder: Path) -> None:
    """Time whole commands, in the first task's ontology."""
    ontology, terms, pool = (
        tasks[0].absolute() / "ontology.rdf",
        folder / "terms.txt",
        distinct_terms(tasks, max(sizes)),
    )
    cost_of([*SYNOMAP, "index", ontology, "-o", folder / "index"])
    cost_of([python, "-c", _TEXT2TERM, terms, ontology, folder, "cache"])
    click.echo("\n| Terms | Cache | text2term, s | `fast`, s | Times as fast | `default`, s | Times as fast |")
    click.echo("|---" * 7 + "|")
    for size in sizes:
        terms.write_text("\n".join(pool[:size]), "utf-8")
        for cache, source in (("cold", ontology), ("warm", folder / "index")):
            peer = cost_of([python, "-c", _TEXT2TERM, terms, ontology, folder, cache]).seconds
            ours = (
                cost_of([*SYNOMAP, "lookup", terms, source, "--preset", x, "-o", folder / "a.tsv"]) for x in _PRESETS
            )
            cells = " | ".join(f"{each.seconds:.1f} | {peer / each.seconds:.1f}" for each in ours)
            click.echo(f"| {len(pool[:size]):,} | {cache} | {peer:.1f} | {cells} |")


@click.command(help=__doc__)
@click.argument("track", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--text2term", "python", metavar="PYTHON", help="Time lookups beside it, by a Python that has it.")
@click.option("--size", "sizes", multiple=True, type=int, default=(10, 1000, 100_000), help="Repeatable.")
def main(track: Path, python: str | None, sizes: tuple[int, ...]) -> None:
    logging.disable(logging.WARNING)
    tasks = sorted(each.parent for each in track.glob("*/answers.tsv"))
    if python:
        with tempfile.TemporaryDirectory() as folder:
            speeds(tasks, sizes, Path(shutil.which(python) or python).absolute(), Path(folder))
        return
    click.echo(
        "| Task | Preset | Top 1 | Top 1, the half not fitted on | Top 5 | Right, of those above .9 | "
        f"Above .9, of the right | One query, ms: median; 95th centile |\n{'|---' * 8}|"
    )
    for task in tasks:
        for preset in _PRESETS:
            click.echo(accuracy(task, preset))


if __name__ == "__main__":
    main()
