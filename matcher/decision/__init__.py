"""From scores to mappings: weighing the evidence, letting rivals compete, and selecting."""
