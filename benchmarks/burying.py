"""F1 on tasks that are buried in a large, unrelated ontology, a random half of which is added to each side.

A pair of an original class and a class of the filler is false, and pairs within the filler are left out.
"""

import tempfile
from collections.abc import Set
from dataclasses import replace
from pathlib import Path

import click

import synomap
from alignment_format import Alignment
from benchmarks.resizing import shuffled_classes, write_buried
from oaei_wrapper.scoring import Reference, Score
from oaei_wrapper.track import Case


def buried_score(found: Alignment, reference: Reference, filler: Set[str]) -> Score:
    score = reference.score(c for c in found if c.source not in filler and c.target not in filler)
    return replace(score, predicted=score.predicted + sum((c.source in filler) != (c.target in filler) for c in found))


@click.command(help=__doc__)
@click.argument("filler", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.argument("tasks", nargs=-1, required=True, type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--preset", "presets", multiple=True, default=["fast", "default"], show_default=True)
def main(filler: Path, tasks: tuple[Path, ...], presets: tuple[str, ...]) -> None:
    iris = shuffled_classes(filler)
    for case in map(Case, tasks):
        with tempfile.TemporaryDirectory() as folder:
            buried, reference = Case(Path(folder)), case.reference()
            write_buried(case.source, filler, set(iris[::2]), buried.source)
            write_buried(case.target, filler, set(iris[1::2]), buried.target)
            for preset in presets:
                plain = reference.score(synomap.match(case.source, case.target, preset=preset))
                score = buried_score(synomap.match(buried.source, buried.target, preset=preset), reference, set(iris))
                figures = f"P {score.precision:.3f}, R {score.recall:.3f}, F1 {score.f1:.3f}"
                click.echo(f"{case.name}, {preset}: plain F1 {plain.f1:.3f}; buried {figures}")


if __name__ == "__main__":
    main()
