"""F1 on every task of a track with one part of a preset taken out at a time."""

import statistics
import time
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from matcher.curation.alignment import align
from matcher.settings import PRESETS, Settings
from matcher.task import load_task
from oaei_wrapper.track import find_cases


def variants(settings: Settings) -> dict[str, dict[str, Any]]:
    optional = ("self-training", "extension", "structure", "bert-judge", "repair")
    return {
        "as it is": {},
        **{
            f"without {name}": {"stages": [s for s in settings.stages if s != name]}
            for name in optional
            if name in settings.stages
        },
        "approximate search": {"encoder": {"max_exact_pairs": 0}},
        "shipped weights alone": {"scorer": {"shrinkage": 1e6}},
    }


@click.command(help=__doc__)
@click.argument("track", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--preset", type=click.Choice(["fast", "default"]), default="fast")
def main(track: Path, preset: str) -> None:
    cases, settings = find_cases(track), PRESETS[preset]
    tasks = [(load_task(case.source, case.target, settings), case.reference()) for case in cases]
    click.echo(
        f"| `{preset}` | {' | '.join(case.name for case in cases)} | mean | CPU s |\n|---|{'--:|' * (len(cases) + 2)}"
    )
    for name, changes in variants(settings).items():
        started = time.process_time()
        f1 = [reference.score(align(replace(task, settings=settings.changed(changes)))).f1 for task, reference in tasks]
        figures = " | ".join(f"{value:.3f}" for value in f1)
        click.echo(f"| {name} | {figures} | {statistics.mean(f1):.4f} | {time.process_time() - started:.0f} |")


if __name__ == "__main__":
    main()
