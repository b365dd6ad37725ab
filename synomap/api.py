"""The Python interface. The matcher is imported on first use, so that importing synomap is quick."""

import io
import logging
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, BinaryIO, cast

from alignment_format import Alignment, Correspondence
from alignment_format.direction import in_common_terms
from alignment_format.files import Content, Location, check_new_folder, local_path
from alignment_format.formats import ALIGNMENT, EXPORT, PAGE, TABLE, AlignmentSource, alignment_bytes, as_alignment
from matcher.bert.launch import in_first
from matcher.curation.outputs import Outputs
from matcher.known.loading import AlignmentSources, alignment_sources, load_alignment
from matcher.runtime.memory import with_rare_garbage_collection
from matcher.runtime.notices import collecting_warnings
from matcher.runtime.progress import Progress, silent
from matcher.runtime.section import listed
from oaei_wrapper.scoring import Reference, Score
from synomap.options import choose_settings
from synomap.terminal import printable

if TYPE_CHECKING:
    from matcher.ontology import OntologySource
    from matcher.run.result import Result
    from matcher.run.stage import Stage
    from matcher.task import Task
    from synomap.oracles import OracleSource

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
    input_alignment: AlignmentSources = None,
    background: "Sequence[OntologySource] | Location" = (),
    device: str | None = None,
    seed: int | None = None,
    candidates: int | None = None,
    max_steps: int | None = None,
    source_filter: str | Sequence[str] = (),
    target_filter: str | Sequence[str] = (),
    match_imports: bool | None = None,
    fetch_imports: bool | None = None,
    match_individuals: bool | None = None,
    subsumptions: bool | None = None,
    one_to_one: bool | None = None,
    no_repair: bool | None = None,
    new_only: bool = False,
    scores: bool = False,
    extra_stages: "Sequence[Stage]" = (),
    save_model: Location | None = None,
    work_dir: Location | None = None,
    output: Location | BinaryIO | None = None,
    report: Location | None = None,
    export: Location | None = None,
    unmapped: Location | None = None,
    oracle: "OracleSource" = None,
    oracle_model: str | None = None,
    oracle_answers: Location | None = None,
    max_questions: int | None = None,
    progress: Progress = silent,
    **columns: Any,
) -> Alignment:
    """Find the classes and properties that mean the same thing in two ontologies.

    Each ontology is a path, a `file:` URL, an `rdflib.Graph`, a list of terms or a DataFrame. The options are those of
    `synomap match`, and `columns` are those that name a table's columns, such as `label_column`. `config` may also be a
    dictionary, `oracle` a function, and `progress` may be `tqdm.tqdm`. An option that can be repeated takes one value
    or a list, and `output` may be a stream of bytes. `extra_stages` are stages of your own. Bad input raises
    `InputError`. Under torchrun every process must call this. All get the alignment, and the first writes the files.
    """
    background, extra_stages, given = listed(background), listed(extra_stages), alignment_sources(input_alignment)
    optional = [*(("input alignment", g) for g in given), ("config", config), *(("background", b) for b in background)]
    files = [("source", source), ("target", target), *(each for each in optional if each[1] is not None)]
    is_stream = isinstance(output, io.RawIOBase | io.BufferedIOBase)
    path = None if output is None or is_stream else local_path(cast(Location, output))
    writes: list[Callable[[], None]] = []

    def work() -> Alignment:
        from matcher.curation.alignment import alignment_of
        from matcher.curation.summary import summary
        from matcher.pipeline import plan, run_stages
        from matcher.runtime.work import Work
        from synomap.oracles import choose_oracle

        outputs = Outputs([path, report, unmapped], export=export)
        outputs.spare_folder(work_dir)
        if save_model is not None:
            check_new_folder(local_path(save_model))
        asked = choose_oracle(oracle, oracle_model, max_questions, oracle_answers, outputs)
        folder = None if work_dir is None else Work(local_path(work_dir))
        task = prepare(
            source,
            target,
            outputs,
            input_alignment=given,
            background=background,
            extra_stages=extra_stages,
            decisions=asked.earlier() if asked else (),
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
            subsumptions=subsumptions,
            one_to_one=one_to_one,
            no_repair=no_repair,
            **columns,
        )
        for location, kind in ((path, ALIGNMENT), (report, PAGE), (export, EXPORT), (unmapped, TABLE)):
            if location is not None:
                kind.check(local_path(location))
        stages = plan(task.settings, extra_stages)
        result = run_stages(
            task, stages, progress=progress, work=folder, keeps_model=save_model is not None, oracle=asked
        )
        contents: list[tuple[Location | BinaryIO, Content]] = []
        if save_model is not None and result.model:  # With nothing to match, no model was made.
            contents.append((save_model, result.model.save))
        contents.extend(for_review(result, files, warnings, report, export, unmapped, scores))
        alignment = alignment_of(result, new_only)
        if output is not None:
            contents.append((output, alignment_bytes(alignment, path.name if path else "", scores)))
        writes.append(partial(outputs.write, contents))
        writes.append(partial(log.info, "%s", "\n".join(summary(result))))
        return alignment

    with collecting_warnings() as warnings:
        alignment = in_first(work)
    # Nothing is written until all is made, so a run that is stopped or loses a process can simply be repeated.
    for write in writes:
        write()
    return alignment


