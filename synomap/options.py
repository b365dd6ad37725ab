"""From the options of the commands that match to their settings."""

import os
from collections.abc import Sequence
from numbers import Real
from typing import Any

from alignment_format.files import Location
from matcher.runtime.section import Config, listed
from matcher.settings import Settings, load_settings


def as_text(location: Any) -> Any:
    """A path as text. Any other value is left for the settings to check."""
    return os.fspath(location) if isinstance(location, os.PathLike) else location


def column_changes(
    id_column: str | Sequence[str] = (),
    label_column: str | Sequence[str] = (),
    synonym_column: str | Sequence[str] = (),
    parent_column: str | Sequence[str] = (),
    definition_column: str | Sequence[str] = (),
    sheet: str | None = None,
) -> dict[str, Any]:
    """The options that name a table's columns, as changes to the settings' `Columns`."""
    named = {"id": id_column, "label": label_column, "synonyms": synonym_column}
    named |= {"parent": parent_column, "definition": definition_column}
    return {"sheet": sheet, **{role: listed(names) or None for role, names in named.items()}}


def choose_settings(
    preset: str = "default",
    config: Config = None,
    model: Location | None = None,
    threshold: float | None = None,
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
    **columns: Any,
) -> Settings:
    """The preset, changed by the configuration and then by the single options."""
    settings = load_settings(preset, config)
    others = [kind for kind in settings.inputs.kinds if kind != "individuals"]
    changes = {
        "labels": {"columns": column_changes(**columns)},
        "threshold": float(threshold) if isinstance(threshold, Real) else threshold,
        "seed": seed,
        "subsumptions": subsumptions,
        "one_to_one": one_to_one,
        "repair": False if no_repair else None,
        "bert": {"model": as_text(model), "device": device},
        "prediction": {"candidates": candidates},
        "training": {"max_steps": max_steps},
        "inputs": {
            "source_filter": listed(source_filter) or None,
            "target_filter": listed(target_filter) or None,
            "match_imports": match_imports,
            "fetch_imports": fetch_imports,
            "kinds": None if match_individuals is None else (*others, *["individuals"] * match_individuals),
        },
    }
    return settings.changed(changes, "the options")
