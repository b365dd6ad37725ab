"""Stages that give pairs their scores: the evidence for and against each."""
