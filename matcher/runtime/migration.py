"""Reading settings that were written for synomap 0.1.0."""

from collections.abc import Mapping
from itertools import groupby
from typing import Any

from matcher.runtime.notices import warn

_RENAMED = {
    ("combiner", "xref_weight"): "xref",
    ("combiner", "shrinkage"): "shrinkage",
    ("competition", "veto"): "clash",
    ("competition", "hint"): "hint",
    ("competition", "decision"): "decision",
}
"""Each key that has moved to `[scorer]`, with its name there."""
_RETIRED: dict[str, dict[str, float]] = {
    "encoder": {"anchor": 0.25, "anchor_lead": 0.1},
    "combiner": {
        **{"similarity_weight": 5, "even_similarity": 0.8, "evidence_weight": 0.5, "rounds": 2, "least_examples": 200},
        **{"xref_weight": 1, "shrinkage": 0.02},
    },
    "competition": {
        **{"scale": 0.5, "bias": 0, "overlap": 1, "same_name": 1, "margin": 3, "behind": 0.3, "one_taken": 0.25},
        **{"both_taken": 0.4, "partners": 2.2, "veto": 5, "hint": 2, "decision": 2},
    },
    "judge": {"max_words": 20_000, "word_weight": 1.2, "max_labels": 10_000, "weight": 0.4},
}
"""The keys that are gone, with their defaults in 0.1.0."""
_CHANGED_DEFAULTS = {
    ("bert", "model"): "sentence-transformers/all-MiniLM-L6-v2",
    ("training", "max_steps"): 200,
    ("judge", "max_pairs"): 2500,
    ("inputs", "kinds"): ["classes", "object-properties", "data-properties", "rdf-properties"],
}
"""The values that `default` had in 0.1.0, of the keys that have others now."""
_STAGES = {"combiner": "scorer", "fixed-weights": "scorer", "bert-words": ""}
_SEARCH = "nearest" + 2 * " labels structure combiner self-training" + " nearest extension"
_STAGES_OF_PRESETS = {
    "fast": f"{_SEARCH} labels structure combiner fixed-weights threshold repair",
    "default": f"bert-words {_SEARCH} bert-labels labels structure combiner bert-judge combiner fixed-weights"
    " threshold repair",
}


def migrated(changes: Mapping[str, Any], preset: str, stages: Mapping[str, tuple[str, ...]]) -> Mapping[str, Any]:
    """The changes to a preset in today's terms, given today's `stages` of each preset.

    Settings that name a key or stage that is gone are those of 0.1.0. In them, a value that was the default gives way
    to today's default. Any other that no longer has an effect is named in a warning.
    """
    found = {name: dict(value) if isinstance(value, Mapping) else value for name, value in changes.items()}
    tables = {name: value for name, value in found.items() if isinstance(value, dict)}
    retired = [(name, key) for name, keys in _RETIRED.items() for key in keys if key in tables.get(name, ())]
    listed = list(map(str, found["stages"])) if isinstance(found.get("stages"), list | tuple) else []
    if not retired and _STAGES.keys().isdisjoint(listed) and tables.keys().isdisjoint(("combiner", "competition")):
        return changes
    unused = []
    for name, key in retired:
        if (value := tables[name].pop(key)) in (_RETIRED[name][key], None):
            continue
        if (name, key) in _RENAMED:
            found["scorer"] = {_RENAMED[name, key]: value, **tables.get("scorer", {}), **found.get("scorer", {})}
        else:
            unused.append(f"{name}.{key}")
    for (name, key), value in _CHANGED_DEFAULTS.items():
        if preset == "default" and tables.get(name, {}).get(key) == value:
            del tables[name][key]
    if same := [name for name, old in _STAGES_OF_PRESETS.items() if old.split() == listed]:
        found["stages"] = stages[same[0]]
    elif listed:
        unused += [f"the stage {name}" for name in dict.fromkeys(listed) if _STAGES.get(name) == ""]
        renamed = filter(None, (_STAGES.get(name, name) for name in listed))
        found["stages"] = [each for name, run in groupby(renamed) for each in ([name] if name == "scorer" else run)]
    if unused:
        warn("These settings no longer have an effect, and can be removed: %s.", ", ".join(unused))
    return {name: value for name, value in found.items() if value != {}}
