"""Time and memory on random shares of a huge task, and recall on all of it. Use a quiet machine."""

import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import click
from matplotlib.figure import Figure

from alignment_format import read_alignment
from benchmarks.measuring import SYNOMAP, Cost, cost_of
from benchmarks.resizing import write_cut
from oaei_wrapper.track import Case

_PERCENTS = (1, 3, 10, 30, 100)


def plot(costs: dict[str, dict[int, Cost]], path: Path) -> None:
    figure = Figure((8, 3.4), layout="constrained")
    for column, (axes, name) in enumerate(zip(figure.subplots(1, 2), ("seconds", "peak MB"), strict=True)):
        for preset, own in costs.items():
            axes.loglog(list(own), [cost[column] for cost in own.values()], "o-", label=preset)
        whole = next(iter(costs.values()))[100][column]
        axes.loglog([3, 100], [whole * 0.03, whole], ":", color="grey", label="in proportion")
        axes.set(xlabel="% of the classes on each side", ylabel=name, xticks=_PERCENTS)
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_formatter("{x:g}")
        axes.grid(alpha=0.25)
    axes.legend(frameon=False)
    figure.savefig(path, dpi=110)


@click.command(help=__doc__)
@click.argument("task", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--preset", "presets", multiple=True, default=["fast", "default"], show_default=True)
@click.option("-o", "--output", type=Path, default="results", help="For the alignments and the picture.")
def main(task: Path, presets: tuple[str, ...], output: Path) -> None:
    case, costs = Case(task), {preset: dict[int, Cost]() for preset in presets}
    output.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as folder:
        for percent in _PERCENTS:
            cut = case if percent == 100 else Case(Path(folder))
            if cut != case:
                with ProcessPoolExecutor(2) as pool:  # Elsewhere, so that its memory is not counted.
                    list(pool.map(write_cut, (case.source, case.target), [percent / 100] * 2, (cut.source, cut.target)))
            for preset in presets:
                result = ("-o", output / f"{case.name}.{preset}.rdf")
                cost = cost_of([*SYNOMAP, "match", cut.source, cut.target, "--preset", preset, *result])
                costs[preset][percent] = cost
                click.echo(f"{percent}%, {preset}: {cost.seconds:.1f} s, {cost.peak_mb} MB")
    for preset in presets:
        found = read_alignment(output / f"{case.name}.{preset}.rdf")
        click.echo(f"{preset}: {len(found)} mappings, recall {case.reference().score(found).recall:.3f}")
    plot(costs, output / "growth.png")


if __name__ == "__main__":
    main()
