"""The server's page, for people with no terminal."""
