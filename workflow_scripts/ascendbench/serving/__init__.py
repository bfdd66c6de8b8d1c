"""`tab serve`, and its client."""
