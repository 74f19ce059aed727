"""Scoring a model, or another system's predictions, on a data set."""
