"""The errors that unscrawl raises on purpose. Each message is one line, fit to show a user."""


class UnscrawlError(Exception):
    """Base class of every error below."""


class InputError(UnscrawlError):
    """A picture or ink that cannot be read."""


class NoHandwritingError(InputError):
    """A readable input with nothing written on it."""

    def __init__(self, message: str = "no handwriting found") -> None:
        super().__init__(message)


class LimitError(InputError):
    """An input past one of the documented limits."""


class LatexError(UnscrawlError):
    """LaTeX that does not parse."""


class DatasetError(UnscrawlError):
    """A data set, label file or predictions file that cannot be used."""


class ModelError(UnscrawlError):
    """A model folder that is missing, damaged or of an unknown format."""


class OptionError(UnscrawlError):
    """An option or recipe setting with an unusable value."""
