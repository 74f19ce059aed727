"""Handwritten mathematics in, LaTeX out."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from unscrawl.errors import UnscrawlError
    from unscrawl.inputs.ink import Ink
    from unscrawl.metrics.ims import compare
    from unscrawl.recognizer import Recognizer, read
    from unscrawl.result import Result

__all__ = ["Ink", "Recognizer", "Result", "UnscrawlError", "compare", "read"]

# Imported on first use, so that `unscrawl --help` need not load OpenCV and ONNX Runtime.
_HOMES = {
    "Ink": "inputs.ink",
    "Recognizer": "recognizer",
    "Result": "result",
    "UnscrawlError": "errors",
    "compare": "metrics.ims",
    "read": "recognizer",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'unscrawl' has no attribute {name!r}")
    return getattr(import_module(f"unscrawl.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
