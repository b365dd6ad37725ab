"""Pretrain UBERT's variants on some terminologies, and print their test results as one table.

A model that is already in the output folder is not trained again.
"""

import json
import logging
from pathlib import Path
from typing import Any

import click

import synomap
from matcher.settings import Bert


def variants(literature: Path) -> dict[str, dict[str, Any]]:
    return {
        "`sp`, `tiny`": {"max_steps": 3000},
        "`sp` from MiniLM": {"max_steps": 700, "init": Bert().model},
        "`mlm-sp`, `tiny`": {"max_steps": 2000, "variant": "mlm-sp", "config": {"siamese": False}},
        "`literature-mlm-sp`, `tiny`": {
            **{"max_steps": 2000, "variant": "literature-mlm-sp"},
            **{"literature": literature, "config": {"siamese": False}},
        },
    }


def row(name: str, report: dict[str, Any], scorer: str) -> str:
    pairs, placing = report["pairs"][scorer], report["placing"].get(scorer, {})
    figures = [
        pairs["all"]["accuracy"],
        pairs["all"]["f1"],
        *(pairs[each]["auc"] for each in ("all", "close", "random")),
    ]
    figures += [
        report["directions"].get("all") if scorer == "UBERT" else None,
        placing.get("top_1"),
        placing.get("new_f1"),
    ]
    return f"| {name} | {' | '.join('' if each is None else f'{each:.3f}' for each in figures)} |"


@click.command(help=__doc__)
@click.argument("terminologies", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--literature", required=True, type=click.Path(exists=True, path_type=Path))
@click.option("-o", "--output", type=Path, required=True)
def main(terminologies: tuple[Path, ...], literature: Path, output: Path) -> None:
    logging.disable(logging.WARNING)
    output.mkdir(parents=True, exist_ok=True)
    click.echo(
        "| Model | Accuracy | F1 | AUC | AUC, close | AUC, random | Direction | Placing: top 1 | F1, new concept |"
    )
    click.echo(f"|---|{'--:|' * 8}")
    for number, (name, options) in enumerate(variants(literature).items()):
        if not (metrics := output / str(number) / "metrics.json").exists():
            synomap.pretrain(terminologies, metrics.parent, **options)
        report = json.loads(metrics.read_bytes())
        for baseline in () if number else ("trigram TF-IDF", "edit similarity"):
            click.echo(row(baseline, report, baseline))
        click.echo(row(name, report, "UBERT"))
        if "Siamese" in report["pairs"]:
            click.echo(row("its Siamese model", report, "Siamese"))


if __name__ == "__main__":
    main()
