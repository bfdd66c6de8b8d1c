"""Measures how hard the tasks are to pass by accident, with mutants of upstream and with trivial outputs."""
