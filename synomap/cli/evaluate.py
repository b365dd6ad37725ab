"""`synomap evaluate`."""

import json
from dataclasses import asdict

import click

from synomap import api


@click.command()
@click.argument("alignment")
@click.argument("reference")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
def evaluate(alignment: str, reference: str, as_json: bool) -> None:
    """Score an alignment against a reference, by MELT's rules."""
    score = api.evaluate(alignment, reference)
    if as_json:
        click.echo(json.dumps({"precision": score.precision, "recall": score.recall, "f1": score.f1, **asdict(score)}))
    else:
        click.echo(
            f"P {score.precision:.3f}  R {score.recall:.3f}  F1 {score.f1:.3f}  "
            f"({score.hits} right of {score.predicted} counted; {score.expected} expected)"
        )
