"""The one way to start, limit and end a process."""
