"""What a result means to its user: the alignment, the reasons, the export, and files that must not be lost."""
