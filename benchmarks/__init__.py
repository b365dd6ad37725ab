"""Scripts that make the figures in the docs. Run each with `python -m`."""
