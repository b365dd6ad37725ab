"""Stages that weigh pairs against each other and choose the mappings."""
