"""Write the alignments by which placing under broader classes is scored: of each task as it is, and flattened.

The flattened task has no hierarchy in its source.
"""

import logging
from dataclasses import replace
from pathlib import Path

import click

from matcher.curation.alignment import align
from matcher.settings import load_settings
from matcher.task import load_task
from oaei_wrapper.track import Case


@click.command(help=__doc__)
@click.argument("tasks", nargs=-1, required=True, type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("-o", "--output", type=Path, required=True, help="The folder for TASK.rdf and TASK.flat.rdf.")
def main(tasks: tuple[Path, ...], output: Path) -> None:
    logging.disable(logging.WARNING)
    output.mkdir(parents=True, exist_ok=True)
    for case in map(Case, tasks):
        task = load_task(case.source, case.target, load_settings().changed({"subsumptions": True}))
        align(task).write(output / f"{case.name}.rdf")
        align(replace(task, source=replace(task.source, is_a=task.source.is_a[:0]))).write(
            output / f"{case.name}.flat.rdf"
        )


if __name__ == "__main__":
    main()
