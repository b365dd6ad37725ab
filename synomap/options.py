"""From the options of the commands that match to their settings."""

import os
from collections.abc import Sequence

from alignment_format.files import Location
from matcher.section import Config
from matcher.settings import Settings, load_settings


def choose_settings(
    preset: str = "default",
    config: Config = None,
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
