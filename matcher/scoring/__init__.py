"""Stages that add a named score to each pair."""
