"""A later release is known by this package, among others."""
