"""Predicts how long a launch takes. A prediction ranks configurations, and is never a measurement."""
