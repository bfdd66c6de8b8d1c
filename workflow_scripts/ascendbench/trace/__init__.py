"""What a port does on the host, recorded without data and replayed with it."""
