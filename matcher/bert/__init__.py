"""Everything that touches torch and transformers. Import it only when a model is needed."""
