"""Remake the tables of docs/benchmarks.md, by running the command that stands above each.

The commands get this program's environment, which must have the variables that the page names. They run one at a time,
since many are timed. Without NAMES, all tables are remade.
"""

import os
import re
import subprocess
import sys
from pathlib import Path

import click

PAGE = Path(__file__).parent.parent / "docs/benchmarks.md"
_FIGURES = re.compile(
    r"<!-- figures: (?P<name>[\w-]+) -->\n```sh\n(?P<command>.*?)```\n(?P<tables>.*?)<!-- end -->", re.S
)


def commands(page: str) -> dict[str, str]:
    """Each command of the page, by the name of its tables."""
    return {each["name"]: each["command"] for each in _FIGURES.finditer(page)}


def with_tables(page: str, name: str, output: str) -> str:
    """The page with the Markdown tables in a command's output in place of those that it has under this name."""
    found = next(each for each in _FIGURES.finditer(page) if each["name"] == name)
    tables = "".join(f"\n{each}" for each in re.findall(r"(?:^\|.*\n)+", output, re.MULTILINE))
    return f"{page[: found.start('tables')]}{tables}\n{page[found.end('tables') :]}"


@click.command(help=__doc__)
@click.argument("names", nargs=-1)
def main(names: tuple[str, ...]) -> None:
    known = commands(PAGE.read_text("utf-8"))
    if unknown := {*names} - known.keys():
        raise click.UsageError(f"There are no figures {unknown.pop()!r}. Choose from: {', '.join(known)}.")
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    for name in names or known:
        arguments = ["bash", "-euo", "pipefail", "-c", known[name]]
        done = subprocess.run(arguments, cwd=PAGE.parent.parent, env=environment, stdout=subprocess.PIPE, text=True)
        if done.returncode:
            raise click.ClickException(f"The command for {name} failed. The tables before it have been written.")
        PAGE.write_text(with_tables(PAGE.read_text("utf-8"), name, done.stdout), "utf-8")


if __name__ == "__main__":
    main()
