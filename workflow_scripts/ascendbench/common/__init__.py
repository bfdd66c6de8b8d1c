"""Helpers that know nothing of kernels: files, text, tables and validation."""
