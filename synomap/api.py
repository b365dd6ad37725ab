"""The Python interface. The matcher is imported on first use, so that importing synomap is quick."""

import logging
import os
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from alignment_format import Alignment, InputError, read_alignment, write_alignment
from alignment_format.files import Location, check_writable, local_path, write_whole
from alignment_format.formats import check_output
from alignment_format.prefixes import in_common_terms
from matcher.progress import Progress, silent
from matcher.settings import Settings, load_settings
from oaei_wrapper.scoring import Reference, Score

if TYPE_CHECKING:
    from matcher.ontology import OntologySource
    from matcher.task import Task

log = logging.getLogger(__name__)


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
    output: Location | None = None,
    report: Location | None = None,
    export: Location | None = None,
    progress: Progress = silent,
) -> Alignment:
    """Find the classes and properties that mean the same thing in two ontologies.

    Each ontology is a path, a `file:` URL or an `rdflib.Graph`. The options are those of `synomap match`;
    `config` may also be a dictionary, and `progress` may be `tqdm.tqdm`. Bad input raises `InputError`.
    """
    from matcher.output import alignment_of
    from matcher.pipeline import traced_run
    from matcher.task import load_task

    background = background if isinstance(background, Sequence) and not isinstance(background, str) else [background]
    outputs = (None if output is None else check_output(output), report, export)
    check_outputs(outputs, (source, target, config, input_alignment, *background))
    inputs = (source_filter, target_filter, match_imports, fetch_imports, match_individuals)
    settings = choose_settings(preset, config, model, threshold, device, seed, candidates, max_steps, *inputs)
    task = load_task(
        source,
        target,
        settings,
        input_alignment=input_alignment,
        background=background,
        save_model=save_model,
        progress=progress,
    )
    check_outputs(outputs, (path for each in (task.source, task.target, *task.background) for path in each.imported))
    run = traced_run(task)
    if report is not None or export is not None:
        from alignment_format.sssom import to_sssom
        from matcher import review
        from matcher.explanation import Explanation
        from synomap.report import to_html

        explanation = Explanation(run)
        optional = [("input alignment", input_alignment), ("config", config), *(("background", b) for b in background)]
        files = [("source", source), ("target", target), *(each for each in optional if each[1] is not None)]
        if export is not None:
            write_whole(local_path(export), to_sssom(review.export(explanation)))
        if report is not None:
            write_whole(local_path(report), to_html(explanation, files))
    elif withheld := sum(not row.is_mapping for row in task.known.given.rows):
        log.info("An alignment has no rejections: keep the input's %d for the next run, or use --export.", withheld)
    alignment = alignment_of(run)
    if output is not None:
        write_alignment(alignment, output)
    return alignment


def evaluate(alignment: Location | Alignment, reference: Location | Alignment) -> Score:
    """Precision, recall and F1 by MELT's rules: pairs that the reference marks "?" count neither way."""
    both = (each if isinstance(each, Alignment) else read_alignment(each) for each in (alignment, reference))
    found, expected = in_common_terms(*both)
    return Reference.of(expected).score(found)


def prepare(
    source: "OntologySource",
    target: "OntologySource",
    *,
    input_alignment: Location | Alignment | None = None,
    background: "Sequence[OntologySource]" = (),
    progress: Progress = silent,
    **options: Any,
) -> "Task":
    """Read the inputs as `match` would, for the commands that do something else with them."""
    from matcher.task import load_task

    settings = choose_settings(**options)
    return load_task(
        source, target, settings, input_alignment=input_alignment, background=background, progress=progress
    )


def check_outputs(outputs: Iterable[Location | None], inputs: Iterable[object]) -> None:
    """Fail now if an output could not be written, or would replace an input or another output."""
    taken = {local_path(each).resolve(): "an input" for each in inputs if isinstance(each, str | os.PathLike)}
    for path in (local_path(each) for each in outputs if each is not None):
        check_writable(path)
        if (role := taken.get(path.resolve())) and not path.is_char_device():
            raise InputError(f"{path} is also {role}, and would be lost. Choose another name for the output.")
        taken[path.resolve()] = "another output"


def choose_settings(
    preset: str = "default",
    config: Location | Mapping[str, Any] | None = None,
    model: Location | None = None,
    threshold: float | None = None,
    device: str | None = None,
    seed: int | None = None,
    candidates: int | None = None,
    max_steps: int | None = None,
    source_filter: Sequence[str] = (),
    target_filter: Sequence[str] = (),
    match_imports: bool | None = None,
    fetch_imports: bool | None = None,
    match_individuals: bool | None = None,
) -> Settings:
    """The preset, changed by the configuration and then by the single options."""
    settings = load_settings(preset, config)
    changes = {
        "threshold": None if threshold is None else float(threshold),
        "seed": seed,
        "bert": {"model": None if model is None else os.fspath(model), "device": device},
        "prediction": {"candidates": candidates},
        "training": {"max_steps": max_steps},
        "inputs": {
            "source_filter": source_filter or None,
            "target_filter": target_filter or None,
            "match_imports": match_imports,
            "fetch_imports": fetch_imports,
            "kinds": (*settings.inputs.kinds, "individuals") if match_individuals else None,
        },
    }
    return settings.changed(changes, "the options")
