"""On a GPU: agreement with the CPU, the time of `default`, and the time of `paper` at its full settings."""

import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import click
import numpy as np
import torch

import synomap
from matcher.bert.hardware import pick_device, pick_dtype
from matcher.settings import Bert, Judge
from oaei_wrapper.track import Case
from synomap.terminal import progress_bar


class Agreement(NamedTuple):
    largest_difference: float
    """In the probability that one tuned model gives a pair of labels, on the device and on the CPU in float32."""
    common_mappings: float
    """The F1 of one `default` alignment against the other, each tuned on its own device."""


def agreement(source: Path, target: Path, model: str, device: str) -> Agreement:
    exact, as_many = {"bert": {"precision": "float32"}}, {"judge": {"gpu_max_pairs": Judge().max_pairs}}
    with tempfile.TemporaryDirectory() as folder:
        tuned, other = Path(folder, "device"), Path(folder, "cpu")
        ours = synomap.match(source, target, model=model, device=device, config=as_many, save_model=tuned)
        theirs = synomap.match(source, target, model=model, device="cpu", config=exact, save_model=other)
        names = [c.names for c in ours][:1000]
        pairs = [*names, *((one[0], two[1]) for one, two in zip(names, np.roll(names, 1, axis=0), strict=True))]
        scores = synomap.score_synonyms(tuned, pairs, device=device)
        expected = synomap.score_synonyms(tuned, pairs, device="cpu", config=exact)
    return Agreement(float(np.abs(np.subtract(scores, expected)).max()), synomap.evaluate(ours, theirs).f1)


@click.command(help=__doc__)
@click.argument("task", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--model", default=Bert().model, show_default=True)
@click.option("--device", default="cuda", show_default=True)
def main(task: Path, model: str, device: str) -> None:
    try:
        chosen, case = pick_device(device), Case(task)
    except synomap.InputError as error:
        raise click.UsageError(str(error)) from error
    name = torch.cuda.get_device_name(chosen) if chosen.type == "cuda" else chosen.type
    click.echo(f"{case.name} on {name}, in {pick_dtype('auto', chosen)}, with torch {torch.__version__}")
    found = agreement(case.source, case.target, model, device)
    click.echo(f"Largest difference from the CPU's probability: {found.largest_difference:.4f}")
    click.echo(f"F1 of default against the CPU's alignment: {found.common_mappings:.3f}")
    for preset in ("default", "paper"):
        started = time.perf_counter()
        alignment = synomap.match(
            case.source, case.target, preset=preset, model=model, device=device, progress=progress_bar
        )
        click.echo(f"{preset}: {time.perf_counter() - started:.0f} s, F1 {case.reference().score(alignment).f1:.3f}")


if __name__ == "__main__":
    main()
