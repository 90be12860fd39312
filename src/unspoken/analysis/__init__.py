"""Probabilities to numbers."""
