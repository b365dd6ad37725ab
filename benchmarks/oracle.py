"""F1 against questions, with the reference as the oracle, as the OAEI's interactive track measures it.

The simulated oracle errs at a set rate, and does not know where the reference is silent. Every question uses up the
budget, which is a share of the reference's size.
"""

import logging
import random
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

import click
import numpy as np

from alignment_format import Correspondence
from matcher.curation.alignment import align
from matcher.run.questions import Answer, Oracle, Question
from matcher.settings import load_settings
from matcher.task import load_task
from oaei_wrapper.scoring import Reference
from oaei_wrapper.track import find_cases


class Simulated(Oracle):
    name = "the reference"

    def __init__(self, reference: Reference, error_rate: float, share: float, seed: int = 0) -> None:
        self._reference, self._error_rate, self._rng = reference, error_rate, random.Random(seed)
        self.budget = round(share * len(reference.expected))

    def answers(self, questions: Sequence[Question]) -> Iterator[Answer]:
        for row in (Correspondence(each.source, each.target) for each in questions):
            errs = self._rng.random() < self._error_rate
            yield (row.cell in self._reference.expected) != errs if self._reference.counts(row) else None


def plot(shares: Sequence[float], means: dict[float, list[float]], path: Path) -> None:
    from matplotlib.figure import Figure

    axes = (figure := Figure((6, 3.6), layout="tight")).subplots()
    for rate, own in means.items():
        axes.plot([100 * each for each in shares], own, marker="o", label=f"{rate:.0%} of answers wrong")
    axes.set(xlabel="Questions, as a percentage of the reference's size", ylabel="Mean F1")
    axes.legend()
    figure.savefig(path, dpi=110)


@click.command(help=__doc__)
@click.argument("track", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--preset", default="fast")
@click.option("--share", "shares", multiple=True, type=float, default=(0.1, 0.25), help="Repeatable.")
@click.option("--error-rate", "rates", multiple=True, type=float, default=(0, 0.1, 0.5), help="Repeatable.")
@click.option("--plot", "picture", type=Path, help="A PNG file to draw the means in.")
def main(track: Path, preset: str, shares: tuple[float, ...], rates: tuple[float, ...], picture: Path | None) -> None:
    logging.disable(logging.WARNING)
    cases, trials = find_cases(track), [(0.0, 0.0), *((share, rate) for rate in rates for share in shares)]
    f1, seconds = np.zeros((2, len(trials), len(cases)))
    for column, case in enumerate(cases):
        reference = case.reference()
        for row, (share, rate) in enumerate(trials):
            started = time.perf_counter()
            task = load_task(case.source, case.target, load_settings(preset))
            alignment = align(task, oracle=Simulated(reference, rate, share, column) if share else None)
            f1[row, column], seconds[row, column] = reference.score(alignment).f1, time.perf_counter() - started
    names = " | ".join(case.name for case in cases)
    click.echo(f"| Questions | Wrong answers | {names} | Mean | Most time against none |\n|{'---|' * (len(cases) + 4)}")
    for (share, rate), own, taken in zip(trials, f1, seconds, strict=True):
        cells = " | ".join(f"{each:.3f}" for each in own)
        click.echo(f"| {share:.0%} | {rate:.0%} | {cells} | {own.mean():.4f} | {(taken / seconds[0]).max():.1f} |")
    if picture:
        means = f1.mean(axis=1)
        curves = zip(rates, means[1:].reshape(len(rates), -1), strict=True)
        plot([0, *shares], {rate: [means[0], *own] for rate, own in curves}, picture)


if __name__ == "__main__":
    main()
