"""How soon the server listens, and what HTTP adds to a match. Run it on a quiet machine."""

import statistics
import subprocess
import time
from pathlib import Path

import click

from benchmarks.measuring import SYNOMAP
from benchmarks.serving.harness import multipart, serving


@click.command()
@click.argument("tasks", nargs=-1, required=True, type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--preset", default="fast", show_default=True)
@click.option("--runs", type=click.IntRange(1), default=5, show_default=True)
def main(tasks: tuple[Path, ...], preset: str, runs: int) -> None:
    """Time each task folder on the command line and over HTTP, in turns, and give the medians."""
    started, kept = time.perf_counter(), []
    with serving("--preset", preset) as server:
        server.health()
        kept.append((ready := time.perf_counter() - started) < 2)
        click.echo(f"First answer {ready:.2f} s after the start (limit 2 s)")
        for task in tasks:
            source, target = task / "source.rdf", task / "target.rdf"
            message, times = multipart(source=source, target=target), []
            for _ in range(runs):
                started = time.perf_counter()
                printed = subprocess.check_output(
                    [*SYNOMAP, "match", source, target, "--preset", preset], stderr=subprocess.DEVNULL
                )
                between = time.perf_counter()
                reply = server.send(message)
                times.append((between - started, time.perf_counter() - between))
                if reply.body != printed:
                    raise click.ClickException(
                        f"{task.name}: the server's reply ({reply.status}) is not the command's."
                    )
            direct, served = map(statistics.median, zip(*times, strict=True))
            kept.append(served < (limit := 1.1 * direct + 1))
            click.echo(f"{task.name}, {preset}: command {direct:.2f} s, HTTP {served:.2f} s (limit {limit:.2f} s)")
    if not all(kept):
        raise click.ClickException("A limit was passed.")


if __name__ == "__main__":
    main()
