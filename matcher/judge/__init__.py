"""The UBERT that comes with the package, and running it without torch, which takes seconds to import."""
