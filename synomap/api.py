"""The Python interface. The matcher is imported on first use, so that importing synomap is quick."""

import logging
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from alignment_format import Alignment, read_alignment, write_alignment
from alignment_format.files import Location, local_path, write_whole
from alignment_format.formats import check_output
from alignment_format.prefixes import in_common_terms
from matcher.launch import in_first
from matcher.memory import with_rare_garbage_collection
from matcher.notices import collecting_warnings
from matcher.outputs import Outputs
from matcher.progress import Progress, silent
from oaei_wrapper.scoring import Reference, Score
from synomap.options import choose_settings

if TYPE_CHECKING:
    from matcher.ontology import OntologySource
    from matcher.run import Run
    from matcher.task import Task

log = logging.getLogger(__name__)


@with_rare_garbage_collection()
def match(
    source: "OntologySource",
    target: "OntologySource",
    *,
    preset: str = "default",
    model: Location | None = None,
    threshold: float | None = None,
    config: Location | Mapping[str, Any] | None = None,
    input_alignment: Location | Alignment | None = None,
    background: "Sequence[OntologySource] | Location" = (),
    device: str | None = None,
    seed: int | None = None,
    candidates: int | None = None,
    max_steps: int | None = None,
    source_filter: Sequence[str] = (),
    target_filter: Sequence[str] = (),
    match_imports: bool | None = None,
    fetch_imports: bool | None = None,
    match_individuals: bool | None = None,
    save_model: Location | None = None,
    work_dir: Location | None = None,
    output: Location | None = None,
    report: Location | None = None,
    export: Location | None = None,
    progress: Progress = silent,
) -> Alignment:
    """Find the classes and properties that mean the same thing in two ontologies.

    Each ontology is a path, a `file:` URL or an `rdflib.Graph`. The options are those of `synomap match`;
    `config` may also be a dictionary, and `progress` may be `tqdm.tqdm`. Bad input raises `InputError`.
    Under torchrun every process must call this. All get the alignment, and the first writes the files.
    """
    background = background if isinstance(background, Sequence) and not isinstance(background, str) else [background]
    optional = [("input alignment", input_alignment), ("config", config), *(("background", b) for b in background)]
    files = [("source", source), ("target", target), *(each for each in optional if each[1] is not None)]
    writes: list[Callable[[], None]] = []

    def work() -> Alignment:
        from matcher.output import alignment_of
        from matcher.pipeline import traced_run

        task = prepare(
            source,
            target,
            Outputs([None if output is None else check_output(output), report, export]),
            input_alignment=input_alignment,
            background=background,
            save_model=save_model,
            work_dir=work_dir,
            progress=progress,
            preset=preset,
            config=config,
            model=model,
            threshold=threshold,
            device=device,
            seed=seed,
            candidates=candidates,
            max_steps=max_steps,
            source_filter=source_filter,
            target_filter=target_filter,
            match_imports=match_imports,
            fetch_imports=fetch_imports,
            match_individuals=match_individuals,
        )
        run = traced_run(task)
        if task.save_model and "bert" in vars(run.trace.task):  # With nothing to match, no model was made.
            writes.append(partial(run.trace.task.bert.save, task.save_model))
        for location, content in _for_review(run, files, warnings, report, export):
            writes.append(partial(write_whole, local_path(location), content))
        alignment = alignment_of(run)
        if output is not None:
            writes.append(partial(write_alignment, alignment, output))
        return alignment

    with collecting_warnings() as warnings:
        alignment = in_first(work)
    # Nothing is written until all is made, so a run that is stopped or loses a process can simply be repeated.
    for write in writes:
        write()
    return alignment


def _for_review(
    run: "Run",
    inputs: Sequence[tuple[str, object]],
    warnings: Sequence[str],
    report: Location | None,
    export: Location | None,
) -> list[tuple[Location, bytes]]:
    if report is None and export is None:
        if withheld := sum(not row.is_mapping for row in run.task.known.given.rows):
            log.info("An alignment has no rejections: keep the input's %d for the next run, or use --export.", withheld)
        return []
    from alignment_format.sssom import to_sssom
    from matcher import review
    from matcher.explanation import Explanation
    from synomap.report import to_html

    explanation, documents = Explanation(run), []
    if export is not None:
        documents.append((export, to_sssom(review.export(explanation))))
    if report is not None:
        documents.append((report, to_html(explanation, inputs, warnings)))
    return documents


def prepare(
    source: "OntologySource",
    target: "OntologySource",
    outputs: Outputs | None = None,
    *,
    input_alignment: Location | Alignment | None = None,
    background: "Sequence[OntologySource]" = (),
    save_model: Location | None = None,
    work_dir: Location | None = None,
    progress: Progress = silent,
    **options: Any,
) -> "Task":
    """Read the inputs of any command that matches, and check that its `outputs` replace none of them."""
    from matcher.task import load_task
    from matcher.work import Work

    outputs = outputs or Outputs()
    outputs.spare([source, target, options.get("config"), input_alignment, *background])
    settings = choose_settings(**options)
    outputs.spare_model(settings.bert.model)
    outputs.spare_model(settings.bert.multilingual_model)
    outputs.spare_folder(work_dir)
    work = None if work_dir is None else Work(local_path(work_dir))
    task = load_task(
        source,
        target,
        settings,
        input_alignment=input_alignment,
        background=background,
        save_model=save_model,
        progress=progress,
    )
    outputs.spare(task.imported)
    return replace(task, work=work)


def evaluate(alignment: Location | Alignment, reference: Location | Alignment) -> Score:
    """Precision, recall and F1 by MELT's rules: pairs that the reference marks "?" count neither way."""
    both = (each if isinstance(each, Alignment) else read_alignment(each) for each in (alignment, reference))
    found, expected = in_common_terms(*both)
    return Reference.of(expected).score(found)
