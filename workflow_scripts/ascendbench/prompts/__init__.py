"""Each task as a prompt for a model."""
