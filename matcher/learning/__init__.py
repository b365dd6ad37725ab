"""Training the relation model on terminologies, as `synomap learn` does."""
