"""Asking an oracle about the doubtful pairs, and weighing what it says."""
