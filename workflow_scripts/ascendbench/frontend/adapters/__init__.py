"""All knowledge of Triton's internals that differs between releases: one adapter for each."""
