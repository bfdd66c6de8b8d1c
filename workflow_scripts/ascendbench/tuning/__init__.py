"""Predicts which configurations are worth time on a card. A prediction is never a score."""
