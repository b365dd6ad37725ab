"""`synomap melt`."""

from pathlib import Path
from typing import Any

import click

from alignment_format.files import local_path
from synomap.cli.options import match_options, results_option, standing_options


@click.command()
@click.argument("source")
@click.argument("target")
@click.option("--parameters", metavar="FILE", help="MELT's parameters, in JSON or YAML.")
@results_option
@match_options
def melt(
    source: str, target: str, input_alignment: list[str], parameters: str | None, results_dir: Path | None, **rest: Any
) -> None:
    """Match for MELT's command-line wrapper: take file: URLs, and print the result's.

    \b
    The template to give MELT:
    synomap melt ${source} ${target} $[--input-alignment ${inputAlignment}] $[--parameters ${parameters}]
    """
    from oaei_wrapper.job import is_blank
    from oaei_wrapper.results import Results

    # MELT may send an empty file for no alignment.
    given = [url for url in input_alignment if url and not is_blank(local_path(url))]
    options = standing_options(input_alignment=given, **rest)
    job = options.job(local_path(source), local_path(target), parameters=local_path(parameters) if parameters else None)
    results = Results(results_dir)
    results.prepare()
    results.sweep()
    click.echo(results.keep(job.answer().document()))
