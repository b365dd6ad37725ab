"""What stages are, and what they share in one run: the models, the checkpoints and the result."""
