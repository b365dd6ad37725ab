"""Time and memory of `synomap pretrain` on a generated MRCONSO.RRF, whose terms recombine an ontology's labels."""

import gzip
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from itertools import count, islice
from pathlib import Path

import click

from matcher.ontology import read_ontology
from matcher.runtime.memory import peak_mb


def atoms(ontology: Path) -> Iterator[str]:
    """Harder than the UMLS: every atom passes the filters, and hardly any term is repeated."""
    concepts = [[label.text for label in labels] for labels in read_ontology(ontology).labels if labels]
    rng = random.Random(0)
    for number in count():
        first, second = rng.choices(concepts, k=2)
        for place in range(rng.randint(1, 5)):
            term = f"{rng.choice(first)} {('of', 'with', 'in', 'and', 'at')[place]} {rng.choice(second)}"
            status = "S" if place else "P"
            yield f"C{number:07}|ENG|{status}|L1|PF|S1|Y|A{number}{place}||||MSH|PT|1|{term.replace('|', ' ')}|0|N||\n"


@click.command(help=__doc__)
@click.argument("ontology", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--lines", default=10_000_000, show_default=True)
def main(ontology: Path, lines: int) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        mrconso, config, model = (Path(scratch, name) for name in ("MRCONSO.RRF.gz", "settings.toml", "model"))
        with gzip.open(mrconso, "wt", compresslevel=1, encoding="utf-8") as stream:
            stream.writelines(islice(atoms(ontology), lines))
        config.write_text("max_steps = 20\ncheckpoint_seconds = 0\nsiamese = false\ntest_terms = 100\n")
        started = time.perf_counter()
        process = subprocess.Popen(
            [sys.executable, "-m", "synomap", "pretrain", mrconso, "-o", model, "--config", config]
        )
        first_step = None
        while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
            if first_step is None and (model / "checkpoints/sp.pt").exists():
                first_step = time.perf_counter() - started
            time.sleep(0.1)
    if ended[1] or first_step is None:
        raise click.ClickException("Pretraining failed.")
    peak = peak_mb(ended[2])
    seconds, cpu_seconds = time.perf_counter() - started, ended[2].ru_utime + ended[2].ru_stime
    click.echo(f"First step after {first_step:.0f} s; done after {seconds:.0f} s ({cpu_seconds:.0f} CPU s); {peak} MB.")


if __name__ == "__main__":
    main()
