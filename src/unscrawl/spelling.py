"""The letters in a line of words, read by PP-OCR's text recogniser, which is loaded on demand."""

import threading
import unicodedata
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

import numpy as np

from unscrawl.errors import ModelError
from unscrawl.inputs.writing import resized
from unscrawl.sessions import open_session

_MODEL = "models/PP-OCRv6_rec_small.onnx"
_HEIGHT, _WIDEST, _MARGIN = 48, 2400, 8
_LOADING = threading.Lock()


class Letter(NamedTuple):
    text: str
    x: float
    """Its middle, in the pixels of the picture."""
    probability: float


def spell(ink: np.ndarray) -> list[Letter]:
    """The letters and spaces in a map of ink that holds one line of text."""
    with _LOADING:
        speller = _speller()
    return speller(ink)


class _Speller:
    def __init__(self) -> None:
        # Only the file is used: importing its package is slow, and that may download models.
        if not ((package := find_spec("rapidocr")) and package.origin):
            raise ModelError("reading words needs the rapidocr package; reinstall unscrawl")
        path = Path(package.origin).parent / _MODEL
        self._session = open_session(path.read_bytes(), threads=1)
        characters = self._session.get_modelmeta().custom_metadata_map["character"]
        classes = ["", *characters.splitlines(), " "]
        self._kept = [number for number, text in enumerate(classes) if _is_latin(text)]
        self._texts = [classes[number] for number in self._kept]

    def __call__(self, ink: np.ndarray) -> list[Letter]:
        height, width = ink.shape
        scaled_width = min(max(round(width * _HEIGHT / height), 8), _WIDEST)
        line = np.pad(resized(ink, scaled_width, _HEIGHT), ((0, 0), (_MARGIN, _MARGIN)))
        pixels = np.tile(1 - line / np.float32(127.5), (1, 3, 1, 1))
        # Other scripts keep their share, so that a word in one is read with no confidence.
        scores = self._session.run(None, {"x": pixels})[0][0][:, self._kept]
        best = scores.argmax(1)
        starts = np.flatnonzero(np.diff(best, prepend=-1))
        chances = np.maximum.reduceat(scores.max(1), starts)
        middles = ((starts + 0.5) * line.shape[1] / len(best) - _MARGIN) * width / scaled_width
        found = zip(best[starts].tolist(), middles.tolist(), chances.tolist(), strict=True)
        return [Letter(self._texts[number], x, chance) for number, x, chance in found if number]


_speller = cache(_Speller)


def _is_latin(text: str) -> bool:
    return text.isascii() or (len(text) == 1 and unicodedata.name(text, "").startswith("LATIN"))
