"""From files, pictures and pen strokes to the pixels that a model reads."""