def for_review(
    result: "Result",
    inputs: Sequence[tuple[str, object]],
    warnings: Sequence[str],
    report: Location | None,
    export: Location | None,
    unmapped: Location | None = None,
    scores: bool = False,
) -> list[tuple[Location, bytes]]:
    """The files for a curator that were asked for, each with its content."""
    if report is None and export is None:
        if withheld := sum(not row.is_mapping for row in result.task.known.given.rows):
            log.info("An alignment has no rejections: keep the input's %d for the next run, or use --export.", withheld)
        if unmapped is None:
            return []
    from alignment_format.sssom import to_sssom
    from matcher.curation.explanation import Explanation
    from matcher.curation.export import exported
    from matcher.curation.unmapped import unmapped_table
    from synomap.report.page import to_html

    explanation, documents = Explanation(result), []
    if export is not None:
        documents.append((export, to_sssom(exported(explanation), scores)))
    if unmapped is not None:
        documents.append((unmapped, unmapped_table(explanation)))
    if report is not None:
        documents.append((report, to_html(explanation, inputs, warnings, scores)))
    return documents


def prepare(
    source: "OntologySource",
    target: "OntologySource",
    outputs: Outputs | None = None,
    *,
    input_alignment: AlignmentSources = None,
    background: "Sequence[OntologySource]" = (),
    extra_stages: "Sequence[Stage]" = (),
    decisions: Sequence[Correspondence] = (),
    progress: Progress = silent,
    **options: Any,
) -> "Task":
    """Read the inputs of any command that matches, and check that its `outputs` replace none of them."""
    from matcher.pipeline import plan
    from matcher.task import load_task

    outputs = outputs or Outputs()
    # A file that is updated in place comes first, so that it keeps its header.
    given = sorted(alignment_sources(input_alignment), key=lambda each: not outputs.is_export(each))
    outputs.spare([source, target, options.get("config"), *background])
    outputs.spare(each for each in given if not outputs.is_export(each))
    settings = choose_settings(**options)
    outputs.spare([settings.scorer.relation_model or None])
    outputs.spare_model(settings.bert.model)
    outputs.spare_model(settings.bert.multilingual_model)
    plan(settings, extra_stages)
    alignments = list(map(as_alignment, given))
    task = load_task(
        source,
        target,
        settings,
        input_alignment=alignments,
        background=background,
        progress=progress,
    ).deciding(decisions)
    outputs.spare(task.imported)
    outputs.spare_decisions([*alignments, task.known.given])
    return task


def explain(
    source: "OntologySource",
    target: "OntologySource",
    entity: str,
    other: str | None = None,
    *,
    background: "Sequence[OntologySource] | Location" = (),
    extra_stages: "Sequence[Stage]" = (),
    progress: Progress = silent,
    **options: Any,
) -> str:
    """An entity's candidates, or one pair, and why each was kept or lost, as `synomap explain` prints them.

    An entity is an IRI, a CURIE or a label. The `options` are those of `match` that bear on the result.
    """
    from matcher.pipeline import plan
    from synomap.account import account

    stages = listed(extra_stages)
    task = prepare(source, target, background=listed(background), extra_stages=stages, progress=progress, **options)
    lines = account(task, plan(task.settings, stages), entity, other, progress)
    return "".join(printable(line) + "\n" for line in lines)


def evaluate(alignment: AlignmentSource, reference: AlignmentSource) -> Score:
    """Precision, recall and F1 by MELT's rules: pairs that the reference marks "?" count neither way."""
    found, expected = in_common_terms(load_alignment(alignment), load_alignment(reference))
    return Reference.of(expected).score(found)
