"""Building the Docker image for MELT."""
