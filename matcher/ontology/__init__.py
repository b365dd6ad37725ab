"""Any syntax in, one immutable model out."""

from matcher.ontology.labels import LabelTable
from matcher.ontology.model import Label, LabelKind, Ontology
from matcher.ontology.reader import read_ontology
from matcher.ontology.syntax import OntologySource

__all__ = ["Label", "LabelKind", "LabelTable", "Ontology", "OntologySource", "read_ontology"]
