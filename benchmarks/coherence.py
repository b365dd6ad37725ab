"""The classes that ELK finds unsatisfiable before and after repair, and what repair costs in F1 and time.

ELK reads the ontologies' own files with its own parser, so nothing of synomap's stands between them.
"""

import time
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import click
import pyelk
import pyowl_core as owl
from lxml import etree

from alignment_format import Alignment, Correspondence, read_alignment
from matcher.curation.alignment import alignment_of
from matcher.pipeline import run_stages
from matcher.repair.stage import repair
from matcher.runtime.memory import with_rare_garbage_collection
from matcher.settings import load_settings
from matcher.task import load_task
from oaei_wrapper.track import Case, find_cases
from synomap.repairing import repaired

_BELOW, _ABOVE = "SubClassOf(<{0}> <{1}>)", "SubClassOf(<{1}> <{0}>)"
# Given EquivalentClasses for a class that also has a definition, pyelk 0.2.1 misses some unsatisfiable classes.
_AXIOMS = {"=": _BELOW + _ABOVE, "<": _BELOW, ">": _ABOVE}


def unsatisfiable(source: Path, target: Path, mappings: Iterable[Correspondence]) -> set[str]:
    """By ELK, in an ontology that imports both files and states the mappings, which must all be between classes."""
    axioms = "\n".join(_AXIOMS[c.relation].format(c.source, c.target) for c in mappings if c.relation in _AXIOMS)
    merged = owl.load_snapshot(
        f"Ontology(Import(<urn:source>) Import(<urn:target>)\n{axioms})".encode(),
        options=owl.LoadOptions(backend=owl.BackendPreference.NATIVE, collect_provenance=False),
        resolver=owl.MappingResolver({"urn:source": _document(source), "urn:target": _document(target)}),
    )
    with pyelk.Reasoner(merged, pyelk.ReasonerConfig(workers=1, require_native_pipeline=True)) as reasoner:
        nodes = reasoner.equivalent_classes(owl.OWL_NOTHING).value
    return {each.iri.value for node in nodes for each in node.members if each not in (owl.OWL_NOTHING, owl.OWL_THING)}


def _document(path: Path) -> bytes:
    """The reasoner's parser takes no DOCTYPE, so an XML file's entities are written out."""
    text = path.read_bytes()
    return etree.tostring(etree.fromstring(text)) if b"<!DOCTYPE" in text[:4096] else text


def _matched(case: Case, preset: str) -> tuple[Alignment, Alignment, float, float]:
    """The alignment before and after the stage, the stage's CPU seconds, and those of all the rest."""
    settings, started = load_settings(preset), time.process_time()
    task = load_task(case.source, case.target, settings.changed({"repair": False}))
    run = run_stages(task)
    before, matched = alignment_of(run), time.process_time()
    kept = run_stages(replace(task, settings=settings), [repair], run.kept)
    seconds = time.process_time() - matched
    return before, alignment_of(kept), seconds, matched - started


def _reused(case: Case, path: Path) -> tuple[Alignment, Alignment, float, float]:
    task, before = load_task(case.source, case.target, load_settings("fast")), read_alignment(path)
    started = time.process_time()
    return before, repaired(task.source, task.target, before), time.process_time() - started, 0


@click.command(help=__doc__)
@click.argument("tracks", nargs=-1, required=True, type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--preset", default="fast")
@click.option("--reuse", type=Path, help="A folder of ready alignments named TASK.PRESET.rdf, repaired or not.")
@click.option("--elk/--no-elk", default=True, help="ELK takes nearly all the time.")
@with_rare_garbage_collection()  # As the command line does.
def main(tracks: tuple[Path, ...], preset: str, reuse: Path | None, elk: bool) -> None:
    click.echo("| Task | Unsatisfiable before | after | Mappings | dropped | F1 before | after | Repair, CPU s |")
    click.echo(f"|---|{'--:|' * 7}")
    incoherent = []
    for case in (case for track in tracks for case in find_cases(track)):
        before, after, seconds, rest = (
            _reused(case, reuse / f"{case.name}.{preset}.rdf") if reuse else _matched(case, preset)
        )
        counts = ["", ""]
        if elk:
            found = unsatisfiable(case.source, case.target, before)
            left = found if len(after) == len(before) else unsatisfiable(case.source, case.target, after)
            excused = unsatisfiable(case.source, case.target, ()) if left else set()
            counts = [f"{len(each - excused):,}" for each in (found, left)]
            incoherent += [case.name] * bool(left - excused)
        f1 = (f"{case.reference().score(each).f1:.4f}" for each in (before, after))
        cost = f"{seconds:.2f} ({seconds / (rest + seconds):.0%})" if rest else f"{seconds:.2f}"
        click.echo(
            f"| {' | '.join([case.name, *counts, f'{len(before):,}', str(len(before) - len(after)), *f1, cost])} |"
        )
    if incoherent:
        raise click.ClickException(f"Repair left unsatisfiable classes in {', '.join(incoherent)}.")


if __name__ == "__main__":
    main()
