"""The `synomap` command and its exit status."""

import time
from typing import Any

import click

from alignment_format import InputError
from matcher.launch import LostProcessError, place_on_machine
from matcher.memory import with_rare_garbage_collection
from synomap.cli.benchmark import benchmark
from synomap.cli.evaluate import evaluate
from synomap.cli.explain import explain
from synomap.cli.match import match
from synomap.cli.melt import melt
from synomap.cli.pretrain import pretrain
from synomap.cli.rank import rank
from synomap.cli.repair import repair
from synomap.cli.serve import serve
from synomap.cli.synonyms import synonyms
from synomap.terminal import show_logs

_DEFERENCE_SECONDS = 5


class _BadInput(click.ClickException):
    exit_code = 2


class _Commands(click.Group):
    @with_rare_garbage_collection()
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except InputError as error:
            if place_on_machine():  # The machine's first will likely say it, and the launcher then ends this one.
                time.sleep(_DEFERENCE_SECONDS)
            raise _BadInput(str(error)) from error
        except LostProcessError as error:
            raise click.ClickException(str(error)) from error


@click.group(
    "synomap",
    cls=_Commands,
    commands=[match, explain, repair, rank, evaluate, benchmark, serve, melt, pretrain, synonyms],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="synomap")
def commands() -> None:
    """Find the classes that mean the same thing in two ontologies."""
    show_logs()
