"""Matching individuals by their names, values, types and links."""
