"""Checks and times a port on a real card."""
