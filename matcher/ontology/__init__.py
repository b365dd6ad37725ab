"""Reading an ontology in any syntax into one immutable model."""

from matcher.ontology.imports import Reach
from matcher.ontology.labels import LabelTable
from matcher.ontology.model import Kind, Label, LabelKind, Ontology
from matcher.ontology.reader import read_ontology
from matcher.ontology.syntaxes import OntologySource

__all__ = ["Kind", "Label", "LabelKind", "LabelTable", "Ontology", "OntologySource", "Reach", "read_ontology"]
