"""The core: ontologies in, an alignment out. `pipeline` is the place to start reading."""
