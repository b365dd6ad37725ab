"""What is known of pairs before any matching: the input alignments, and cross-references."""
