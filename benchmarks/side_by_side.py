"""Time and score synomap beside a peer on every task of a track, in one run.

Each figure is for a whole command, start-up included, so use a quiet machine.
"""

import shlex
import statistics
from dataclasses import dataclass
from pathlib import Path

import click
from matplotlib.figure import Figure

from alignment_format import read_alignment
from benchmarks.measuring import SYNOMAP, cost_of
from oaei_wrapper.track import Case, find_cases


@dataclass(frozen=True)
class Run:
    f1: float
    seconds: float
    peak_mb: int


def measure(command: str, case: Case, output: Path) -> Run:
    arguments = [part.format(source=case.source, target=case.target, output=output) for part in shlex.split(command)]
    cost = cost_of(arguments)
    return Run(case.reference().score(read_alignment(output)).f1, *cost)


def table(runs: dict[str, dict[str, Run]], peer: str) -> str:
    """Markdown, with each system's speed as a multiple of the peer's."""
    tasks = list(runs[peer])
    rows = [["Task"], ["---"], *([task] for task in tasks), ["mean (geometric for speed)"]]
    for system, results in runs.items():
        speeds = [runs[peer][task].seconds / results[task].seconds for task in tasks]
        columns = [
            [
                f"{system} F1",
                "--:",
                *(f"{r.f1:.3f}" for r in results.values()),
                f"{statistics.mean(r.f1 for r in results.values()):.3f}",
            ],
            ["s", "--:", *(f"{r.seconds:.1f}" for r in results.values()), ""],
            ["MB", "--:", *(str(r.peak_mb) for r in results.values()), ""],
        ]
        if system != peer:
            columns.append(
                ["speed", "--:", *(f"{speed:.1f}x" for speed in [*speeds, statistics.geometric_mean(speeds)])]
            )
        for row, cells in zip(rows, zip(*columns, strict=True), strict=True):
            row.extend(cells)
    return "".join(f"| {' | '.join(row)} |\n" for row in rows)


def plot(runs: dict[str, dict[str, Run]], path: Path) -> None:
    figure = Figure((8, 4.4), layout="constrained")
    axes = figure.add_subplot(xscale="log", xlabel="seconds for the whole command", ylabel="F1")
    for task in next(iter(runs.values())):
        points = [(results[task].seconds, results[task].f1) for results in runs.values()]
        (line,) = axes.plot(*zip(*points, strict=True), linewidth=1, alpha=0.6, label=task)
        for point, marker in zip(points, "Xos^v", strict=False):
            axes.plot(*point, marker, color=line.get_color())
    for system, marker in zip(runs, "Xos^v", strict=False):
        axes.plot([], [], marker, color="black", label=system)
    axes.xaxis.set_major_formatter("{x:g}")
    axes.grid(alpha=0.25)
    figure.legend(loc="outside right center", frameon=False)
    figure.savefig(path, dpi=110)


@click.command(help=__doc__)
@click.argument("track", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--peer", required=True, help="The peer's command, with {source}, {target} and {output}.")
@click.option("--peer-name", default="peer")
@click.option("--preset", "presets", multiple=True, default=["fast", "default"], help="Up to four.")
@click.option("-o", "--output", type=Path, default="results", help="For the alignments, the table and the picture.")
def main(track: Path, peer: str, peer_name: str, presets: tuple[str, ...], output: Path) -> None:
    match = f"{shlex.join(SYNOMAP)} match {{source}} {{target}} -o {{output}} --preset"
    commands = {peer_name: peer} | {preset: f"{match} {preset}" for preset in presets}
    runs: dict[str, dict[str, Run]] = {system: {} for system in commands}
    output.mkdir(parents=True, exist_ok=True)
    for case in find_cases(track):
        for system, command in commands.items():
            runs[system][case.name] = run = measure(command, case, output / f"{case.name}.{system}.rdf")
            click.echo(f"{case.name}, {system}: {run}", err=True)
    (output / "side-by-side.md").write_text(table(runs, peer_name))
    plot(runs, output / "side-by-side.png")
    click.echo(table(runs, peer_name))


if __name__ == "__main__":
    main()
