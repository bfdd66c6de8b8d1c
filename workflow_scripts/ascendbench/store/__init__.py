"""The cache: downloads, and results kept by their content."""
