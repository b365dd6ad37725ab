"""Stages that propose pairs of classes."""
