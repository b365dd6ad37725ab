"""Alignments and their files. Needs only lxml and PyYAML, so it can be used without the matcher."""

from alignment_format.files import InputError
from alignment_format.formats import read_alignment, write_alignment
from alignment_format.model import Alignment, Correspondence
from alignment_format.rdfxml import to_rdfxml

__all__ = ["Alignment", "Correspondence", "InputError", "read_alignment", "to_rdfxml", "write_alignment"]
