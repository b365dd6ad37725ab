"""Seconds for each command and preset through each interface, start-up included. Use a quiet machine.

Python is a new interpreter that makes one call. HTTP is one upload to a server that is waiting.
"""

import random
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import click

from alignment_format import read_alignment
from benchmarks.measuring import SYNOMAP, cost_of
from benchmarks.serving.harness import multipart, serving
from matcher.ontology import read_ontology
from matcher.settings import PRESETS, Bert, Labels

_EXAMPLES = Path(__file__).parent.parent / "examples"
_MODEL = Bert().model
_CAPS = {"paper": {"max_steps": 20, "candidates": 1}}


class Row(NamedTuple):
    name: str
    command: list[Any]
    python: str = ""
    """The same as a call, where there is one."""
    served: list[str] | None = None
    """The options of a server that does the same."""


def rows(source: Path, target: Path, reference: Path, folder: Path) -> Iterator[Row]:
    inputs, written = (str(source), str(target)), str(folder / "out.rdf")

    def call(function: str, *arguments: object, **options: object) -> str:
        return f"synomap.{function}(*{arguments!r}, **{options!r})"

    for preset in PRESETS:
        options = {
            "preset": preset,
            **({} if preset in ("fast", "default") else {"model": _MODEL}),
            **_CAPS.get(preset, {}),
        }
        flags = [part for name, value in options.items() for part in (f"--{name.replace('_', '-')}", str(value))]
        command = ["match", *inputs, "-o", written, *flags]
        yield Row(f"`match`, `{preset}`", command, call("match", *inputs, output=written, **options), flags)
    yield Row(
        "`match`, subsumptions",
        ["match", *inputs, "-o", written, "--subsumptions"],
        call("match", *inputs, output=written, subsumptions=True),
        ["--subsumptions"],
    )
    fast, report, sssom = ["--preset", "fast"], str(folder / "out.html"), str(folder / "out.sssom.tsv")
    yield Row(
        "`match`, `fast`, SSSOM and report",
        ["match", *inputs, *fast, "-o", sssom, "--report", report],
        call("match", *inputs, preset="fast", output=sssom, report=report),
    )
    yield Row("`evaluate`", ["evaluate", sssom, reference], call("evaluate", sssom, str(reference)))
    yield Row("`repair`", ["repair", *inputs, sssom, "-o", written], call("repair", *inputs, sssom))
    entity, pools, pairs, task = _write_inputs(source, target, reference, folder)
    yield Row("`explain`, `fast`", ["explain", *inputs, entity, *fast], call("explain", *inputs, entity, preset="fast"))
    yield Row("`rank`, `fast`", ["rank", *inputs, pools, "-o", folder / "ranked.tsv", *fast])
    yield Row("`benchmark`, `fast`", ["benchmark", task, "-o", folder / "results", *fast])
    yield Row("`melt`, `fast`", ["melt", source.as_uri(), target.as_uri(), "--results-dir", folder, *fast])
    terms, index, answers = str(folder / "terms.txt"), str(folder / "index"), str(folder / "answers.tsv")
    yield Row("`index`", ["index", target, "-o", index], f"{call('Index', str(target))}.save({index + '-2'!r})")
    looked_up = f"{call('Index', index)}.lookup(__import__('pathlib').Path({terms!r}), output={answers!r})"
    yield Row("`lookup` in that index", ["lookup", terms, index, "-o", answers], looked_up)
    yield Row(
        "`match` of a table", ["match", terms, target, "-o", written], call("match", terms, str(target), output=written)
    )
    model = str(folder / "ubert")
    yield Row(
        "`pretrain`, 50 steps",
        ["pretrain", *inputs, "-o", model, "--max-steps", "50"],
        call("pretrain", list(inputs), f"{model}-2", max_steps=50),
    )
    asked = f"[line.split('\\t') for line in open({str(pairs)!r}, encoding='utf-8').read().splitlines()]"
    yield Row("`synonyms`", ["synonyms", model, pairs], f"synomap.score_synonyms({model!r}, {asked})")


def _write_inputs(source: Path, target: Path, reference: Path, folder: Path) -> tuple[str, Path, Path, Path]:
    """An entity to explain, and for each cell of the reference a pool to rank and a pair of names. Then a task."""
    left, right = (read_ontology(each, Labels()) for each in (source, target))
    names = {iri: each.name(i) for each in (left, right) for i, iri in enumerate(each.entities)}
    cells = [c for c in read_alignment(reference) if c.source in names and c.target in names]
    draw, pools, pairs, task = random.Random(0), folder / "pools.tsv", folder / "pairs.tsv", folder / "task"
    lines = (
        f"{c.source}\t{c.target}\t{(*draw.sample(right.entities, min(99, len(right))), c.target)}\n" for c in cells
    )
    pools.write_text("SrcEntity\tTgtEntity\tTgtCandidates\n" + "".join(lines), "utf-8")
    pairs.write_text("".join(f"{names[c.source]}\t{names[c.target]}\n" for c in cells), "utf-8")
    (folder / "terms.txt").write_text("".join(f"{names[c.source]}\n" for c in cells), "utf-8")
    task.mkdir()
    for name, file in {"source": source, "target": target, "reference": reference}.items():
        (task / f"{name}.rdf").symlink_to(file)
    return cells[0].source, pools, pairs, task


def seconds_over_http(source: Path, target: Path, options: list[str]) -> float:
    with serving(*options) as server:
        server.health()
        message, started = multipart(source=source, target=target), time.perf_counter()
        reply = server.send(message)
        if reply.status != 200:
            raise click.ClickException(f"The server answered {reply.status}: {reply.text}")
        return time.perf_counter() - started


def timings(source: Path, target: Path, reference: Path) -> Iterator[tuple[str, list[str]]]:
    with tempfile.TemporaryDirectory() as folder:
        for row in rows(source, target, reference, Path(folder)):
            seconds = [
                cost_of([*SYNOMAP, *row.command]).seconds,
                row.python and cost_of([sys.executable, "-c", f"import synomap; {row.python}"]).seconds,
                row.served and seconds_over_http(source, target, row.served),
            ]
            cells = [f"{each:.1f}" if each else "" for each in seconds]
            click.echo(f"{row.name}: {cells}", err=True)
            yield row.name, cells


@click.command(help=__doc__)
@click.argument("task", type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path))
def main(task: Path) -> None:
    tiny = dict(timings(_EXAMPLES / "clinic.ttl", _EXAMPLES / "registry.owl", _EXAMPLES / "reference.rdf"))
    medium = dict(timings(task / "source.rdf", task / "target.rdf", task / "reference.rdf"))
    click.echo(f"| | Tiny: command | Python | HTTP | {task.name}: command | Python | HTTP |\n|---|{'--:|' * 6}")
    for name, cells in tiny.items():
        click.echo(f"| {' | '.join([name, *cells, *medium[name]])} |")


if __name__ == "__main__":
    main()
