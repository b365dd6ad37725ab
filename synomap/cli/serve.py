"""`synomap serve`."""

from typing import Any

import click

from synomap.cli.options import match_options, standing_options


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--port", type=click.IntRange(0, 65535), default=8080, show_default=True)
@match_options
def serve(host: str, port: int, **options: Any) -> None:
    """Answer MELT's requests on POST /match."""
    from oaei_wrapper import server

    server.serve(standing_options(**options), host, port)
