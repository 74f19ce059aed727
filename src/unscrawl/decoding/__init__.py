"""From a network's predictions to tokens, in numpy, for any runtime."""
