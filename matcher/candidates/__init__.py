"""Stages that propose pairs of entities, and those that prepare and train the encoder for that."""
