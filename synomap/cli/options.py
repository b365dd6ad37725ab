"""The options that every command that matches takes."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from alignment_format.files import InputError, local_path
from matcher.settings import PRESETS
from synomap.options import choose_settings
from synomap.terminal import progress_bar

if TYPE_CHECKING:
    from oaei_wrapper.job import Options

Command = TypeVar("Command", bound=Callable[..., None])

_FILTER = "Match only this prefix or branch of the"
_OPTIONS = [
    click.option("--preset", type=click.Choice(list(PRESETS)), default="default", help="The method and its settings."),
    click.option("--model", metavar="NAME|DIR", help="A Hugging Face BERT, or a folder that holds one."),
    click.option("--threshold", type=click.FloatRange(0, 1), help="Drop mappings with less confidence."),
    click.option("--subsumptions", is_flag=True, default=None, help="Also put unmapped classes under broader ones."),
    click.option("--one-to-one", is_flag=True, default=None, help="Give no entity more than one partner."),
    click.option("--no-repair", is_flag=True, default=None, help="Keep mappings that conflict logically."),
    click.option("--config", metavar="FILE.toml", help="Settings that change the preset's."),
    click.option("--input-alignment", metavar="FILE", multiple=True, help="Decisions and known mappings. Repeatable."),
    click.option("--background", metavar="FILE", multiple=True, help="A further ontology to learn from. Repeatable."),
    click.option("--source-filter", metavar="PREFIX|ROOT", multiple=True, help=f"{_FILTER} source. Repeatable."),
    click.option("--target-filter", metavar="PREFIX|ROOT", multiple=True, help=f"{_FILTER} target. Repeatable."),
    click.option(
        "--match-individuals/--no-individuals", default=None, help="default and fast match them unless told not to."
    ),
    click.option("--match-imports", is_flag=True, default=None, help="Match imported classes too."),
    click.option("--fetch-imports", is_flag=True, default=None, help="Download imports that have no local copy."),
    click.option("--device", metavar="D", help="auto (the default), cpu, cuda, cuda:1, mps..."),
    click.option("--seed", type=click.IntRange(0), metavar="N", help="Seed for sampling and training."),
    click.option("--candidates", type=click.IntRange(1), metavar="N", help="At most this many candidates for a class."),
    click.option("--max-steps", type=click.IntRange(0), metavar="N", help="At most this many fine-tuning steps."),
]

_COLUMN = "The heading of a table's"
COLUMN_OPTIONS = {
    "label_column": click.option("--label-column", metavar="NAME", multiple=True, help=f"{_COLUMN} terms."),
    "id_column": click.option("--id-column", metavar="NAME", multiple=True, help=f"{_COLUMN} identifiers."),
    "synonym_column": click.option("--synonym-column", metavar="NAME", multiple=True, help=f"{_COLUMN} synonyms."),
    "parent_column": click.option("--parent-column", metavar="NAME", multiple=True, help=f"{_COLUMN} parents."),
    "definition_column": click.option(
        "--definition-column", metavar="NAME", multiple=True, help=f"{_COLUMN} definitions."
    ),
    "sheet": click.option("--sheet", metavar="NAME", help="The sheet to read, if a workbook has several."),
}
_ORACLE_NAMES = ("oracle", "oracle_model", "max_questions", "oracle_answers")
_ORACLE_OPTIONS = [
    click.option("--oracle", metavar="URL|ask", help="Ask a language model's server, or you, about doubtful pairs."),
    click.option("--oracle-model", metavar="NAME", help="The model that the server is to use."),
    click.option("--max-questions", type=click.IntRange(0), metavar="N", help="At most this many; 200 by default."),
    click.option("--oracle-answers", metavar="FILE", help="Where the answers are kept. By default, beside the output."),
]

results_option = click.option(
    "--results-dir", type=Path, metavar="DIR", help="Where alignments that are returned as a URL stay for a day."
)


def with_options(options: Sequence[Callable[[Command], Command]], command: Command) -> Command:
    for option in reversed(options):
        command = option(command)
    return command


def match_options(command: Command) -> Command:
    return with_options(_OPTIONS, column_options(command))


def chosen_options(*names: str) -> Callable[[Command], Command]:
    """Some of the options of `match`, by their names as keywords."""
    chosen = [each for each in _OPTIONS if each(click.Command("")).params[0].name in names]
    return partial(with_options, chosen)


def column_options(command: Command) -> Command:
    return with_options(list(COLUMN_OPTIONS.values()), command)


def oracle_options(command: Command) -> Command:
    return with_options(_ORACLE_OPTIONS, command)


def standing_options(
    preset: str,
    input_alignment: Iterable[str],
    background: Iterable[str],
    offered: Iterable[str] = PRESETS,
    **rest: Any,
) -> "Options":
    """The options as they are held for matches that MELT defines, whose parameters may pick an `offered` preset."""
    from oaei_wrapper.job import Options

    oracle, named = None, {name: rest.pop(name, None) for name in _ORACLE_NAMES}
    if named["oracle"] == "ask":
        raise InputError("Only `match` and `lookup` can ask at the terminal. Give --oracle a URL.")
    if any(each is not None for each in named.values()):
        from synomap.oracles import choose_oracle

        oracle = choose_oracle(**named)
    return Options(
        choose_settings(preset, **rest),
        tuple(map(local_path, filter(None, input_alignment))),
        tuple(map(local_path, background)),
        progress_bar,
        {name: partial(choose_settings, name, **rest) for name in offered},
        import_folders=None,
        oracle=oracle,
    )
