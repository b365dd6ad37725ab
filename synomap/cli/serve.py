"""`synomap serve`."""

from pathlib import Path
from typing import Any

import click

from alignment_format.files import InputError, open_input
from matcher.settings import PRESETS
from synomap.cli.options import match_options, oracle_options, results_option, standing_options
from synomap.terminal import show_logs

_ALWAYS_OFFERED = ("default", "fast")


@click.command(context_settings={"show_default": True})
@click.option("--host", default="127.0.0.1", help="The address to listen on. There is no authentication.")
@click.option(
    "--port", type=click.IntRange(0, 65535), default=8080, envvar="MELT_PORT", show_envvar=True, help="0: a free one."
)
@click.option(
    "--max-requests",
    type=click.IntRange(1),
    default=1,
    metavar="N",
    envvar="MELT_MAX_REQUESTS",
    show_envvar=True,
    help="Matches at a time. The rest wait their turn.",
)
@click.option("--max-upload", type=click.IntRange(1), default=4096, metavar="MiB", help="The largest request.")
@click.option(
    "--allow-dir",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    metavar="DIR",
    multiple=True,
    help="Let file: URLs read this folder. Repeatable.",
)
@click.option("--allow-remote", is_flag=True, help="Fetch http: and https: URLs, from any host.")
@click.option(
    "--allow-preset",
    type=click.Choice(list(PRESETS)),
    metavar="NAME",
    multiple=True,
    help="Let requests pick this preset, besides default and fast. Repeatable.",
)
@click.option("--allow-origin", metavar="URL", multiple=True, help="Let web pages of this origin post. Repeatable.")
@results_option
@match_options
@oracle_options
def serve(
    host: str,
    port: int,
    max_requests: int,
    max_upload: int,
    allow_dir: tuple[Path, ...],
    allow_remote: bool,
    allow_preset: tuple[str, ...],
    allow_origin: tuple[str, ...],
    results_dir: Path | None,
    **choices: Any,
) -> None:
    """Answer MELT's requests on POST /match, and serve a page for people."""
    from oaei_wrapper.results import Results
    from oaei_wrapper.server import listener
    from oaei_wrapper.server.access import Access
    from oaei_wrapper.server.app import Service
    from oaei_wrapper.server.turns import Turns
    from oaei_wrapper.worker import shield_workers
    from synomap.web.routes import add_page

    options = standing_options(offered=(*_ALWAYS_OFFERED, choices["preset"], *allow_preset), **choices)
    # The operator's own mistakes should stop the start, not fail each request.
    if options.settings.inputs.fetch_imports:
        raise InputError("The server never fetches imports, as clients choose them. Leave out --fetch-imports.")
    if options.settings.stages != PRESETS[choices["preset"]].stages:
        from matcher.pipeline import plan

        plan(options.settings)
    for path in (*options.input_alignments, *options.background):
        with open_input(path):
            pass
    results = Results(results_dir)
    if allow_dir or allow_remote:
        results.prepare()
    access = Access(max_upload << 20, allow_dir, allow_remote, tuple(url.rstrip("/") for url in allow_origin))
    shield_workers()
    service = Service(options, access, results, Turns(max_requests), show_logs)
    add_page(app := service.app(), service)
    listener.serve(service, app, host, port)
