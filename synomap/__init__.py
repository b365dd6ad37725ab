"""Ontology alignment that learns synonymy from its inputs."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from alignment_format import Alignment, Correspondence, InputError, read_alignment, write_alignment
    from matcher.run.stage import Role, stage
    from matcher.run.state import Evidence
    from synomap.api import evaluate, explain, match
    from synomap.looking_up import Index
    from synomap.repairing import repair
    from synomap.terms import learn, place_terms, pretrain, score_synonyms

__all__ = [
    "Alignment",
    "Correspondence",
    "Evidence",
    "Index",
    "InputError",
    "Role",
    "evaluate",
    "explain",
    "learn",
    "match",
    "place_terms",
    "pretrain",
    "read_alignment",
    "repair",
    "score_synonyms",
    "stage",
    "write_alignment",
]
_HOMES = (
    "alignment_format",
    "synomap.api",
    "synomap.repairing",
    "synomap.terms",
    "matcher.run.stage",
    "synomap.looking_up",
)

if not TYPE_CHECKING:

    def __getattr__(name):
        """Names are imported on first use, so that the command has taken over Ctrl-C by then."""
        if name not in __all__:
            raise AttributeError(f"module 'synomap' has no attribute {name!r}")
        return next(getattr(home, name) for home in map(import_module, _HOMES) if hasattr(home, name))

    def __dir__():
        return [*globals(), *__all__]
