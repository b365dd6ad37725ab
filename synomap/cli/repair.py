"""`synomap repair`."""

import json
from typing import Any

import click

from alignment_format import Correspondence
from synomap import repairing
from synomap.cli.options import column_options
from synomap.terminal import progress_bar


@click.command()
@click.argument("source")
@click.argument("target")
@click.argument("alignment")
@click.option("-o", "--output", metavar="FILE", required=True, help="What stays: .rdf, .sssom.tsv or .tsv.")
@click.option("--fetch-imports", is_flag=True, help="Download imports that have no local copy.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object, with IRIs.")
@column_options
def repair(source: str, target: str, alignment: str, as_json: bool, **options: Any) -> None:
    """Drop the mappings of any system's alignment that make classes unsatisfiable, and say why."""
    result = repairing.repair(source, target, alignment, progress=progress_bar, **options)
    click.echo(json.dumps(_findings(result)) if as_json else _account(result))


def _account(result: repairing.Repaired) -> str:
    lines = [f"Dropped ({each.mapping.confidence:.3f}): {each.reason}" for each in result.dropped]
    if before := result.unsatisfiable_before:
        lines.append(f"Classes that are unsatisfiable without any mapping: {len(before)}, such as {before[0]}.")
    lines.append(
        f"Classes that the alignment made unsatisfiable: {len(result.unsatisfiable)}. "
        f"Dropped {len(result.dropped)} of {len(result) + len(result.dropped)} mappings."
    )
    return "\n".join(lines)


def _findings(result: repairing.Repaired) -> dict[str, Any]:
    def cell(row: Correspondence) -> dict[str, Any]:
        return {"source": row.source, "target": row.target, "relation": row.relation, "confidence": row.confidence}

    return {
        "kept": len(result),
        "dropped": [
            each._asdict() | {"mapping": cell(each.mapping), "others": list(map(cell, each.others))}
            for each in result.dropped
        ],
        "unsatisfiable": result.unsatisfiable,
        "unsatisfiable_before": result.unsatisfiable_before,
    }
