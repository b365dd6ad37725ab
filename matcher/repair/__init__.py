"""Coherence: no class may become unsatisfiable when the ontologies are merged with the alignment."""
