"""Timing on a device, and reading what the Ascend profilers write."""
