"""Word vectors that are trained on the two inputs alone, in seconds and without torch."""
