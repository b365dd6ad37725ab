"""Measuring the HTTP server. docs/oaei.md has the commands and the figures."""
