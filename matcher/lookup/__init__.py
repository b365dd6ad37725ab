"""Looking terms up in an ontology: each by itself, with no competition between them."""
