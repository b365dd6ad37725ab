"""Ontology alignment that learns synonymy from its inputs."""

from alignment_format import Alignment, Correspondence, InputError, read_alignment, write_alignment
from synomap.api import evaluate, match
from synomap.repairing import repair
from synomap.terms import place_terms, pretrain, score_synonyms

__all__ = [
    "Alignment",
    "Correspondence",
    "InputError",
    "evaluate",
    "match",
    "place_terms",
    "pretrain",
    "read_alignment",
    "repair",
    "score_synonyms",
    "write_alignment",
]
