"""F1 of `fast` and `default` on some tracks, as a mean over seeds. A task with `<` in its reference gets subsumptions.

A track may be followed by a colon and a part of some tasks' names, as in `split:small`.
"""

import logging
from dataclasses import astuple
from pathlib import Path

import click
import numpy as np

from matcher.curation.alignment import align
from matcher.runtime.arrays import Floats
from matcher.settings import load_settings
from matcher.task import load_task
from oaei_wrapper.track import Case, find_cases

_PRESETS = ("fast", "default")


def counts(case: Case, seeds: int) -> Floats:
    """An array of presets by seeds by hits, predicted and expected."""
    reference, found = case.reference(), []
    subsumptions = any(relation == "<" for *_, relation in reference.expected)
    for preset in _PRESETS:
        settings = (load_settings(preset).changed({"seed": i, "subsumptions": subsumptions}) for i in range(seeds))
        found.append([astuple(reference.score(align(load_task(case.source, case.target, x)))) for x in settings])
    return np.array(found, float)


def row(name: str, tasks: Floats) -> str:
    """The tasks' counts are summed, as in a micro average."""
    hits, predicted, expected = tasks.sum(axis=0).T
    measures = np.array([hits / np.maximum(predicted, 1), hits / expected, 2 * hits / (predicted + expected)])
    return f"| {name} | {' | '.join(f'{each:.3f}' for each in measures.mean(axis=1).T.ravel())} |"


@click.command(help=__doc__)
@click.argument("tracks", nargs=-1, required=True)
@click.option("--seeds", default=3, show_default=True)
@click.option("--each", is_flag=True, help="A row for each task and their mean F1, in place of the micro average.")
def main(tracks: tuple[str, ...], seeds: int, each: bool) -> None:
    logging.disable(logging.WARNING)
    click.echo(f"| | `fast`: P | R | F1 | `default`: P | R | F1 |\n|---|{'--:|' * 6}")
    for track in tracks:
        folder, _, part = track.partition(":")
        cases = [case for case in find_cases(Path(folder)) if part in case.name]
        name, found = f"{Path(folder).name} {part}".strip(), np.array([counts(case, seeds) for case in cases])
        if not each:
            click.echo(row(name, found))
            continue
        for case, own in zip(cases, found, strict=True):
            click.echo(row(case.name, own[None]))
        fast, default = (2 * found[..., 0] / found[..., 1:].sum(axis=-1)).mean(axis=(0, 2))
        click.echo(f"| {name}, mean | | | {fast:.4f} | | | {default:.4f} |")


if __name__ == "__main__":
    main()
