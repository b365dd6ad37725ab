"""Running and scoring every case of a local track."""

import csv
import io
import logging
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, astuple, dataclass, fields, replace
from functools import partial
from pathlib import Path

from alignment_format import Alignment, Correspondence, InputError, to_rdfxml
from alignment_format.files import write_together, write_whole
from matcher.curation.alignment import align
from matcher.curation.outputs import Outputs
from matcher.runtime.memory import own_peak_mb
from matcher.runtime.notices import collecting_warnings
from oaei_wrapper.answer import Answer
from oaei_wrapper.job import Options
from oaei_wrapper.protocol import CURVE_SUFFIXES, Protocol, curve_files, follow
from oaei_wrapper.scoring import Score
from oaei_wrapper.scratch import sweep_scratch
from oaei_wrapper.track import Case
from oaei_wrapper.worker import WorkerError, run_isolated

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Result:
    task: str
    precision: float | None = None
    recall: float | None = None
    f1: float | None = None
    seconds: float | None = None
    peak_mb: int | None = None
    protocol: str | None = None
    mapping_set: str | None = None
    threshold: float | None = None
    test_f1: float | None = None
    error: str | None = None
    hits: int = 0
    predicted: int = 0
    expected: int = 0
    warnings: tuple[str, ...] = ()


def micro_score(results: Sequence[Result]) -> Score:
    """Over all the tasks' mappings together, as the OAEI reports its small tracks."""
    return Score(*(sum(getattr(result, count.name) for result in results) for count in fields(Score)))


def run_track(
    cases: Sequence[Case],
    options: Options,
    protocol: Protocol | None,
    output: Path,
    prepare: Callable[[], None] | None = None,
) -> Iterator[Result]:
    """Run each case in its own process, keeping its alignment and the results so far in `output`."""
    try:
        output.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot make the folder {output}: {error.strerror}. Choose another with -o.") from error
    suffixes = [".rdf", *(CURVE_SUFFIXES if protocol else ())]
    inputs = [*options.input_alignments, *options.background, *(file for case in cases for file in case.files)]
    table = Outputs([output / "results.csv"], inputs)
    table.spare_decisions()
    own = [Outputs((output / f"{case.name}{suffix}" for suffix in suffixes), inputs) for case in cases]
    sweep_scratch()
    results = []
    for case, outputs in zip(cases, own, strict=True):
        log.info("Task %s", case.name)
        try:
            result, files = run_isolated(partial(_run_case, case, options, protocol, outputs), prepare)
            write_together([(output / f"{case.name}{suffix}", content) for suffix, content in files.items()])
            results.append(result)
        except (InputError, WorkerError) as error:  # One bad task must not cost the others' results.
            results.append(Result(case.name, error=str(error)))
        write_whole(output / "results.csv", _csv(results))
        yield results[-1]


def _run_case(
    case: Case, options: Options, protocol: Protocol | None, outputs: Outputs
) -> tuple[Result, dict[str, bytes]]:
    """With its files by suffix. A worker can be killed at any time, so it must leave the writing to its parent."""
    with collecting_warnings() as warnings:
        reference = case.reference()
        started = time.perf_counter()
        job = options.job(case.source, case.target, case.optional("input.rdf"), case.optional("parameters.rdf"))
        task = job.task()
        outputs.spare(task.imported)
        # An earlier result may hold the mappings that a protocol took from the reference.
        outputs.spare_decisions([task.known.given, Alignment(Correspondence(*cell) for cell in reference.expected)])
        outcome = follow(protocol, task, reference, options.progress) if protocol else None
        alignment = outcome.alignment if outcome else align(task, options.progress, options.oracle)
        answer = Answer(to_rdfxml(alignment), len(alignment), tuple(warnings))
    files = {".rdf": answer.document()}
    result = Result(case.name, seconds=time.perf_counter() - started, peak_mb=own_peak_mb(), warnings=answer.warnings)
    if outcome:
        part = "whole reference" if protocol == "unsupervised" else "10% validation part"
        files |= curve_files(outcome, f"{case.name}: the paper's {protocol} protocol, on the {part}")
        result = replace(
            result,
            protocol=protocol,
            mapping_set=outcome.mapping_set,
            threshold=outcome.threshold,
            test_f1=outcome.test_score.f1,
        )
    score = outcome.score if outcome else reference.score(alignment)
    return replace(result, precision=score.precision, recall=score.recall, f1=score.f1, **asdict(score)), files


def _csv(results: Sequence[Result]) -> bytes:
    table = io.StringIO()
    rows = csv.writer(table)
    rows.writerow(field.name for field in fields(Result))
    rows.writerows(map(_cell, astuple(result)) for result in results)
    return table.getvalue().encode(errors="backslashreplace")


def _cell(value: object) -> object:
    if isinstance(value, float):
        return round(value, 4)
    if isinstance(value, tuple):
        value = "\n".join(value)
    # A spreadsheet would run a text that starts like a formula.
    return f"'{value}" if isinstance(value, str) and value.startswith(tuple("=+-@\t\r")) else value
