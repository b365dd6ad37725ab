"""`synomap evaluate`."""

import json
from dataclasses import asdict
from typing import Any

import click

from alignment_format import Alignment, InputError
from alignment_format.direction import in_common_terms
from alignment_format.values import relation_word
from matcher.known.loading import load_alignment
from oaei_wrapper.scoring import Reference, score_ranking


@click.command()
@click.argument("alignment")
@click.argument("reference", required=False)
@click.option("--changes", is_flag=True, help="List the mappings that ALIGNMENT has gained and lost since REFERENCE.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
def evaluate(alignment: str, reference: str | None, changes: bool, as_json: bool) -> None:
    """Score an alignment against a reference by MELT's rules, or a Bio-ML ranking by MRR and Hits@K.

    A ranking's REFERENCE is the file of candidates that has the answers. It can be left out if the ranking has them.
    """
    from alignment_format.bioml import has_pools, read_queries

    if has_pools(alignment) or (reference and has_pools(reference)):
        if changes:
            raise InputError("--changes compares two alignments, and these are rankings. Leave it out.")
        queries = read_queries(alignment)
        figures = score_ranking(queries, read_queries(reference) if reference else queries)
        text = "  ".join(f"{name.upper() if name == 'mrr' else name.title()} {x:.3f}" for name, x in figures.items())
        click.echo(json.dumps({**figures, "queries": len(queries)}) if as_json else f"{text}  ({len(queries)} queries)")
    elif reference is None:
        raise InputError(f"{alignment} is not a ranking with answers. Give a reference to score it against.")
    else:
        _compare(*in_common_terms(load_alignment(alignment), load_alignment(reference)), changes, as_json)


def _compare(found: Alignment, expected: Alignment, changes: bool, as_json: bool) -> None:
    reference = Reference.of(expected)
    score, listed = reference.score(found), {}
    if changes:
        listed = dict(zip(("gained", "lost"), reference.changes(found, expected), strict=True))
    if as_json:
        figures: dict[str, Any] = {
            "precision": score.precision,
            "recall": score.recall,
            "f1": score.f1,
            **asdict(score),
        }
        for change, rows in listed.items():
            figures[change] = [dict(zip(("source", "target", "relation"), c.cell, strict=True)) for c in rows]
        click.echo(json.dumps(figures))
        return
    click.echo(
        f"P {score.precision:.3f}  R {score.recall:.3f}  F1 {score.f1:.3f}  "
        f"({score.hits} right of {score.predicted} counted; {score.expected} expected)"
    )
    if changes:
        from alignment_format.tables import table_text

        lines = (
            (change, c.source, c.target, relation_word(c.relation), *c.names)
            for change, rows in listed.items()
            for c in rows
        )
        click.echo(table_text(lines), nl=False)
