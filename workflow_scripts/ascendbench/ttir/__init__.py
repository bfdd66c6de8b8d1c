"""Triton IR as typed values."""
