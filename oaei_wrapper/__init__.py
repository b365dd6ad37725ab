"""What the OAEI needs around the matcher: MELT's web interface, its local tracks and its scoring."""
