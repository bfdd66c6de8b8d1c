"""Triton's real front ends, driven without a device."""
