"""The BERTMap paper's evaluation, which picks the mapping set and the threshold with the reference."""

import csv
import io
import random
from collections.abc import Sequence, Set
from dataclasses import dataclass, replace
from typing import Literal, get_args

import numpy as np

from alignment_format import Alignment, Correspondence, InputError
from alignment_format.model import Cell
from matcher.curation.alignment import alignment_of
from matcher.decision.best_per_class import best_per_class
from matcher.known.mappings import known_mappings
from matcher.pairs import CONFIDENCE, Pairs
from matcher.pipeline import plan, run_stages
from matcher.run.result import Result
from matcher.run.stage import Role, Stage
from matcher.runtime.progress import Progress, silent
from matcher.settings import MappingSet
from matcher.task import Task
from oaei_wrapper.scoring import Reference, Score

CURVE_SUFFIXES = (".curves.png", ".curves.csv")

Protocol = Literal["unsupervised", "semi-supervised"]
Curve = dict[float, Score]

TRAINING_SHARE, VALIDATION_SHARE = 0.2, 0.1
# As in the authors' experiments: coarse, and fine only near 1, where a classifier's best threshold lies.
THRESHOLDS = [0.0, 0.3, 0.5, 0.7, 0.9, 0.92, 0.95, 0.96, *(i / 1000 for i in range(970, 1001))]


@dataclass(frozen=True)
class Outcome:
    alignment: Alignment
    mapping_set: MappingSet
    threshold: float
    score: Score
    """On the whole reference when unsupervised, on its 70% test part otherwise."""
    test_score: Score
    """On the 70% under either protocol, so that the two can be compared."""
    curves: dict[MappingSet, Curve]
    """The scores from which the mapping set and the threshold were picked."""


def split(reference: Reference, seed: int) -> tuple[set[Cell], set[Cell], set[Cell]]:
    """The reference in three parts: training, validation and test."""
    cells = sorted(reference.expected)
    random.Random(seed).shuffle(cells)
    first, second = (round(share * len(cells)) for share in (TRAINING_SHARE, TRAINING_SHARE + VALIDATION_SHARE))
    return set(cells[:first]), set(cells[first:second]), set(cells[second:])


def follow(protocol: Protocol, task: Task, reference: Reference, progress: Progress = silent) -> Outcome:
    training, validation, test = split(reference, task.settings.seed)
    choosing = scoring = reference
    if protocol == "semi-supervised":
        if task.known.pinned or len(task.known.refused) or len(task.known.hints):
            raise InputError(
                "This protocol takes its known mappings from the reference. Leave out the input alignment."
            )
        given, held_out = (Alignment(Correspondence(*cell) for cell in sorted(c)) for c in (training, validation))
        task = replace(task.knowing([given]), validation=known_mappings([held_out], task.source, task.target).accepted)
        choosing, scoring = part_of(reference, validation), part_of(reference, test)
    stages = plan(task.settings)
    first = next((i for i, each in enumerate(stages) if each.role is Role.SELECT), len(stages))
    scored = run_stages(task, stages[:first], progress=progress).kept
    sets = _mapping_sets(task, scored, stages[first : first + 1])
    curves = {name: _curve(alignment_of(result), choosing) for name, result in sets.items()}
    name, threshold = max(
        ((name, t) for name in curves for t in THRESHOLDS), key=lambda at: (curves[at[0]][at[1]].f1, at[1])
    )
    # As in the paper, refinement comes after the choice. The curves saw confidences as they are written.
    chosen = sets[name].kept.where(sets[name].kept[CONFIDENCE].astype(np.float64).round(6) >= threshold)
    task = replace(task, settings=task.settings.changed({"threshold": threshold, "prediction": {"mapping_set": name}}))
    best = alignment_of(run_stages(task, stages[first + 1 :], chosen))
    return Outcome(best, name, threshold, scoring.score(best), part_of(reference, test).score(best), curves)


def part_of(reference: Reference, cells: Set[Cell]) -> Reference:
    """A reference in which the other parts' cells count neither way."""
    return replace(reference, expected=frozenset(cells), excluded=reference.excluded | (reference.expected - cells))


def _mapping_sets(task: Task, pairs: Pairs, selection: Sequence[Stage]) -> dict[MappingSet, Result]:
    """Run the selecting stage for each mapping set that it has, with no threshold."""
    sets = {}
    for name in get_args(MappingSet) if best_per_class in selection else ("combined",):
        variant = replace(task, settings=task.settings.changed({"threshold": 0, "prediction": {"mapping_set": name}}))
        sets[name] = run_stages(variant, selection, pairs)
    return sets


def _curve(alignment: Alignment, reference: Reference) -> Curve:
    counted = [c for c in alignment if reference.counts(c)]
    confidence = np.array([c.confidence for c in counted])
    hit = np.array([c.cell in reference.expected for c in counted], bool)
    return {
        t: Score(int(hit[confidence >= t].sum()), int((confidence >= t).sum()), len(reference.expected))
        for t in THRESHOLDS
    }


def curve_files(outcome: Outcome, title: str) -> dict[str, bytes]:
    """A plot of P, R and F1 against the threshold for each mapping set, and its numbers, each under its suffix."""
    from matplotlib.figure import Figure

    figure = Figure((4.5 * len(outcome.curves) + 1, 4), layout="constrained")
    figure.suptitle(title)
    table, picture = io.StringIO(), io.BytesIO()
    rows = csv.writer(table)
    rows.writerow(["mapping_set", "threshold", "precision", "recall", "f1"])
    for place, (name, curve) in enumerate(outcome.curves.items(), 1):
        rows.writerows([name, t, f"{s.precision:.4f}", f"{s.recall:.4f}", f"{s.f1:.4f}"] for t, s in curve.items())
        axes = figure.add_subplot(1, len(outcome.curves), place, title=name, xlabel="threshold λ", ylim=(0, 1.02))
        for measure in ("precision", "recall", "f1"):
            axes.plot(list(curve), [getattr(score, measure) for score in curve.values()], label=measure.capitalize())
        f1, best = max((score.f1, t) for t, score in curve.items())
        axes.plot(best, f1, "k*", markersize=12, label=f"best F1 {f1:.3f} at λ = {best:g}")
        axes.legend(loc="lower left")
    figure.savefig(picture, format="png", dpi=110)
    return dict(zip(CURVE_SUFFIXES, (picture.getvalue(), table.getvalue().encode()), strict=True))
