"""From the writing in a picture to a result, with any runtime."""
