"""Ontology alignment that learns synonymy from its inputs."""

from alignment_format import Alignment, Correspondence, InputError, read_alignment, write_alignment
from synomap.api import evaluate, match

__all__ = ["Alignment", "Correspondence", "InputError", "evaluate", "match", "read_alignment", "write_alignment"]
