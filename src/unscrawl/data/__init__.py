"""Data set readers, and the making of training pictures."""
