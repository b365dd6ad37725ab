"""The Python interface. The matcher is imported on first use, so that importing synomap is quick."""

import os
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from alignment_format import Alignment, read_alignment
from alignment_format.files import Location
from matcher.progress import Progress, silent
from matcher.settings import Settings, load_settings
from oaei_wrapper.scoring import Reference, Score

if TYPE_CHECKING:
    from matcher.ontology import OntologySource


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
    save_model: Location | None = None,
    progress: Progress = silent,
) -> Alignment:
    """Find the classes that mean the same thing in two ontologies.

    Each ontology is a path, a `file:` URL or an `rdflib.Graph`. The options are those of `synomap match`;
    `config` may also be a dictionary, and `progress` may be `tqdm.tqdm`. Bad input raises `InputError`.
    """
    from matcher.pipeline import align
    from matcher.task import load_task

    inputs = (source_filter, target_filter, match_imports, fetch_imports)
    settings = choose_settings(preset, config, model, threshold, device, seed, candidates, max_steps, *inputs)
    task = load_task(
        source,
        target,
        settings,
        input_alignment=input_alignment,
        background=background if isinstance(background, Sequence) and not isinstance(background, str) else [background],
        save_model=save_model,
        progress=progress,
    )
    return align(task)


def evaluate(alignment: Location | Alignment, reference: Location | Alignment) -> Score:
    """Precision, recall and F1 by MELT's rules: pairs that the reference marks "?" count neither way."""
    found, expected = (each if isinstance(each, Alignment) else read_alignment(each) for each in (alignment, reference))
    return Reference.of(expected).score(found)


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
) -> Settings:
    """The preset, changed by the configuration and then by the single options."""
    settings = load_settings(preset).changed(config) if isinstance(config, Mapping) else load_settings(preset, config)
    changes: dict[str, Any] = {
        "threshold": None if threshold is None else float(threshold),
        "seed": seed,
        "bert": {"model": None if model is None else os.fspath(model), "device": device},
        "prediction": {"candidates": candidates},
        "training": {"max_steps": max_steps},
    }
    inputs = {
        "source_filter": source_filter or None,
        "target_filter": target_filter or None,
        "match_imports": match_imports,
        "fetch_imports": fetch_imports,
    }
    if any(value is not None for value in inputs.values()):
        changes["inputs"] = inputs
    return settings.changed(changes, "the options")
