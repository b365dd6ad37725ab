"""Subsumption: placing each class that has no partner under its closest broader classes on the other side."""
