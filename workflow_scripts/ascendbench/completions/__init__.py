"""A model's replies: their text, and the port in it."""
