"""A model folder to probabilities, without torch."""
