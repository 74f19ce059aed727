"""The largest inputs that are accepted. Each is well above real use."""

MAX_BYTES = 100_000_000
MAX_INK_BYTES = 10_000_000
MAX_PIXELS = 120_000_000
MAX_POINTS = 200_000
MAX_STROKES = 5_000
MAX_PAGES = 500
