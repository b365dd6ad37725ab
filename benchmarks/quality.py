"""What F1 alone does not show: calibration, classes without a partner, symmetry, and the worth of known mappings."""

import random
from collections.abc import Callable, Iterable, Set
from dataclasses import replace
from pathlib import Path

import click
import numpy as np

from alignment_format import Alignment, Correspondence, read_alignment
from matcher.curation.alignment import align
from matcher.ontology import Ontology
from matcher.settings import load_settings
from matcher.task import Task, load_task
from oaei_wrapper.protocol import part_of, split
from oaei_wrapper.scoring import Reference
from oaei_wrapper.track import find_cases


def without(ontology: Ontology, gone: Set[str]) -> Ontology:
    """The ontology less some classes and every statement about them."""
    keep = np.array([iri not in gone for iri in ontology.entities])
    number, kept = np.cumsum(keep) - 1, np.flatnonzero(keep).tolist()

    def renumbered(classes: Iterable[int]) -> tuple[int, ...]:
        return tuple(int(number[c]) for c in classes if keep[c])

    return replace(
        ontology,
        entities=tuple(ontology.entities[i] for i in kept),
        labels=tuple(ontology.labels[i] for i in kept),
        definitions=tuple(ontology.definitions[i] for i in kept),
        cross_references=tuple(ontology.cross_references[i] for i in kept),
        matchable=ontology.matchable[keep],
        kinds=ontology.kinds[keep],
        signatures={
            int(number[entity]): own._replace(domain=renumbered(own.domain), range=renumbered(own.range))
            for entity, own in ontology.signatures.items()
            if keep[entity]
        },
        is_a=number[ontology.is_a[keep[ontology.is_a].all(axis=1)]],
        part_of=number[ontology.part_of[keep[ontology.part_of].all(axis=1)]],
        axioms=ontology.axioms.without(gone),
    )


def orphans_mapped(task: Task, reference: Reference) -> float:
    """Delete 20% of the reference's target classes: the share of orphaned source classes that are still mapped."""
    targets = sorted({target for _, target, _ in reference.expected})
    gone = set(random.Random(task.settings.seed).sample(targets, len(targets) // 5))
    orphans = {source for source, _, _ in reference.expected} - {s for s, t, _ in reference.expected if t not in gone}
    found = align(replace(task, target=without(task.target, gone)))
    return len(orphans & {c.source for c in found}) / max(1, len(orphans))


def gain_from_known(task: Task, reference: Reference, plain: Alignment) -> float:
    """Give 20% of the reference as decisions: the rise in F1 on the other 80%."""
    given = split(reference, task.settings.seed)[0]
    known = Alignment(Correspondence(*cell) for cell in sorted(given))
    rest = part_of(reference, reference.expected - given)
    return rest.score(align(task.knowing([known]))).f1 - rest.score(plain).f1


def asymmetry(task: Task, plain: Alignment) -> float:
    """The share of pairs that change when source and target are swapped."""
    swapped = {(c.target, c.source, c.relation) for c in align(replace(task, source=task.target, target=task.source))}
    return len(swapped ^ plain.cells) / max(1, len(plain))


def calibration(judged: Iterable[tuple[float, bool]]) -> list[tuple[float, float]]:
    """Mean confidence and precision in each fifth of the mappings, from (confidence, whether right)."""
    ordered = np.array(sorted(judged, key=lambda item: item[0]))
    return [(float(fifth[:, 0].mean()), float(fifth[:, 1].mean())) for fifth in np.array_split(ordered, 5)]


@click.command(help=__doc__)
@click.argument("tracks", nargs=-1, required=True, type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--preset", default="default")
@click.option("--check", "checks", multiple=True, type=click.Choice(["orphans", "known", "swap"]), help="Repeatable.")
@click.option("--reuse", type=Path, help="The output of side_by_side, whose alignments then serve as the plain runs.")
def main(tracks: tuple[Path, ...], preset: str, checks: tuple[str, ...], reuse: Path | None) -> None:
    measures: dict[str, Callable[[Task, Reference, Alignment], float]] = {
        "orphans": lambda task, reference, _: orphans_mapped(task, reference),
        "known": gain_from_known,
        "swap": lambda task, _, plain: asymmetry(task, plain),
    }
    judged = []
    for case in (case for track in tracks for case in find_cases(track)):
        task, reference = load_task(case.source, case.target, load_settings(preset)), case.reference()
        plain = read_alignment(reuse / f"{case.name}.{preset}.rdf") if reuse else align(task)
        judged += [(c.confidence, c.cell in reference.expected) for c in plain if reference.counts(c)]
        figures = (f"{name} {measures[name](task, reference, plain):.4f}" for name in checks)
        click.echo("  ".join([f"{case.name}: F1 {reference.score(plain).f1:.4f}", *figures]))
    for confidence, precision in calibration(judged):
        click.echo(f"confidence {confidence:.3f}  precision {precision:.3f}")


if __name__ == "__main__":
    main()
