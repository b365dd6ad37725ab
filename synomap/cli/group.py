"""The `synomap` command and its exit status."""

import time
from collections import Counter
from typing import Any

import click

from alignment_format import InputError
from matcher.runtime.launch import LostProcessError, place_on_machine
from matcher.runtime.memory import with_rare_garbage_collection
from synomap.cli.benchmark import benchmark
from synomap.cli.evaluate import evaluate
from synomap.cli.explain import explain
from synomap.cli.learn import learn
from synomap.cli.lookup import index, lookup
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
    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        name, command, rest = super().resolve_command(ctx, args)
        if command and not ctx.resilient_parsing:
            _refuse_repeats(command, click.Context(command, ctx, name), rest)
        return name, command, rest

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


def _refuse_repeats(command: click.Command, ctx: click.Context, args: list[str]) -> None:
    """Stop if an option that takes one value is given several times. click would keep the last and say nothing."""
    _, _, given = command.make_parser(ctx).parse_args(list(args))
    for option, times in Counter(given).items():
        if times > 1 and isinstance(option, click.Option) and not (option.multiple or option.is_flag):
            raise _BadInput(f"{' / '.join(option.opts)} was given {times} times, and takes one value. Give it once.")


@click.group(
    "synomap",
    cls=_Commands,
    commands=[match, lookup, index, explain, repair, rank, evaluate, benchmark, serve, melt, learn, pretrain, synonyms],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="synomap")
def commands() -> None:
    """Find the classes that mean the same thing in two ontologies."""
    show_logs()
