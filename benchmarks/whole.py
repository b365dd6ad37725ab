"""Time and memory of each job on a task of whole ontologies. Use a quiet machine."""

import tempfile
from pathlib import Path

import click

from alignment_format import read_alignment
from benchmarks.measuring import SYNOMAP, cost_of
from oaei_wrapper.track import Case


@click.command(help=__doc__)
@click.argument("task", type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path))
@click.argument("terms", type=click.Path(exists=True, dir_okay=False, resolve_path=True, path_type=Path))
def main(task: Path, terms: Path) -> None:
    case = Case(task)
    jobs: dict[str, list[str | Path]] = {
        "`match`": ["match", case.source, case.target],
        "`match --subsumptions`": ["match", case.source, case.target, "--subsumptions"],
        "`lookup` in the source": ["lookup", terms, case.source],
        "`lookup` in the target": ["lookup", terms, case.target],
    }
    with tempfile.TemporaryDirectory() as folder:
        # The results are read only afterwards, as this process's own peak would count as each command's least.
        outputs = [Path(folder, f"{i}.tsv") for i in range(len(jobs))]
        costs = [cost_of([*SYNOMAP, *job, "-o", output]) for job, output in zip(jobs.values(), outputs, strict=True)]
        click.echo("| Command | Seconds | Peak MB | Mappings | Recall |\n|---|--:|--:|--:|--:|")
        for name, cost, output in zip(jobs, costs, outputs, strict=True):
            found = read_alignment(output) if name.startswith("`match") else None
            scored = f"{len(found):,} | {case.reference().score(found).recall:.3f}" if found else "|"
            click.echo(f"| {name} | {cost.seconds:.0f} | {cost.peak_mb:,} | {scored} |")


if __name__ == "__main__":
    main()
