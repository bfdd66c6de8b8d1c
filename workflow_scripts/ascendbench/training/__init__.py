"""For the tools that evaluate and train models."""
