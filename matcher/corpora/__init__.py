"""Synonym and non-synonym pairs of labels, to train on."""
