"""Runs TTIR on the CPU as native code, with every memory access checked. It knows no task."""
