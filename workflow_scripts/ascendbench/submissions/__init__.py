"""Ports on their way to a grader: folder layout, archives and upload."""
