"""MELT's web interface."""
