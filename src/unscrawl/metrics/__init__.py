"""How close an answer is to the truth."""
